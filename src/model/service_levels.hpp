#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace ibccsweep::model {

/// An entry of an arbitration table. Its weight is in credits of 64 bytes.
struct LaneWeight {
  unsigned lane = 0;
  unsigned weight = 0;

  auto operator<=>(const LaneWeight&) const = default;
};

/// What the subnet manager sets on one kind of port, before it fits that to the port's lanes.
struct PortLanes {
  /// A port drops the packets of an SL that is mapped to this lane.
  static constexpr unsigned kDropped = 15;
  static constexpr unsigned kNoHighLimit = 255;

  std::array<unsigned, 16> lane_of_level{};
  std::vector<LaneWeight> high;
  std::vector<LaneWeight> low;
  /// The high table may send this many times 4 KiB, and at least one packet, before the low one.
  unsigned high_limit = 0;

  auto operator<=>(const PortLanes&) const = default;
};

/// How a fabric maps service levels to virtual lanes, and shares its links among those.
struct ServiceLevels {
  unsigned most_lanes = 15;  ///< A port uses the lower of this and the number that it has.
  // Without QoS, these are empty. An SL then uses the lane of its number, and lanes take turns.
  std::optional<PortLanes> adapters;
  std::optional<PortLanes> switches;

  auto operator<=>(const ServiceLevels&) const = default;
};

/// Chooses the virtual lane that sends next on one link, by InfiniBand's two weighted tables.
class LaneArbiter {
 public:
  /// `tables` must outlive the arbiter, and have no entry of weight 0.
  explicit LaneArbiter(const PortLanes& tables) : tables_(&tables) {}

  /// `ready(lane)` gives the credits of the packet that the lane could send now, or 0.
  template <typename Ready>
  std::optional<unsigned> next(const Ready& ready) {
    const bool high_must_yield = tables_->high_limit != PortLanes::kNoHighLimit &&
                                 high_credits_ > tables_->high_limit * kCreditsPerLimit;
    for (const bool is_high : {!high_must_yield, high_must_yield}) {
      const auto lane = is_high ? high_.next(tables_->high, ready) : low_.next(tables_->low, ready);
      if (!lane) continue;
      high_credits_ = is_high ? high_credits_ + ready(*lane) : 0;
      return lane;
    }
    return std::nullopt;
  }

 private:
  static constexpr std::uint64_t kCreditsPerLimit = 4096 / 64;

  /// An entry keeps its turn until it has used its weight, or its lane has nothing to send.
  struct Turn {
    std::size_t entry = 0;
    unsigned used = 0;

    template <typename Ready>
    std::optional<unsigned> next(const std::vector<LaneWeight>& table, const Ready& ready) {
      for (std::size_t asked = 0, at = entry; asked < table.size(); ++asked) {
        const auto [lane, weight] = table[at];
        const std::size_t following = at + 1 < table.size() ? at + 1 : 0;
        if (const unsigned credits = ready(lane); credits > 0) {
          used = credits + (asked == 0 ? used : 0);
          *this = used < weight ? Turn{at, used} : Turn{following, 0};
          return lane;
        }
        at = following;
      }
      return std::nullopt;
    }
  };

  const PortLanes* tables_;
  Turn high_;
  Turn low_;
  std::uint64_t high_credits_ = 0;  ///< sent by the high table since the low one last sent
};

}  // namespace ibccsweep::model
