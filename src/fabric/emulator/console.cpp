#include "fabric/emulator/console.hpp"

#include <functional>
#include <span>

#include "support/error.hpp"
#include "support/number.hpp"
#include "support/text.hpp"
#include "topology/dump.hpp"
#include "topology/generation.hpp"

namespace ibccsweep {
namespace {

/// One line of the console, for one of the nodes that it names.
class ConsoleCommand {
 public:
  ConsoleCommand(const Topology& topology, std::size_t node,
                 std::span<const std::string_view> arguments, EmulatedDevices& devices)
      : topology_(topology), node_(node), arguments_(arguments), devices_(devices) {}

  /// Returns what ibsim's console must be told.
  std::string run(const std::string& verb) {
    if (verb == "unlink") return unlink();
    if (verb == "relink") return fmt::format("ReLink {}\n", place_of_cables());
    if (verb == "counter") return set_counter();
    if (verb == "load") return set_load();
    if (verb == "marks") return set_marks();
    const auto change = find_in(device_changes(), verb);
    for (const Port& port : node().ports) {
      const auto device = devices_.by_port.find(port.guid);
      if (device == devices_.by_port.end()) continue;
      if (change) {
        (*change)(device->second, *this);
      } else if (!device->second.cc.obey(verb, [&](std::string_view what, unsigned most) {
                   return count(what, most);
                 })) {
        Strings verbs{"unlink", "relink", "counter", "load", "marks"};
        for (const auto& entry : device_changes()) verbs.push_back(entry.first);
        throw InputError("there is no command \"{}\"{}", printable(verb),
                         did_you_mean(verb, verbs));
      }
    }
    if (contains(words("busy queue mkey wide-counters"), verb)) devices_.see_all_mads = true;
    return {};
  }

 private:
  using Change = std::function<void(EmulatedDevice&, const ConsoleCommand&)>;

  static const std::map<std::string, Change>& device_changes() {
    using Behaviour = CcAgent::Behaviour;
    static const std::map<std::string, Change> changes{
        {"refuse", [](auto& device, auto&) { device.cc.set_behaviour(Behaviour::refusing); }},
        {"mute", [](auto& device, auto&) { device.cc.set_behaviour(Behaviour::silent); }},
        {"answer", [](auto& device, auto&) { device.cc.set_behaviour(Behaviour::answering); }},
        {"reset", [](auto& device, auto&) { device.cc.reset(); }},
        {"events",
         [](auto& device, auto& line) {
           device.cc.log_events(line.count("the number of events", 0xffff));
         }},
        {"refuse-sets",
         [](auto& device, auto& line) { device.cc.refuse_sets(line.count("the status", 0x7fff)); }},
        {"cckey", [](auto& device, auto& line) { device.cc.require_key(line.number("the key")); }},
        {"mkey", [](auto& device, auto& line) { device.m_key = line.number("the key"); }},
        {"busy",
         [](auto& device, auto& line) {
           device.busy_answers = line.count("the number of answers", ~0U);
         }},
        {"queue",
         [](auto& device, auto& line) { device.queue_length = line.count("the length", 0xffff); }},
        {"redirect", [](auto& device, auto&) { device.redirects = true; }},
        {"wide-counters", [](auto& device, auto&) { device.has_wide_counters = true; }},
    };
    return changes;
  }

  [[nodiscard]] const Node& node() const { return topology_.nodes[node_]; }

  /// Parses the command's first argument as a number.
  [[nodiscard]] std::uint64_t number(std::string_view what, std::uint64_t most = ~0ULL) const {
    if (arguments_.empty()) throw InputError("{} is missing", what);
    return parse_integer(what, arguments_.front(), 0, most);
  }

  [[nodiscard]] unsigned count(std::string_view what, unsigned most) const {
    return static_cast<unsigned>(number(what, most));
  }

  [[nodiscard]] PortRef named_port() const {
    return {node_, count("the port", static_cast<unsigned>(node().ports.size() - 1))};
  }

  /// Returns the name that ibsim's console has for the port.
  [[nodiscard]] std::string place(PortRef port) const {
    return fmt::format("\"{}\"[{}]", dump_id(topology_.nodes[port.node]), port.port);
  }

