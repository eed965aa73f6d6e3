#include <algorithm>

#include "campaign/campaign.hpp"
#include "topology/generation.hpp"

namespace ibccsweep {
namespace {

class CampaignWarnings {
 public:
  explicit CampaignWarnings(const Campaign& campaign) : campaign_(campaign) {}

  Strings review() && {
    add(sweep_.base.warnings());
    add(sweep_.notes);
    check_site();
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
  void add(const Strings& warnings) {
    found_.insert(found_.end(), warnings.begin(), warnings.end());
  }

  /// Adds a warning that points at the place where `key` is written.
  template <typename... Args>
  void warn(const std::string& key, fmt::format_string<Args...> format, Args&&... args) {
    found_.push_back(campaign_.place(key).prefix(fmt::format(format, std::forward<Args>(args)...)));
  }

  void check_site() {
    if (!campaign_.site) return;
    const Site& site = *campaign_.site;
    if (sweep_.base_is_unread) {
      warn("site.subnet_manager.config",
           "cannot read {} here, so parameters that it may set are shown with their defaults",
           site.subnet_manager.base_config.value_or("").string());
    }
    if (!site.fabric.topology) return;
    const HostIndex index(*site.fabric.topology, site.ports);
    Strings unknown = campaign_.test_hosts();
    std::erase_if(unknown, [&](const std::string& host) {
      return host == "localhost" || !index.find(host).empty();
    });
    if (unknown.empty()) return;
    warn("site.hosts", "the topology has no host called {}", join_some(unknown, 8));
  }

  void check_mechanism() {
    const Mechanism& mechanism = *campaign_.mechanism;
    add(mechanism.rules.warnings(sweep_, used_levels()));
    for (const Gap& gap : campaign_.gaps()) {
      found_.push_back(Location{sweep_.policy_file}.prefix(gap.sentence));
    }
    if (!campaign_.site || campaign_.is_verifiable()) return;
    warn("site.subnet_manager",
         "{} {} read back, so all trials say verified false; to check them, add a "
         "subnet_manager.verify command",
         mechanism.label, mechanism.can_read_back() ? "is not" : "cannot be");
  }

  [[nodiscard]] std::vector<CampaignRules::UsedLevel> used_levels() const {
    std::vector<CampaignRules::UsedLevel> used;
    for (const Workload& workload : campaign_.workloads) {
      if (workload.is_launched()) {
        used.push_back(
            {0, fmt::format("{} sends on that SL unless it chooses another", workload.name)});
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
    if (sweep_.places.contains("opensm_qos") || sweep_.base_is_unread ||
        sweep_.base.meaning_of("qos") == "TRUE") {
      return;
    }
    for (const std::string& name : sweep_.parameter_names()) {
      if (!name.starts_with("opensm_qos_")) continue;
      warn(name, "{} does nothing without opensm_qos: TRUE", name);
    }
  }

  /// Searches the definition, because it holds every command, template and expression.
  void check_variables() {
    for (const Axis& axis : sweep_.space.axes()) {
      const auto uses = [&](const auto& entry) {
        return entry.first != "sweep" && lower(entry.second).find(axis.name) != std::string::npos;
      };
      if (axis.name.starts_with(kVariablePrefix) &&
          std::ranges::none_of(campaign_.definition, uses)) {
        warn(axis.name, "{} is swept, but no placeholder or expression uses it", axis.name);
      }
    }
  }

  void check_paths() {
    for (const SideFile& file : sweep_.templates) {
      if (!file.has_option() && sweep_.base_path && !std::filesystem::exists(file.target) &&
          !sweep_.base.names(file.target)) {
        warn("site.subnet_manager.files",
             "there is no {} and the base file does not name it, so OpenSM may never read it",
             file.target);
      }
    }
    for (const std::string& name : sweep_.parameter_names()) {
      if (name.starts_with(kOptionPrefix) && (name.ends_with("_file") || name.ends_with("_dir"))) {
        sweep_.warn_if(
            found_, name,
            [](const Value& path) { return !path.text.starts_with('/') && path.text != "(null)"; },
            "is a relative path, which OpenSM looks for in its own directory and ignores if it is "
            "not there; write it in full");
      }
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
      if (workload.has_flows() && campaign_.simulates()) continue;
      const auto length = campaign_.length_of(workload);
      if (!length || *length < workload.timeout) continue;
      warn("workloads." + workload.name + ".timeout",
           "the workload {} takes {}, so it will time out; raise its timeout", workload.name,
           format_duration(*length));
    }
  }

  /// Whether the axis is one of the QoS options that the packet model follows.
  static bool sets_lanes(const std::string& axis) {
    Strings modelled{"opensm_qos", "opensm_max_op_vls"};
    for (const char* ports : {"", "ca_", "swe_"}) {
      for (const auto option : words("sl2vl vlarb_high vlarb_low high_limit")) {
        modelled.push_back(fmt::format("opensm_qos_{}{}", ports, option));
      }
    }
    return contains(modelled, axis);
  }

  void check_ignored() {
    for (const auto& [name, value] : sweep_.fixed) {
      const auto known = find_parameter(name);
      if (known && !known->parameter->is_modelled && sweep_.origins.at(name) == Origin::campaign &&
          value != known->parameter->parse(known->parameter->fallback)) {
        warn(name, "{} is set, but the packet model ignores it", name);
      }
    }
    const bool has_own_routes = campaign_.required_site().fabric.routes != nullptr;
    for (const Axis& axis : sweep_.space.axes()) {
      if (axis.values.size() < 2 || sets_lanes(axis.name)) continue;
      const auto parameter = find_parameter(axis.name);
      const bool is_option = axis.name.starts_with(kOptionPrefix) ||
                             std::ranges::any_of(sweep_.templates, [&](const SideFile& file) {
                               return contains(Template(file.text).names(), axis.name);
                             });
      if ((parameter && !parameter->parameter->is_modelled) || (is_option && has_own_routes)) {
        warn(axis.name, "{} is swept, but the packet model ignores it", axis.name);
      } else if (is_option && axis.name != "opensm_routing_engine") {
        warn(
            axis.name,
            "{} is swept, but the packet model ignores it, unless it changes the forwarding tables",
            axis.name);
      }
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
      if (std::ranges::none_of(fabric.topology->nodes,
                               [&](const Node& node) { return node.is_called(name); })) {
        warn("site.fabric.exempt", "the topology has no node called {}", printable(name));
      }
    }
    const std::string key = "site.fabric.topology";
    if (campaign_.has_unmarking_switches()) {
      warn(key, "{}",
           describe_unmarking_switches(*fabric.topology,
                                       campaign_.unmarking_switches(Assumptions())));
    }
    if (const auto planes = describe_planes(*fabric.topology)) warn(key, "{}", *planes);
    if (unknown > 0) {
      warn(key, "the rate of {} is unknown, and taken to be {}",
           counted((unknown + 1) / 2, "cable"), fabric.topology->usual_rate().text());
    }
    if (const double needed = fabric.model.buffer_needed(fastest.gbps());
        needed > static_cast<double>(fabric.model.buffer_bytes)) {
      warn(key, "a {} link needs a fabric.model.buffer of {} bytes to stay busy", fastest.text(),
           needed);
    }
  }

  const Campaign& campaign_;
  const SweepPlan& sweep_ = campaign_.sweep;
  Strings found_;
};

}  // namespace

Strings campaign_warnings(const Campaign& campaign) { return CampaignWarnings(campaign).review(); }

}  // namespace ibccsweep
