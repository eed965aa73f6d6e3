#include <algorithm>
#include <set>

#include "campaign/campaign.hpp"
#include "topology/generation.hpp"

namespace ibccsweep {
namespace {

class CampaignWarnings {
 public:
  explicit CampaignWarnings(const Campaign& campaign)
      : campaign_(campaign), found_(campaign.sweep.base.warnings()) {}

  Strings review() && {
    found_.insert(found_.end(), campaign_.sweep.notes.begin(), campaign_.sweep.notes.end());
    check_base();
    check_hosts();
    check_mechanism();
    check_paths();
    check_qos();
    check_variables();
    check_traffic();
    check_timeouts();
    if (campaign_.simulates()) {
      check_ignored();
      check_topology();
    }
    return std::move(found_);
  }

 private:
  void check_base() {
    if (!campaign_.sweep.base_is_unread) return;
    const Path path = campaign_.required_site().subnet_manager.base_config.value_or("");
    found_.push_back(campaign_.place("site.subnet_manager.config")
                         .prefix(fmt::format("cannot read {} here, so parameters that it may set "
                                             "are shown with their defaults",
                                             path.string())));
  }

  void check_hosts() {
    if (!campaign_.site || !campaign_.site->fabric.topology) return;
    const HostIndex index(*campaign_.site->fabric.topology, campaign_.site->ports);
    Strings unknown = campaign_.test_hosts();
    std::erase_if(unknown, [&](const std::string& host) {
      return host == "localhost" || !index.find(host).empty();
    });
    if (unknown.empty()) return;
    found_.push_back(
        campaign_.place("site.hosts")
            .prefix(fmt::format("the topology has no host called {}", join_some(unknown, 8))));
  }

  void check_mechanism() {
    const Mechanism& mechanism = *campaign_.mechanism;
    for (std::string& warning : mechanism.rules.warnings(campaign_.sweep, used_levels())) {
      found_.push_back(std::move(warning));
    }
    for (const Gap& gap : campaign_.gaps()) {
      found_.push_back(Location{campaign_.sweep.policy_file}.prefix(gap.sentence));
    }
    if (!campaign_.site || campaign_.is_verifiable()) return;
    found_.push_back(campaign_.place("site.subnet_manager")
                         .prefix(fmt::format("{} {} read back, so without "
                                             "subnet_manager.verify all trials say verified false",
                                             mechanism.label,
                                             mechanism.can_read_back() ? "is not" : "cannot be")));
  }

  [[nodiscard]] std::vector<CampaignRules::UsedLevel> used_levels() const {
    std::vector<CampaignRules::UsedLevel> used;
    for (const Workload& workload : campaign_.workloads) {
      if (workload.is_launched()) {
        used.push_back({0, fmt::format("{} sends on it unless it chooses another", workload.name)});
      }
      if (!workload.has_flows()) continue;
      for (const FlowGroup& group : workload.traffic(campaign_.sample_placeholders()).groups) {
        used.push_back({group.shape.service_level,
                        fmt::format("the flows {}.{} send on it", workload.name, group.name)});
      }
    }
    return used;
  }

  void check_qos() {
    const bool on = campaign_.sweep.places.contains("opensm_qos") ||
                    campaign_.sweep.base_is_unread ||
                    campaign_.sweep.base.meaning_of("qos") == "TRUE";
    for (const std::string& name : campaign_.sweep.parameter_names()) {
      if (on || !name.starts_with("opensm_qos_")) continue;
      found_.push_back(
          campaign_.place(name).prefix(name + " does nothing without opensm_qos: TRUE"));
    }
  }

  /// The definition has every command, template and expression.
  void check_variables() {
    for (const Axis& axis : campaign_.sweep.space.axes()) {
      const auto uses = [&](const auto& entry) {
        return entry.first != "sweep" && lower(entry.second).find(axis.name) != std::string::npos;
      };
      if (!axis.name.starts_with(kVariablePrefix) ||
          std::ranges::any_of(campaign_.definition, uses)) {
        continue;
      }
      found_.push_back(campaign_.place(axis.name).prefix(
          axis.name + " is swept, but no placeholder or expression uses it"));
    }
  }

  void check_paths() {
    for (const SideFile& file : campaign_.sweep.templates) {
      if (file.has_option() || !campaign_.sweep.base_path || std::filesystem::exists(file.target) ||
          campaign_.sweep.base.names(file.target)) {
        continue;
      }
      found_.push_back(
          campaign_.place("site.subnet_manager.files")
              .prefix(fmt::format(
                  "there is no {} and the base file does not name it, so OpenSM may never read it",
                  file.target)));
    }
    for (const std::string& name : campaign_.sweep.parameter_names()) {
      if (!name.starts_with(kOptionPrefix) ||
          !(name.ends_with("_file") || name.ends_with("_dir"))) {
        continue;
      }
      campaign_.sweep.warn_if(
          found_, name,
          [](const Value& path) { return !path.text.starts_with('/') && path.text != "(null)"; },
          "is looked for in OpenSM's own directory, and ignored if it is not there; write it in "
          "full");
    }
  }

