#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/choices.hpp"
#include "support/time.hpp"
#include "workload/flows/collective.hpp"

namespace ibccsweep {

/// Which of a group's senders send to which of its receivers.
enum class Pairing : std::uint8_t {
  all,       ///< each to each but itself
  in_order,  ///< the first to the first, and so on
  in_steps,  ///< each to each, over as many steps as it takes for a host to have one flow at a time
};

/// Whether small messages are timed between a flow's hosts, and whether they are all that it sends.
enum class Probe : std::uint8_t { none, beside, only };

inline constexpr Choices<Pairing, 3> kPairings{{"all", "in-order", "in-steps"}};
inline constexpr Choices<Probe, 3> kProbes{{"false", "true", "only"}};

inline constexpr unsigned kProbeBytes = 8;
/// This is the default depth of a verbs send queue, the same as perftest's.
inline constexpr unsigned kDefaultDepth = 128;

/// `65536`, `64KiB` or `64K`, up to 1 GiB; `kB`, `MB` and `GB` are powers of ten.
std::uint64_t parse_size(std::string_view what, std::string_view text);

/// How the flows of a group send.
struct FlowShape {
  /// The keys of `set`, which campaigns and the traffic programs share.
  static constexpr std::array kKeys{"sl", "size", "depth", "qps", "probe", "pause", "rails"};
  static constexpr unsigned kAllRails = 64;

  unsigned service_level = 0;
  std::uint64_t message_bytes = 65536;
  std::optional<unsigned> depth;  ///< messages under way per queue pair
  unsigned queue_pairs = 1;
  Probe probe = Probe::none;
  std::optional<Seconds>
      pause;           ///< the mean rest after each message, or each round of a collective
  unsigned rails = 1;  ///< the most adapters of each host to use
  std::optional<Collective> collective;

  /// Throws InputError.
  void set(std::string_view key, std::string_view text);

  [[nodiscard]] bool has_bulk() const { return probe != Probe::only; }
  /// Whether the flow reports how long each message or collective operation takes.
  [[nodiscard]] bool is_timed() const { return pause || collective; }
  [[nodiscard]] bool has_probe() const { return probe != Probe::none; }
};

struct FlowGroup {
  std::string name;
  Strings from;
  Strings to;
  Pairing pairing = Pairing::all;
  FlowShape shape;

  /// The flows by which `hosts` carry out a collective.
  static FlowGroup of(Collective collective, std::string name, const Strings& hosts);

  /// The hosts of a collective, in the order of their ranks.
  [[nodiscard]] Strings members() const;

  /// The inverse of `text`. Throws InputError.
  static FlowGroup parse(std::string_view text);
  /// `name=victim from=h1 to=h4 sl=0 ...`
  [[nodiscard]] std::string text() const;

  /// Throws InputError if its hosts cannot be paired.
  void check() const;
  [[nodiscard]] std::size_t steps() const;
};

/// A Flow names its group and its hosts by their indices in the plan.
struct Flow {
  std::uint32_t group = 0;
  std::uint32_t from = 0;
  std::uint32_t to = 0;

  auto operator<=>(const Flow&) const = default;
};

/// The flows of one workload. Real traffic and the packet model both work from this.
struct TrafficPlan {
  std::vector<FlowGroup> groups;
  Seconds warmup{0};    ///< of all steps together
  Seconds duration{0};  ///< the measuring windows of all steps together

  /// Returns the hosts in the order in which the groups first name them, which is that of ranks.
  [[nodiscard]] Strings hosts() const;
  [[nodiscard]] std::size_t steps() const;
  /// Counts the flows of all steps together.
  [[nodiscard]] std::size_t flow_count() const;
  /// Returns the flows of one step. A group with fewer steps than another starts over.
  [[nodiscard]] std::vector<Flow> flows(std::size_t step) const;
};

inline constexpr Seconds kDefaultFlowDuration{10};

/// A tenth of the window, up to 2 s.
Seconds default_warmup(Seconds duration);

}  // namespace ibccsweep
