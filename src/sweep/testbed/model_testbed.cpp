#include "sweep/testbed/model_testbed.hpp"

#include <boost/asio/packaged_task.hpp>
#include <boost/asio/post.hpp>

#include "support/log.hpp"
#include "support/signals.hpp"

namespace ibccsweep {

ModelTestbed::ModelTestbed(const Campaign& campaign, unsigned jobs)
    : Testbed(campaign),
      simulator_(campaign),
      // This many trials ahead keep the other threads busy while one trial is slow.
      lookahead_(jobs > 1 ? 8 * jobs : 0) {
  if (jobs > 1) pool_.emplace(jobs);
  for (const Node& node : simulator_.topology().nodes) {
    exempt_.push_back(
        std::ranges::any_of(campaign.required_site().fabric.exempt,
                            [&](const std::string& name) { return node.is_called(name); }));
  }
}

ModelTestbed::~ModelTestbed() {
  for (const auto& [key, simulations] : under_way_) *simulations.called_off = true;
}

void ModelTestbed::prepare(const Launcher& /*launcher*/, JobRegistry& /*jobs*/) {
  const Routing& first =
      routing_for(campaign().setup({.point = 0, .axes = campaign().sweep.space.at(0)}));
  if (!first.routes) throw InputError(first.note.value_or(""));
  first_routes_ = first.routes;
  simulator_.check(*first_routes_);
}

const Routing& ModelTestbed::routing_for(const Setup& setup) {
  std::string key;
  for (const Option& option : setup.other_options) key += option.value + '\0';
  for (const SideFile& file : setup.other_files) key += file.text + '\0';
  if (const auto known = routings_.find(key); known != routings_.end()) return known->second;

  Routing routing{campaign().required_site().fabric.routes};
  try {
    if (!routing.routes) routing = route_with_opensm(campaign(), setup);
    if (routing.note) log::warning("{}", *routing.note);
  } catch (const Error& error) {
    routing.note = fmt::format("cannot get routes from OpenSM: {}", error.what());
  }
  return routings_[key] = std::move(routing);
}

FabricMap ModelTestbed::map() const {
  return {simulator_.topology(), [this] { return *first_routes_; }};
}

void ModelTestbed::expect(const Slot& slot) {
  if (under_way_.contains(slot.key())) return;
  const Setup setup = campaign().setup(slot);
  const auto routes = routing_for(setup).routes;
  if (!routes) return;
  const auto expected = setup.cc.expected ? setup.cc.expected : base_cc().expected;
  const auto state_of = [this, held = expected.value_or(ExpectedState()),
                         off = PortState()](PortRef port) -> const PortState& {
    return exempt_[port.node] ? off : held.of(port.port == 0);
  };
  const Simulator::Conditions conditions{slot.axes, slot.repeat, routes, state_of,
                                         setup.other_options};
  auto& [by_foreground, called_off] = under_way_[slot.key()];
  for (const Workload& workload : campaign().workloads) {
    const std::string& foreground = workload.foreground();
    if (!workload.has_flows() || by_foreground.contains(foreground)) continue;
    auto simulation = [this, &foreground, conditions, unwanted = called_off,
                       is_on_our_thread = !pool_] {
      return simulator_.run(foreground, conditions, [&] {
        if (*unwanted) throw Error("the simulation was called off");
        if (is_on_our_thread) throw_if_interrupted();
      });
    };
    by_foreground[foreground] =
        pool_
            ? boost::asio::post(*pool_, std::packaged_task<SimulatedFlows()>(std::move(simulation)))
            : std::async(std::launch::deferred, std::move(simulation));
  }
}

void ModelTestbed::apply(const Setup& setup, Trial& trial) {
  const Routing& routing = routing_for(setup);
  if (!routing.routes) throw Untrusted(routing.note.value_or(""));
  if (routing.note) trial.notes.push_back(*routing.note);
}

SimulatedFlows ModelTestbed::simulate(const Slot& slot, const std::string& foreground) {
  expect(slot);
  auto result = std::move(under_way_.at(slot.key()).by_foreground.at(foreground));
  while (result.wait_for(std::chrono::milliseconds(20)) == std::future_status::timeout) {
    throw_if_interrupted();
  }
  return result.get();
}

void ModelTestbed::confirm(Trial& trial) {
  if (const auto entry = under_way_.extract(trial.slot.key())) *entry.mapped().called_off = true;
}

}  // namespace ibccsweep
