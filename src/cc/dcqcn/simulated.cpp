#include <cmath>

#include "cc/dcqcn/attributes.hpp"
#include "cc/dcqcn/parts.hpp"
#include "cc/dcqcn/rate_limiter.hpp"
#include "cc/units.hpp"
#include "model/assumptions.hpp"

namespace ibccsweep::dcqcn {
namespace {

using model::Id;

/// A switch's settings, in the model's units.
struct Marking {
  struct Profile {
    double least = 0;  ///< in credits
    double most = 0;
    double chance_at_most = 0;
  };

  Marking(const Settings& settings, std::uint32_t buffer_credits)
      : memory(1 - std::ldexp(1, -static_cast<int>(settings.get("aqs_weight")))),
        sample_period(model::Time{64'000} << settings.get("aqs_time")) {
    const double unit =
        settings.get("mode") == 0 ? 1.0 / Assumptions::kCreditBytes : buffer_credits / 100.0;
    for (unsigned level = 0; level < kServiceLevels; ++level) {
      const unsigned number =
          std::clamp(settings.get(fmt::format("sl_profile_{}", level)), 1U, kProfiles);
      const auto value = [&](const char* keyword) {
        return settings.get(fmt::format("profile{}_{}", number, keyword));
      };
      by_level.at(level) = {value("min") * unit, value("max") * unit, value("percent") / 100.0};
    }
  }

  double memory;  ///< how much of the average a sample leaves; 0 for no averaging
  model::Time sample_period;
  std::array<Profile, kServiceLevels> by_level;
};

/// The average of one virtual lane's queue at one port.
struct AverageQueue {
  double credits = 0;
  std::uint32_t latest = 0;  ///< the backlog since the last departure
  model::Time next_sample = 0;

  void catch_up(const Marking& marking, model::Time now) {
    if (now < next_sample) return;
    const model::Time samples = 1 + ((now - next_sample) / marking.sample_period);
    credits = latest + ((credits - latest) * std::pow(marking.memory, samples));
    next_sample += samples * marking.sample_period;
  }
};

/// How a receiver answers marked packets.
struct Notices {
  explicit Notices(const Settings& settings)
      : are_sent(settings.get("enable_notify") != 0),
        gap(model::Time{1'000'000} * settings.get("min_time_between_cnps")) {
    if (are_sent && settings.get("cnp_sl_mode") != 0) level = settings.get("cnp_sl");
  }

  bool are_sent;
  model::Time gap;                ///< the least time between two for one queue pair
  std::optional<unsigned> level;  ///< nothing for the SL of the marked packet
};

class DcqcnControl : public model::CongestionControl {
 public:
  explicit DcqcnControl(Imitation::StateOf state_of) : state_of_(std::move(state_of)) {}

  PortRules add_switch_port(Id link, PortRef port, std::uint32_t buffer_credits) override {
    const PortState& state = state_of_({port.node, 0});
    const Settings& settings = decoded(true, state);
    if (settings.get("enable") == 0) return {};
    const Marking& marking = markings_.try_emplace(&state, settings, buffer_credits).first->second;
    if (marking.memory > 0) {
      const double memory = static_cast<double>(marking.sample_period) / (1 - marking.memory);
      queue_memory_ = std::max(queue_memory_, static_cast<model::Time>(std::min(memory, 1e18)));
    }
    ports_.resize(link + 1);
    ports_[link].marking = &marking;
    const auto least =
        1 + static_cast<std::uint32_t>(
                std::ranges::min(marking.by_level, {}, &Marking::Profile::least).least);
    return {marking.memory > 0 ? 0 : least, least};  // An average needs to see every packet.
  }

  bool marks(Id link, const Departure& packet, model::Random& random) override {
    auto& [marking, averages] = ports_[link];
    double queue = packet.backlog;
    if (marking->memory > 0) {
      if (averages.size() <= packet.lane) averages.resize(packet.lane + 1);
      AverageQueue& average = averages[packet.lane];
      average.catch_up(*marking, packet.now);
      average.latest = packet.backlog;
      queue = average.credits;
    }
    const auto& [least, most, chance_at_most] = marking->by_level.at(packet.service_level);
    if (queue <= least) return false;
    return queue > most || static_cast<double>(random.next() >> 11) * 0x1p-53 * (most - least) <
                               chance_at_most * (queue - least);
  }

  bool limits_whole_level(PortRef /*port*/) override { return false; }

  SenderRules add_sender(const Connection& connection) override {
    const PortState& own = state_of_(connection.from);
    const PortState& other = state_of_(connection.to);
    const Reaction& reaction = reactions_.try_emplace(&own, decoded(false, own)).first->second;
    const Notices& notices = notices_.try_emplace(&other, decoded(false, other)).first->second;
    senders_.push_back({RateLimiter(reaction, connection.line_rate), notices.gap,
                        notices.are_sent ? 0 : model::kNever});
    return {notices.level.value_or(connection.service_level),
            senders_.back().limiter.share_of_line() < 1};
  }

  bool sends_notice(Id sender, model::Time now) override {
    auto& [limiter, notice_gap, next_notice] = senders_[sender];
    if (now < next_notice) return false;
    next_notice = now + notice_gap;
    return true;
  }

  void notify(Id sender, model::Time now) override { senders_[sender].limiter.take_notice(now); }

  std::optional<model::Time> pause_after(Id sender, model::Time now,
                                         model::Time packet_time) override {
    return senders_[sender].limiter.pause_after(now, packet_time);
  }

  /// The level is the pause after a packet, in packet times.
  Throttling throttling(Id sender, model::Time now) override {
    RateLimiter& limiter = senders_[sender].limiter;
    limiter.catch_up(now);
    const double share = limiter.share_of_line();
    return {(1 / share) - 1, share, limiter.is_recovering(), limiter.regained(),
            std::max(limiter.alpha_memory(), queue_memory_)};
  }

 private:
  struct SwitchPort {
    const Marking* marking = nullptr;
    std::vector<AverageQueue> averages;  ///< by Departure::lane
  };

  struct Sender {
    RateLimiter limiter;
    model::Time notice_gap = 0;
    model::Time next_notice = 0;
  };

  /// A switch's are those of its first port, since a policy gives all ports the same.
  const Settings& decoded(bool is_switch, const PortState& state) {
    const auto [entry, is_new] = settings_.try_emplace({is_switch, &state});
    if (is_new) entry->second = demand_in(is_switch, state.empty() ? PortState(3) : state).typical;
    return entry->second;
  }

  Imitation::StateOf state_of_;
  std::map<std::pair<bool, const PortState*>, Settings> settings_;
  std::map<const PortState*, Marking> markings_;
  std::map<const PortState*, Reaction> reactions_;
  std::map<const PortState*, Notices> notices_;
  model::Time queue_memory_ = 0;   ///< the longest time over which a switch averages its queues
  std::vector<SwitchPort> ports_;  ///< by link
  std::vector<Sender> senders_;
};

}  // namespace

std::unique_ptr<model::CongestionControl> simulated_control(Imitation::StateOf state_of) {
  return std::make_unique<DcqcnControl>(std::move(state_of));
}

}  // namespace ibccsweep::dcqcn
