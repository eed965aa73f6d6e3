#include "sweep/testbed/router.hpp"

#include "fabric/emulator/emulator.hpp"
#include "fabric/emulator/ibsim_files.hpp"
#include "fabric/mad/managers.hpp"
#include "fabric/mad/subnet.hpp"
#include "fabric/opensm/binary.hpp"
#include "fabric/opensm/managed.hpp"
#include "fabric/restore/restore.hpp"
#include "support/log.hpp"

namespace ibccsweep {

Routing route_with_opensm(const Campaign& campaign, const Setup& setup) {
  using namespace std::chrono_literals;
  const Site& site = campaign.required_site();
  const Topology& topology = *site.fabric.topology;
  const Path binary = find_opensm(site.subnet_manager.binary);
  Emulator::check_redirectable(binary);
  Strings settings;
  for (const Option& option : setup.other_options) {
    settings.push_back(fmt::format(", {} {}", option.key, option.value));
  }
  log::info("routing {} with OpenSM{}", topology.summary(), join(settings, ""));

  const Emulator emulator(topology);
  const Attachment& attachment = emulator.attachment();
  const MadPort port(attachment, keys_of(campaign.sweep.base));
  ManagedOpenSm manager({binary, format_guid(port.local().guid), attachment.directory / "router",
                         attachment.environment, true},
                        campaign.sweep.base);
  Options changes = setup.other_options;
  const Dialect* dialect = dialect_of_binary(binary);
  changes.push_back(hands_off(dialect != nullptr ? *dialect : kUpstreamOpenSm));
  manager.install(changes, setup.other_files);
  manager.restart(nullptr);
  const Seconds patience = site.subnet_manager.timeout + (50ms * topology.nodes.size());
  (void)await_sweep(port, after(patience), [&] { manager.check(); });

  const Subnet subnet = discover(port);
  return {std::make_shared<const Routes>(
              read_routes(port, subnet).carried_over(subnet.topology, for_simulator(topology))),
          routing_fallback(manager, setup.other_options)};
}

std::optional<std::string> routing_fallback(const SubnetManager& manager, const Options& options) {
  const auto wanted = std::ranges::find(options, "routing_engine", &Option::key);
  if (wanted == options.end() || wanted->value == "(null)") return std::nullopt;
  const auto used = manager.routing_engine();
  if (!used || contains(words(wanted->value, ", "), *used)) return std::nullopt;
  return fmt::format("OpenSM could not route this fabric with {}, and used {}", wanted->value,
                     *used);
}

}  // namespace ibccsweep
