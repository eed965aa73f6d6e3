#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "cc/dcqcn/attributes.hpp"
#include "cc/dcqcn/parts.hpp"

namespace ibccsweep::dcqcn {
namespace {

class DcqcnProtocol : public PortProtocol {
 public:
  [[nodiscard]] Part part(const Device& device, std::size_t index) const override {
    const bool is_of_a_port = device.is_switch && index > 0;
    return part_of(holder_at(device.is_switch, index),
                   is_of_a_port ? device.linked_ports[(index - 1) / 2] : 0);
  }

  [[nodiscard]] std::size_t part_count(const Device& device,
                                       const Abilities& /*abilities*/) const override {
    return 1 + (2 * (device.is_switch ? device.linked_ports.size() : 1));
  }

  [[nodiscard]] std::size_t parts_to_compare(const Device& device,
                                             const PortState& /*wanted*/) const override {
    return part_count(device, std::nullopt);
  }

  [[nodiscard]] std::vector<Difference> differences(const Device& device, const PortState& wanted,
                                                    const PortState& found) const override {
    std::vector<Difference> differences;
    const Demand demand = demand_in(device.is_switch, wanted);
    const std::uint32_t step = device.is_switch ? std::max(size_step(wanted), size_step(found)) : 1;
    const auto ports = settings_in(device.is_switch, found);
    for (const Field& field : fields()) {
      const std::int64_t slack = field.keyword == "min" || field.keyword == "max" ? step : 1;
      std::vector<std::uint32_t> allowed;
      if (const auto value = demand.common[field]) allowed.push_back(*value);
      for (const Settings& choice : demand.choices) {
        if (const auto value = choice[field]) allowed.push_back(*value);
      }
      std::map<std::uint32_t, std::set<unsigned>> ports_by_value;
      for (std::size_t i = 0; i < ports.size() && !allowed.empty(); ++i) {
        const Settings::Number held = ports[i][field];
        const auto is_held = [&](std::int64_t value) { return std::abs(*held - value) < slack; };
        if (!held || std::ranges::any_of(allowed, is_held)) continue;
        ports_by_value[*held].insert(i < device.linked_ports.size() ? device.linked_ports[i] : 0);
      }
      for (const auto& [value, numbers] : ports_by_value) {
        differences.push_back({field.name + where_in(device, field, numbers),
                               fmt::format("{}", fmt::join(allowed, " or ")),
                               std::to_string(value)});
      }
    }
    return differences;
  }

  [[nodiscard]] Values agreed_values(std::span<const PortState> switches,
                                     std::span<const PortState> adapters) const override {
    Values values;
    for (const bool is_switch : {true, false}) {
      std::vector<Settings> all;
      for (const PortState& state : is_switch ? switches : adapters) {
        all.push_back(common_part(settings_in(is_switch, state)));
      }
      values.merge(common_part(all).values());
    }
    return values;
  }

  [[nodiscard]] Attribute abilities_attribute() const override { return kCapabilities; }

  [[nodiscard]] std::string describe(const AttributeData& abilities) const override {
    const auto [has_dcqcn, has_ppcc, takes_kilobytes] = Capabilities::decode(abilities);
    if (has_dcqcn) return has_ppcc ? "DCQCN (version 0) and PPCC (version 1)" : "DCQCN (version 0)";
    return has_ppcc ? "only PPCC (version 1)" : "neither version";
  }

  [[nodiscard]] Requirement requirement(const SweepPlan& plan) const override {
    const auto sizes = contains(plan.parameter_names(), "mark_max") ? plan.values_of("mark_max")
                                                                    : std::vector<Value>();
    const bool needs_kilobytes =
        std::ranges::any_of(sizes, [](const Value& size) { return size.number > kMostMarkBytes; });
    return [needs_kilobytes](bool is_switch,
                             const Abilities& abilities) -> std::optional<std::string> {
      const Capabilities can = abilities ? Capabilities::decode(*abilities) : Capabilities();
      if (!can.has_dcqcn) return "by its capabilities (0xFF00), DCQCN is unsupported on";
      if (is_switch && needs_kilobytes && !can.takes_kilobytes) {
        return "a mark_max of 1 MiB or more does not fit into";
      }
      return std::nullopt;
    };
  }

  /// Some attribute modifiers are guesses. A wrong Get does no harm, but a wrong Set might.
  [[nodiscard]] bool allows_sets() const override { return false; }

  [[nodiscard]] std::map<Guid, Dumped> read_dump(const Source& source,
                                                 const IsLinked& is_linked) const override {
    return read_db_csv(source, is_linked);
  }

  [[nodiscard]] bool can_slow(const PortState& adapter) const override {
    return settings_in(false, adapter).at(0).get("enable_react") != 0;
  }

  [[nodiscard]] bool has_mark_counters() const override { return true; }

  [[nodiscard]] MarkCounters read_mark_counters(const Source& source) const override {
    return read_adapter_statistics(source);
  }

 private:
  /// Empty if the field is not a port's, or is the same on all of them.
  static std::string where_in(const Device& device, const Field& field,
                              const std::set<unsigned>& ports) {
    if (field.holder < Holder::profiles ||
        ports.size() == std::set(device.linked_ports.begin(), device.linked_ports.end()).size()) {
      return {};
    }
    return fmt::format(" of port{} {}", ports.size() > 1 ? "s" : "", fmt::join(ports, ","));
  }
};

}  // namespace

const PortProtocol& protocol() {
  static const DcqcnProtocol instance;
  return instance;
}

}  // namespace ibccsweep::dcqcn
