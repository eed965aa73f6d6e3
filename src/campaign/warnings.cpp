#include "campaign/warnings.hpp"

#include <algorithm>
#include <set>

#include "campaign/dialect.hpp"
#include "campaign/parameter_reader.hpp"
#include "cc/mask.hpp"

namespace ibccsweep {
namespace {

constexpr unsigned kCreditsInLargestPacket = 4096 / 64 + 2;  // with its headers

class Reviewer {
 public:
  explicit Reviewer(const Campaign& campaign)
      : campaign_(campaign), found_(campaign.base.warnings()) {}

  Strings review() && {
    check_base();
    check_hosts();
    if (campaign_.by_policy) {
      check_policy();
    } else {
      check_marking();
      check_control_map();
      check_reaction();
    }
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
  /// Warns once, of the first value of `name` that is `idle`.
  template <typename Test>
  void warn_if(const std::string& name, Test idle, std::string_view why) {
    const auto values = campaign_.values_of(name);
    const auto value = std::ranges::find_if(values, idle);
    if (value == values.end()) return;
    const bool inherited = find_in(campaign_.origins, name) == Origin::base_file;
    found_.push_back(campaign_.place(name).prefix(fmt::format(
        "{} {}{} {}", name, value->text, inherited ? " (from the base file)" : "", why)));
  }

  static bool is_zero(const Value& value) { return value.number == 0; }

  static PortMask levels(const Value& value) {
    return parse_mask("service_levels", value.text, kServiceLevels - 1);
  }

  void check_base() {
    if (!campaign_.base_is_unread()) return;
    const Path path = campaign_.required_site().subnet_manager.base_config.value_or("");
    found_.push_back(campaign_.place("site.subnet_manager.config")
                         .prefix(fmt::format("cannot read {} here, so parameters that it may set "
                                             "are shown with their defaults",
                                             path.string())));
  }

  void check_hosts() {
    if (!campaign_.site || !campaign_.site->fabric.topology) return;
    const HostIndex index(*campaign_.site->fabric.topology, campaign_.site->ports);
    Strings strangers = campaign_.test_hosts();
    std::erase_if(strangers, [&](const std::string& host) {
      return host == "localhost" || !index.find(host).empty();
    });
    if (strangers.empty()) return;
    found_.push_back(
        campaign_.place("site.hosts")
            .prefix(fmt::format("the topology has no host called {}", join_some(strangers, 8))));
  }

  void check_policy() {
    warn_if(std::string(kNvidiaSwitchParameter), is_zero,
            "means ignore, which leaves the last settings on the fabric; 1 turns CC off");
    if (campaign_.site && campaign_.verify.empty()) {
      found_.push_back(campaign_.place("site.subnet_manager")
                           .prefix("the policy of NVIDIA's OpenSM cannot be read back, so without "
                                   "subnet_manager.verify all trials say verified false"));
    }
  }

  void check_qos() {
    const bool on = campaign_.places.contains("opensm_qos") || campaign_.base_is_unread() ||
                    campaign_.base.find("qos").value_or(ConfigFile::Entry()).value == "TRUE";
    for (const std::string& name : campaign_.parameter_names()) {
      if (on || !name.starts_with("opensm_qos_")) continue;
      found_.push_back(
          campaign_.place(name).prefix(name + " does nothing without opensm_qos: TRUE"));
    }
  }

  /// The definition has every command, template and expression.
  void check_variables() {
    for (const Axis& axis : campaign_.space.axes()) {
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
    for (const SideFile& file : campaign_.templates) {
      if (file.has_option() || !campaign_.base_path || std::filesystem::exists(file.target) ||
          campaign_.base.names(file.target)) {
        continue;
      }
      found_.push_back(
          campaign_.place("site.subnet_manager.files")
              .prefix(fmt::format(
                  "there is no {} and the base file does not name it, so OpenSM may never read it",
                  file.target)));
    }
    for (const std::string& name : campaign_.parameter_names()) {
      if (!name.starts_with(kOptionPrefix) ||
          !(name.ends_with("_file") || name.ends_with("_dir"))) {
        continue;
      }
      warn_if(
          name,
          [](const Value& path) { return !path.text.starts_with('/') && path.text != "(null)"; },
          "is looked for in OpenSM's own directory, and ignored if it is not there; write it in "
          "full");
    }
  }

  void check_marking() {
    warn_if("threshold", is_zero, "turns marking off, so no other CC setting can do anything");
    warn_if(
        "packet_size", [](const Value& size) { return size.number > kCreditsInLargestPacket; },
        "is more 64-byte credits than the largest packet has, so nothing is marked");
    const auto masks = campaign_.values_of("credit_mask");
    if (masks == std::vector{Value::word("none")}) {
      warn_if("credit_starvation_threshold", std::not_fn(is_zero),
              "does nothing while credit_mask is none");
    }
  }

  void check_control_map() {
    for (const Parameter& parameter : cc_parameters()) {
      const std::string name(parameter.name);
      const bool matters = campaign_.places.contains(name) || name == "threshold";
      if (parameter.map_bit == 0 || !matters) continue;
      warn_if(
          "switch_control_map",
          [&](const Value& map) {
            return (static_cast<unsigned>(map.number.value_or(0)) & parameter.map_bit) == 0;
          },
          fmt::format("leaves out {}, which therefore does nothing", name));
    }
  }

  void check_reaction() {
    std::size_t shortest = CongestionTable::kMaxEntries;
    for (const auto& [name, table] : campaign_.tables) {
      if (!table.entries.empty()) shortest = std::min(shortest, table.entries.size());
    }
    warn_if(
        "cct",
        [&](const Value& name) {
          return std::ranges::all_of(campaign_.tables.at(name.text).entries,
                                     [](const TableEntry& entry) { return entry.multiplier == 0; });
        },
        "has no delay in it, so senders never slow down");
    warn_if(
        "service_levels", [](const Value& value) { return levels(value).none(); },
        "gives no SL the adapter settings");

    for (const std::string& name : campaign_.parameter_names()) {
      if (name.starts_with("ccti_increase")) {
        warn_if(name, is_zero, "means that marks never slow a sender down");
      } else if (name.starts_with("ccti_timer")) {
        warn_if(name, is_zero, "may stop the timer, so that a sender never speeds up again");
      } else if (name.starts_with("ccti_min")) {
        warn_if(
            name, [&](const Value& min) { return min.number >= static_cast<double>(shortest); },
            fmt::format("lies beyond the last entry of a table of {}", shortest));
      }
    }
  }

  void check_traffic() {
    std::set<unsigned> named;  // SLs that have parameters of their own
    for (const std::string& name : campaign_.parameter_names()) {
      if (const auto ref = find_parameter(name); ref && ref->level) named.insert(*ref->level);
    }
    const auto check = [&](unsigned level, const std::string& who) {
      if (campaign_.by_policy || named.contains(level)) return;
      warn_if(
          "service_levels", [&](const Value& value) { return !levels(value).test(level); },
          fmt::format("leaves SL {} without CC, and {}", level, who));
    };
    for (const Workload& workload : campaign_.workloads) {
      if (workload.is_launched()) {
        check(0, fmt::format("{} sends on it unless it chooses another", workload.name));
      }
      if (!workload.has_flows()) continue;
      const TrafficPlan plan = workload.traffic(campaign_.sample_placeholders());
      for (const FlowGroup& group : plan.groups) {
        check(group.shape.service_level,
              fmt::format("the flows {}.{} send on it", workload.name, group.name));
      }
      const bool real = campaign_.launches(workload);
      const Seconds window =
          campaign_.simulates() ? campaign_.required_site().fabric.model.window : plan.duration;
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
    static const auto unmodelled = words(
        "trigger_threshold credit_mask credit_starvation_threshold credit_starvation_return_delay");
    const bool has_own_routes = campaign_.required_site().fabric.routes != nullptr;
    for (const Axis& axis : campaign_.space.axes()) {
      const auto parameter = find_parameter(axis.name);
      const bool is_option = axis.name.starts_with(kOptionPrefix) ||
                             std::ranges::any_of(campaign_.templates, [&](const SideFile& file) {
                               return contains(Template(file.text).names(), axis.name);
                             });
      std::string_view why;
      if ((parameter && contains(unmodelled, parameter->parameter->name)) ||
          (is_option && has_own_routes)) {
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
    for (const std::string& name : fabric.kind == FabricKind::model ? fabric.exempt : Strings()) {
      if (std::ranges::any_of(fabric.topology->nodes,
                              [&](const Node& node) { return node.is_called(name); })) {
        continue;
      }
      found_.push_back(campaign_.place("site.fabric.exempt")
                           .prefix("the topology has no node called " + printable(name)));
    }
    const Location place = campaign_.place("site.fabric.topology");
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

Strings campaign_warnings(const Campaign& campaign) { return Reviewer(campaign).review(); }

}  // namespace ibccsweep