  void check_traffic() {
    for (const Workload& workload : campaign_.workloads) {
      if (!workload.has_flows()) continue;
      const TrafficPlan plan = workload.traffic(campaign_.sample_placeholders());
      const bool real = campaign_.launches(workload);
      const Seconds window = campaign_.simulates() ? workload.model.window : plan.duration;
      const Seconds each = window / static_cast<double>(plan.steps());
      if (plan.steps() > 1 && each < Seconds(real ? 0.1 : 0.002)) {
        found_.push_back(workload.where.prefix(fmt::format(
            "each of the {} steps of {} is measured for only {}; lengthen {}", plan.steps(),
            workload.name, format_duration(each), real ? "its duration" : "fabric.simulate")));
      }
    }
  }

  void check_timeouts() {
    for (const Workload& workload : campaign_.workloads) {
      const auto length = workload.length(campaign_.site ? &*campaign_.site : nullptr);
      if (!length || *length < workload.timeout ||
          (workload.has_flows() && campaign_.simulates())) {
        continue;
      }
      found_.push_back(campaign_.place("workloads." + workload.name + ".timeout")
                           .prefix(fmt::format("{} takes {}, so it will time out", workload.name,
                                               format_duration(*length))));
    }
  }

  void check_ignored() {
    for (const auto& [name, value] : campaign_.sweep.fixed) {
      const auto known = find_parameter(name);
      if (!known || known->parameter->is_modelled ||
          campaign_.sweep.origins.at(name) != Origin::campaign ||
          value == known->parameter->parse(known->parameter->fallback)) {
        continue;
      }
      found_.push_back(
          campaign_.place(name).prefix(name + " is set, but the packet model ignores it"));
    }
    const bool has_own_routes = campaign_.required_site().fabric.routes != nullptr;
    for (const Axis& axis : campaign_.sweep.space.axes()) {
      const auto parameter = find_parameter(axis.name);
      const bool is_option =
          axis.name.starts_with(kOptionPrefix) ||
          std::ranges::any_of(campaign_.sweep.templates, [&](const SideFile& file) {
            return contains(Template(file.text).names(), axis.name);
          });
      std::string_view why;
      if ((parameter && !parameter->parameter->is_modelled) || (is_option && has_own_routes)) {
        why = "ignores it";
      } else if (is_option && axis.name != "opensm_routing_engine") {
        why = "ignores it, unless it changes the forwarding tables";
      }
      if (why.empty() || axis.values.size() < 2) continue;
      found_.push_back(campaign_.place(axis.name).prefix(
          fmt::format("{} is swept, but the packet model {}", axis.name, why)));
    }
  }

  void check_topology() {
    const Site::Fabric& fabric = campaign_.required_site().fabric;
    std::size_t unknown = 0;
    LinkRate fastest = fabric.topology->usual_rate();
    for (const Node& node : fabric.topology->nodes) {
      for (const Port& port : node.ports) {
        if (port.peer && !port.rate) ++unknown;
        if (port.peer && port.rate && port.rate->gbps() > fastest.gbps()) fastest = *port.rate;
      }
    }
    for (const std::string& name : !fabric.has_devices() ? fabric.exempt : Strings()) {
      if (std::ranges::any_of(fabric.topology->nodes,
                              [&](const Node& node) { return node.is_called(name); })) {
        continue;
      }
      found_.push_back(campaign_.place("site.fabric.exempt")
                           .prefix("the topology has no node called " + printable(name)));
    }
    const Location place = campaign_.place("site.fabric.topology");
    if (campaign_.has_unmarking_switches()) {
      found_.push_back(place.prefix(describe_unmarking_switches(
          *fabric.topology, campaign_.unmarking_switches(Assumptions()))));
    }
    if (const auto planes = describe_planes(*fabric.topology)) {
      found_.push_back(place.prefix(*planes));
    }
    if (unknown > 0) {
      found_.push_back(place.prefix(fmt::format("the rate of {} is unknown, and taken to be {}",
                                                counted((unknown + 1) / 2, "cable"),
                                                fabric.topology->usual_rate().text())));
    }
    if (const double needed = fabric.model.buffer_needed(fastest.gbps());
        needed > static_cast<double>(fabric.model.buffer_bytes)) {
      found_.push_back(
          place.prefix(fmt::format("a {} link needs a fabric.model.buffer of {} bytes to stay busy",
                                   fastest.text(), needed)));
    }
  }

  const Campaign& campaign_;
  Strings found_;
};

}  // namespace

Strings campaign_warnings(const Campaign& campaign) { return CampaignWarnings(campaign).review(); }

}  // namespace ibccsweep
