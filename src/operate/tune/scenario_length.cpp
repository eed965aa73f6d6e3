#include "operate/tune/scenario_length.hpp"

#include <bit>

#include "operate/tune/constants.hpp"

namespace ibccsweep::tuning {
namespace {

/// What a group sends in a round, and how much of that goes over its busiest host's link.
struct RoundLoad {
  double messages = 0;
  double message_bytes = 0;
  double messages_of_busiest = 0;
  double steps = 1;
};

RoundLoad load_of(const FlowGroup& group) {
  const FlowShape& shape = group.shape;
  const auto senders = static_cast<double>(group.from.size());
  const auto receivers = static_cast<double>(group.to.size());
  const bool is_paired = group.pairing != Pairing::all;
  RoundLoad load{is_paired ? std::max(senders, receivers) : senders * receivers,
                 static_cast<double>(shape.message_bytes),
                 is_paired ? 1 : std::max(senders, receivers)};
  if (shape.collective) {
    const CollectiveRound round{*shape.collective, group.members().size()};
    load.message_bytes = static_cast<double>(round.message_bytes(shape.message_bytes));
    load.steps = static_cast<double>(round.steps());
  } else {
    load.message_bytes *= shape.queue_pairs;
  }
  return load;
}

double packets_in_round(const FlowGroup& group, const Assumptions& model) {
  const RoundLoad load = load_of(group);
  const double stripes = group.shape.queue_pairs;
  // Each message also has an acknowledgement, and a queue pair has at least one packet in it.
  return load.messages * load.steps * stripes *
         (std::ceil(load.message_bytes / stripes / model.mtu) + 1);
}

}  // namespace

Seconds ideal_round(const FlowGroup& group, Gbps link, const Assumptions& model) {
  constexpr double kCablesThereAndBack = 8;
  const RoundLoad load = load_of(group);
  const Seconds sending(load.messages_of_busiest * load.message_bytes / link.bytes_in(Seconds(1)));
  const Seconds waiting = model.host_delay + (kCablesThereAndBack * model.delay);
  return load.steps * (sending + (group.shape.is_timed() ? waiting : Seconds(0)));
}

Seconds in_whole_microseconds(Seconds span) {
  return Seconds(std::ceil((span.count() * 1e6) - 1e-6) * 1e-6);
}

void set_first_look(Scenario& scenario, Gbps link, double slowness) {
  constexpr double kWarmupShare = 0.5;
  Assumptions& model = scenario.model;
  double packets_per_second = 0;
  Seconds window = slowness * kLeastPacketTimes * TuningScale{link}.packet_time();
  for (const FlowGroup& group : scenario.flows) {
    if (!group.shape.has_bulk()) continue;
    const Seconds round = ideal_round(group, link, model);
    const Seconds rest = group.shape.pause.value_or(Seconds(0));
    // Flows that rest on their own take turns at a link, while a collective rests as a whole.
    const Seconds period = group.shape.collective ? round + rest : std::max(round, rest);
    packets_per_second += packets_in_round(group, model) / period.count();
    if (group.shape.is_timed()) window = std::max(window, kLeastRounds * period);
  }
  if (packets_per_second > 0) {
    window = std::max(
        window, Seconds(slowness * kPacketsPerLook / (1 + kWarmupShare) / packets_per_second));
  }
  model.window = model.longest_window = in_whole_microseconds(window);
  model.warmup = in_whole_microseconds(kWarmupShare * window);
  scenario.packets = packets_per_second * (model.window + model.warmup).count();
}

std::set<std::string> scale_down(Scenario& scenario, Gbps link, double slowness) {
  const auto period_of = [&](const FlowGroup& group) {
    return group.shape.is_timed()
               ? ideal_round(group, link, scenario.model) + group.shape.pause.value_or(Seconds(0))
               : Seconds(0);
  };
  std::set<std::string> scaled;
  for (set_first_look(scenario, link, slowness); scenario.packets > kMostPacketsOfOwn;
       set_first_look(scenario, link, slowness)) {
    FlowGroup& slowest = *std::ranges::max_element(scenario.flows, {}, period_of);
    // If no group's rounds set the window, the traffic is just wide.
    if (kLeastRounds * period_of(slowest) < scenario.model.window / 2 ||
        slowest.shape.message_bytes < 2) {
      break;
    }
    auto& pause = slowest.shape.pause;
    if (pause.value_or(Seconds(0)) <= 2 * ideal_round(slowest, link, scenario.model)) {
      slowest.shape.message_bytes /= 2;
    }
    if (pause) pause = in_whole_microseconds(*pause / 2);
    scaled.insert(slowest.name);
  }
  return scaled;
}

Scenario lengthened(Scenario scenario, unsigned factor) {
  if (scenario.is_brief) return scenario;
  while (factor > 1 && scenario.packets * factor > kMostPackets) factor /= 2;
  for (Seconds* span :
       {&scenario.model.window, &scenario.model.longest_window, &scenario.model.warmup}) {
    *span *= factor;
  }
  scenario.packets *= factor;
  return scenario;
}

Scenario until_settled(Scenario scenario, double packets) {
  // The windows double, so all of them together send twice as much as the last.
  const auto growth = std::bit_floor(
      static_cast<std::uint64_t>(std::max(packets / 2 / std::max(scenario.packets, 1.0), 1.0)));
  scenario.model.longest_window = scenario.model.window * static_cast<double>(growth);
  return scenario;
}

}  // namespace ibccsweep::tuning
