#include "operate/site/live_site.hpp"

#include <unistd.h>

#include "campaign/yaml/loader.hpp"
#include "fabric/restore/fabric_lock.hpp"
#include "formats/node_name_map.hpp"
#include "support/log.hpp"
#include "sweep/checks/site_checks.hpp"

namespace ibccsweep {
namespace {

std::map<Guid, std::string> read_name_map(const ConfigFile& config) {
  const auto option = config.find("node_name_map_name");
  if (!option || option->value == "(null)") return {};
  try {
    return read_node_name_map(load_source(option->value));
  } catch (const InputError& error) {
    log::warning("nodes go by their descriptions, because the node name map cannot be read: {}",
                 error.what());
    return {};
  }
}

}  // namespace

void require_hardware(const Site& site) {
  if (site.fabric.is_attached()) return;
  throw InputError(
      "this command needs a site of kind: hardware; to try it without one, run it within "
      "`ibccsweep emulate`");
}

Campaign load_hardware_site(const Path& file, const Mechanism* mechanism) {
  Campaign campaign = load_campaign_or_site({.campaign = file, .mechanism = mechanism});
  const Site& site = campaign.required_site();
  require_hardware(site);
  if (campaign.sweep.base_is_unread) {
    const Path config = site.subnet_manager.base_config.value_or("");
    throw InputError("cannot read {}: {}", config.string(),
                     ::access(config.c_str(), F_OK) != 0 && errno == ENOENT
                         ? "there is no such file; correct subnet_manager.config"
                         : "run as root");
  }
  for (const std::string& warning : campaign.sweep.base.warnings()) log::warning("{}", warning);
  return campaign;
}

LiveSite::LiveSite(const Campaign& campaign)
    : campaign_(campaign),
      port_(local_attachment(campaign.required_site().fabric.device,
                             campaign.required_site().fabric.port),
            keys_for(campaign)),
      roles_(campaign, discover(port_)) {}

void LiveSite::require_routed() const {
  if (subnet().active || !find_managers(port_, subnet()).empty()) return;
  throw InputError(
      "no subnet manager has routed this fabric, so its ports cannot be asked; start OpenSM");
}

Strings LiveSite::node_names() const {
  static const Pattern managed(R"(^MF\d+;([^:]+):[^/]*/U1$)");
  const auto mapped = read_name_map(campaign_.sweep.base);
  const auto& nodes = subnet().topology.nodes;
  Strings names;
  std::map<std::string, std::size_t> uses;
  for (const Node& node : nodes) {
    const auto own = managed.search(node.description);
    ++uses[names.emplace_back(
        find_in(mapped, node.guid).value_or(own ? std::string(own->at(1)) : node.description))];
  }
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    if (names[node].empty() || uses.at(names[node]) > 1) {
      names[node] += (names[node].empty() ? "" : " ") + format_guid(nodes[node].guid);
    }
  }
  return names;
}

}  // namespace ibccsweep