  [[nodiscard]] std::string place_of_cables() const {
    return arguments_.empty() ? fmt::format("\"{}\"", dump_id(node())) : place(named_port());
  }

  [[nodiscard]] EmulatedDevice::WideCounters& wide_counters(PortRef port) const {
    return device_of(port).wide_counters[port.port];
  }

  [[nodiscard]] EmulatedDevice& device_of(PortRef port) const {
    const Node& owner = topology_.nodes[port.node];
    const auto device = devices_.by_port.find(owner.ports[owner.is_switch() ? 0 : port.port].guid);
    if (device == devices_.by_port.end()) throw InputError("port {} has no cable", port.port);
    return device->second;
  }

  /// Also raises LinkDownedCounter at both ends, as real ports do and ibsim does not.
  [[nodiscard]] std::string unlink() const {
    std::string lines = fmt::format("Unlink {}\n", place_of_cables());
    for (unsigned number = 1; number < node().ports.size(); ++number) {
      const auto peer = node().ports[number].peer;
      if (!peer || (!arguments_.empty() && number != named_port().port)) continue;
      for (const PortRef end : {PortRef{node_, number}, *peer}) {
        lines += fmt::format("PerformanceSet {} PortCounters.LinkDownedCounter={}\n", place(end),
                             ++wide_counters(end).link_downs);
      }
    }
    return lines;
  }

  [[nodiscard]] std::string set_load() const {
    if (arguments_.size() != 3) {
      throw InputError(
          "load needs a port, and the percentages of the time in which it sends and waits");
    }
    const PortRef port = named_port();
    const double percent =
        topology_.port(port).rate.value_or(LinkRate()).gbps().bytes_in(Seconds(0.01));
    const auto part = [&](std::size_t place) {
      return percent * std::clamp(parse_number("a percentage", arguments_[place]), 0.0, 100.0);
    };
    device_of(port).set_load(port.port, {part(1), part(2) / bytes_per_wait_tick(topology_, port)});
    devices_.see_all_mads = true;
    return {};
  }

  [[nodiscard]] std::string set_marks() const {
    if (arguments_.size() != 3) {
      throw InputError("marks needs a port, and the marked packets and the notices of a second");
    }
    const double rate = parse_number("a rate", arguments_[node().is_switch() ? 1 : 2]);
    device_of(named_port()).cc.set_event_rate(named_port().port, std::max(rate, 0.0));
    return {};
  }

  [[nodiscard]] std::string set_counter() const {
    const auto parts = split(arguments_.size() == 2 ? arguments_[1] : "", '=');
    if (parts.size() != 2) throw InputError("counter needs a port and Attribute.Field=value");
    const auto value = [&] { return parse_integer(parts[0], parts[1], 0, ~0ULL); };
    if (lower(parts[0]) == "portcountersextended.portxmitwait") {
      wide_counters(named_port()).xmit_wait = value();
    } else if (lower(parts[0]) == "portcountersextended.portxmitdiscards") {
      wide_counters(named_port()).xmit_discards = value();
    } else {
      return fmt::format("PerformanceSet {} {}\n", place(named_port()), arguments_[1]);
    }
    return {};
  }

  const Topology& topology_;
  std::size_t node_;
  std::span<const std::string_view> arguments_;
  EmulatedDevices& devices_;
};

}  // namespace

std::string run_console_line(std::string_view line, const Topology& topology,
                             EmulatedDevices& devices) {
  const auto parts = words(line);
  if (parts.empty()) return {};
  if (lower(parts[0]) == "idle") {
    for (auto& [guid, device] : devices.by_port) {
      for (const auto& [port, load] : device.loads) device.set_load(port, {});
      device.cc.stop_events();
    }
    return {};
  }
  if (parts.size() < 2) throw InputError("{} needs a node", printable(parts[0]));
  std::string for_simulator;
  for (const std::size_t node : topology.find(parts[1])) {
    for_simulator +=
        ConsoleCommand(topology, node, std::span(parts).subspan(2), devices).run(lower(parts[0]));
  }
  return for_simulator;
}

}  // namespace ibccsweep
