#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <span>

#include "cc/congestion_log.hpp"
#include "cc/sweep_plan.hpp"
#include "formats/mad.hpp"
#include "support/time.hpp"

namespace ibccsweep {

/// The CC settings that one switch or adapter port holds, as the data of the attributes that carry
/// them. Each element is a *part*; only the mechanism knows what is in it. Empty if unknown.
using PortState = std::vector<AttributeData>;

/// Something that a config asks for, and that a read-back cannot confirm.
struct Gap {
  std::string sentence;
  // Whether such a port may hold all that is compared, and still not do what the config says.
  bool on_switches = false;
  bool on_adapters = false;
  bool rules_out_model = false;  ///< whether simulated rates would be those of another mechanism
};

/// What every port should hold.
struct ExpectedState {
  PortState switches;
  PortState adapters;
  std::vector<Gap> gaps;

  /// Whether a port of this kind that shows no difference is known to do what the config says.
  [[nodiscard]] bool is_conclusive(bool is_switch) const {
    return std::ranges::none_of(gaps, is_switch ? &Gap::on_switches : &Gap::on_adapters);
  }
  [[nodiscard]] bool is_conclusive() const { return is_conclusive(true) && is_conclusive(false); }

  [[nodiscard]] const PortState& of(bool is_switch) const {
    return is_switch ? switches : adapters;
  }
};

/// A switch or an adapter port, as far as the layout of its state depends on it.
struct Device {
  bool is_switch = false;
  unsigned port_count = 0;                 ///< of its node
  std::span<const unsigned> linked_ports;  ///< of a switch: those that can carry traffic
};

/// A field that does not hold what it should.
struct Difference {
  std::string field;
  std::string wanted;
  std::string found;
};

/// How a mechanism's settings are read from a port, compared and written to it. The read-back, the
/// snapshot, `apply: direct` and the restore all go through this.
class PortProtocol {
 public:
  /// Where a part of a state is on the port.
  struct Part {
    Attribute attribute;
    unsigned modifier = 0;
    std::size_t size = 0;        ///< the bytes of the attribute that count
    std::string_view name;       ///< for messages
    std::uint32_t selector = 0;  ///< the first four bytes of a Get's data
  };

  /// A Set of one part.
  struct Write {
    std::size_t part = 0;
    AttributeData data{};
  };

  /// A port's state in the dump of another tool.
  struct Dumped {
    PortState state;
    std::vector<unsigned> linked_ports;  ///< as in Device
  };
  /// Whether a port of the switch with this node GUID can carry traffic.
  using IsLinked = std::function<bool(Guid node, unsigned port)>;

  /// The port's answer for `abilities_attribute`, if it gave one.
  using Abilities = std::optional<AttributeData>;
  /// Why a port cannot take a campaign, worded to stand before a list of ports; nothing if it can.
  using Requirement = std::function<std::optional<std::string>(bool is_switch, const Abilities&)>;

  PortProtocol() = default;
  PortProtocol(const PortProtocol&) = delete;
  PortProtocol& operator=(const PortProtocol&) = delete;
  virtual ~PortProtocol() = default;

  [[nodiscard]] virtual Part part(const Device& device, std::size_t index) const = 0;
  /// How many parts make up all that such a port can hold.
  [[nodiscard]] virtual std::size_t part_count(const Device& device,
                                               const Abilities& abilities) const = 0;
  [[nodiscard]] virtual std::vector<Difference> differences(const Device& device,
                                                            const PortState& wanted,
                                                            const PortState& found) const = 0;
  /// The parameters on which all these ports agree, with their values.
  [[nodiscard]] virtual Values agreed_values(std::span<const PortState> switches,
                                             std::span<const PortState> adapters) const = 0;

  // The rest have defaults that suit a simple mechanism.

  /// The attribute in which a port says what it can do.
  [[nodiscard]] virtual Attribute abilities_attribute() const {
    return attribute::kCongestionClassInfo;
  }
  /// What a port that gave this answer supports, in words; empty if there is nothing to say.
  [[nodiscard]] virtual std::string describe(const AttributeData& /*abilities*/) const {
    return {};
  }
  /// Null if every port that answers will do.
  [[nodiscard]] virtual Requirement requirement(const SweepPlan& /*plan*/) const { return nullptr; }
  /// Whether these first parts are all that counts, for a port that does not give the next one.
  [[nodiscard]] virtual bool is_complete(const PortState& /*first_parts*/) const { return false; }
  /// How many parts must be read in order to compare a port with `wanted`.
  [[nodiscard]] virtual std::size_t parts_to_compare(const Device& /*device*/,
                                                     const PortState& wanted) const {
    return wanted.size();
  }
  /// False if only a subnet manager may change a port. No Set is then ever sent, and the mechanism
  /// must have `configure_like`.
  [[nodiscard]] virtual bool allows_sets() const { return true; }
  /// What ibdiagnet's db_csv file says of each port: a switch by its node GUID, and an adapter by
  /// its port GUID. Throws InputError.
  [[nodiscard]] virtual std::map<Guid, Dumped> read_dump(const Source& /*source*/,
                                                         const IsLinked& /*is_linked*/) const {
    throw InputError("ibdiagnet does not show the settings of this kind of CC");
  }
  /// The Sets that turn `known` into `wanted`, in the order in which they must be sent.
  [[nodiscard]] virtual std::vector<Write> writes(bool /*is_switch*/, const PortState& wanted,
                                                  const PortState& known) const {
    std::vector<Write> changes;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      if (i >= known.size() || known[i] != wanted[i]) changes.push_back({i, wanted[i]});
    }
    return changes;
  }
  /// Whether an adapter holds what it would after a reboot.
  [[nodiscard]] virtual bool is_blank(const PortState& adapter) const {
    return adapter == PortState(adapter.size());
  }
  /// Whether an adapter that holds this slows down when its packets are marked.
  [[nodiscard]] virtual bool can_slow(const PortState& adapter) const { return !is_blank(adapter); }
  /// Whether its work shows in ibdiagnet's counters of marks, and not in the congestion logs.
  [[nodiscard]] virtual bool has_mark_counters() const { return false; }
  /// Reads those counters from ibdiagnet's db_csv file. Throws InputError.
  [[nodiscard]] virtual MarkCounters read_mark_counters(const Source& /*source*/) const {
    return {};
  }
  /// The longest that a sender on this adapter can stay throttled after the traffic has ended.
  [[nodiscard]] virtual Seconds recovery_time(const PortState& /*adapter*/) const {
    return Seconds(0);
  }
};

}  // namespace ibccsweep
