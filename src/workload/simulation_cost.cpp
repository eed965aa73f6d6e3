#include "workload/simulation_cost.hpp"

#include <ctime>

#include "support/environment.hpp"
#include "support/hash.hpp"
#include "support/signals.hpp"
#include "topology/shortest_paths.hpp"
#include "workload/simulator.hpp"

namespace ibccsweep {
namespace {

/// The size of one workload's traffic, at the largest values of its swept keys.
struct TrafficSize {
  double flows = 0;        ///< in all steps
  double queue_pairs = 0;  ///< in one step
  double busy_links = 0;   ///< of hosts
  double packet_bytes = 0;

  TrafficSize(const Campaign& campaign, const Workload& workload) {
    TrafficPlan plan = workload.traffic(campaign.sample_placeholders());
    for (const SweptShape& swept : workload.swept_shapes) {
      for (const Axis& axis :
           swept.key == "qps" ? campaign.sweep.space.axes() : std::vector<Axis>()) {
        if (!contains(swept.value.names(), axis.name)) continue;
        unsigned& most = plan.groups[swept.group].shape.queue_pairs;
        for (const Value& value : axis.values) {
          most = std::max(most,
                          static_cast<unsigned>(std::clamp(value.number.value_or(1), 1.0, 1024.0)));
        }
      }
    }
    packet_bytes = workload.model.mtu;
    for (const FlowGroup& group : plan.groups) {
      // A victim's groups have no hosts yet.
      const auto from = static_cast<double>(
          group.from.empty() ? workload.hosts.value_or(Strings()).size() / 2 : group.from.size());
      const auto to = static_cast<double>(std::max<std::size_t>(
          group.to.size() - (group.from == group.to && !group.to.empty() ? 1 : 0), 1));
      const double rails = std::min(group.shape.rails, 8U);
      flows += group.pairing == Pairing::in_order ? from : from * to;
      queue_pairs += (group.pairing == Pairing::all ? from * to : from) * rails *
                     (group.shape.queue_pairs + (group.shape.has_probe() ? 1 : 0));
      busy_links += std::min(from, to) * rails;
      packet_bytes = std::min(packet_bytes, static_cast<double>(group.shape.message_bytes));
    }
  }
};

std::pair<std::uint64_t, const Workload*> largest_workload(const Campaign& campaign) {
  // Measured on fat trees. Most of a flow's share is its row in the report, once that has been
  // read.
  constexpr double kPerFlow = 2400;
  constexpr double kPerPair = 350;
  constexpr double kPerAdaptivePair = 4000;
  constexpr double kProgram = 60e6;
  std::pair<std::uint64_t, const Workload*> largest;
  for (const Workload& workload : campaign.workloads) {
    if (!workload.has_flows()) continue;
    const TrafficSize size(campaign, workload);
    const double per_pair =
        workload.model.routing == RoutingKind::adaptive ? kPerAdaptivePair : kPerPair;
    const auto bytes = static_cast<std::uint64_t>(kProgram + (size.flows * kPerFlow) +
                                                  (size.queue_pairs * per_pair));
    if (bytes > largest.first) largest = {bytes, &workload};
  }
  return largest;
}

Seconds time_of_trial(const Campaign& campaign, const Simulator& simulator,
                      const std::shared_ptr<const Routes>& routes, std::uint64_t point,
                      const Workload& workload) {
  const Slot slot{.point = point, .axes = campaign.sweep.space.at(point)};
  const ExpectedState held = campaign.setup(slot).cc.expected.value_or(ExpectedState());
  const std::clock_t start = std::clock();
  (void)simulator.run(workload.name,
                      {slot.axes, 1, routes,
                       [&](PortRef port) -> const PortState& { return held.of(port.port == 0); }},
                      throw_if_interrupted);
  return Seconds(static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
}

}  // namespace

std::uint64_t simulation_bytes(const Campaign& campaign) {
  return largest_workload(campaign).first;
}

unsigned threads_that_fit(const Campaign& campaign, unsigned wanted) {
  const auto [bytes, workload] = largest_workload(campaign);
  const std::uint64_t limit = memory_limit();
  if (workload == nullptr) return wanted;
  if (bytes <= limit) return static_cast<unsigned>(std::min<std::uint64_t>(wanted, limit / bytes));
  const TrafficSize size(campaign, *workload);
  throw InputError(
      workload->where,
      fmt::format("the model needs about {:.1f} GB of memory for these {} flows with {} queue "
                  "pairs, and the limit here is {:.1f} GB; take fewer hosts, or lower qps",
                  static_cast<double>(bytes) / 1e9, grouped(std::llround(size.flows)),
                  grouped(std::llround(size.queue_pairs)), static_cast<double>(limit) / 1e9));
}

Seconds simulation_time(const Campaign& campaign) {
  constexpr double kAffordableHops = 3e6;
  constexpr double kUsualHopsPerSecond = 8e6;
  constexpr double kMostPairs = 20'000;  // More would take long even to set up.
  constexpr std::uint64_t kMostSamples = 24;
  const Site::Fabric& fabric = campaign.required_site().fabric;

  Campaign shortened = campaign;
  std::map<const Workload*, double> factors;
  Seconds guessed{0};
  for (Workload& workload : shortened.workloads) {
    if (!workload.has_flows()) continue;
    const TrafficSize size(campaign, workload);
    Assumptions& model = workload.model;
    const double hops = 4 * size.busy_links *
                        fabric.topology->usual_rate().gbps().bytes_in(model.warmup + model.window) /
                        size.packet_bytes;
    if (size.queue_pairs > kMostPairs) {
      guessed += Seconds(hops / kUsualHopsPerSecond);
    } else if (!workload.alongside) {
      const double factor = factors[&workload] = std::max(hops / kAffordableHops, 1.0);
      if (factor > 1) model.longest_window = Seconds(0);
      model.window /= factor;
      model.warmup /= factor;
    }
  }

  const Simulator simulator(shortened);
  const auto routes = fabric.routes
                          ? fabric.routes
                          : std::make_shared<const Routes>(minhop_routes(*fabric.topology));
  Seconds total{0};
  std::uint64_t samples = 0;
  for (const Deadline deadline = after(Seconds(1));
       samples < kMostSamples && (samples == 0 || !passed(deadline)); ++samples) {
    for (const auto& [workload, factor] : factors) {
      total += factor * time_of_trial(shortened, simulator, routes,
                                      mix(samples, 0) % campaign.sweep.space.size(), *workload);
    }
  }
  return guessed + (total / static_cast<double>(samples));
}

}  // namespace ibccsweep
