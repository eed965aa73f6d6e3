#include "run/model_testbed.hpp"

#include "restore/restore.hpp"
#include "support/log.hpp"

namespace ibccsweep {

ModelTestbed::ModelTestbed(const Campaign& campaign, unsigned jobs)
    : Testbed(campaign),
      simulator_(campaign),
      // Enough for the other threads to go on while one trial is slow.
      lookahead_(jobs > 1 ? 8 * jobs : 0),
      workshop_(jobs > 1 ? jobs : 0) {
  for (const Node& node : simulator_.topology().nodes) {
    exempt_.push_back(
        std::ranges::any_of(campaign.required_site().fabric.exempt,
                            [&](const std::string& name) { return node.is_called(name); }));
  }
  const Routing& first =
      routing_for(Setup::of(campaign, {.point = 0, .axes = campaign.space.at(0)}));
  if (!first.routes) throw InputError(first.note.value_or(""));
  first_routes_ = first.routes;
  simulator_.check(*first_routes_);
}

const Routing& ModelTestbed::routing_for(const Setup& setup) {
  std::string key;
  for (const Option& option : setup.options) key += option.value + '\0';
  for (const SideFile& file : setup.files) key += file.text + '\0';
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
  const Setup setup = Setup::of(campaign(), slot);
  const auto routes = routing_for(setup).routes;
  if (!routes) return;
  const auto settings = [this, held = setup.settings.value_or(settings_of(campaign().base)),
                         off = Settings()](PortRef port) -> const Settings& {
    return exempt_[port.node] ? off : held;
  };
  under_way_[slot.key()] = workshop_.submit<SimulatedFlows>(
      [this, conditions = Simulator::Conditions{slot.axes, slot.repeat, routes, settings}](
          const Workshop::Poll& poll) { return simulator_.run(conditions, poll); });
}

void ModelTestbed::apply(const Setup& setup, Trial& trial) {
  const Routing& routing = routing_for(setup);
  if (!routing.routes) throw Untrusted(routing.note.value_or(""));
  if (routing.note) trial.notes.push_back(*routing.note);
}

SimulatedFlows ModelTestbed::simulate(const Slot& slot) {
  expect(slot);
  return Workshop::await(std::move(under_way_.extract(slot.key()).mapped()));
}

}  // namespace ibccsweep
