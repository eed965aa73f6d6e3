#include "operate/tune/scenario_simulator.hpp"

#include <fcntl.h>

#include "support/hash.hpp"
#include "support/log.hpp"
#include "support/signals.hpp"

namespace ibccsweep::tuning {
namespace {

std::string key_of(const Scenario& scenario) {
  const Assumptions& model = scenario.model;
  std::string text =
      fmt::format("{} {} {} {} {} {}", kModelVersion, model.text(), model.window.count(),
                  model.longest_window.count(), model.warmup.count(), model.delay.count());
  text += std::to_string(scenario.repeat);
  for (const FlowGroup& group : scenario.flows) text += ' ' + group.text();
  for (const Measure& measure : scenario.measures) text += ' ' + measure.metric;
  return digest(text);
}

std::string key_of(const ExpectedState& state) {
  std::string bytes;
  for (const PortState* kind : {&state.switches, &state.adapters}) {
    for (const AttributeData& data : *kind) bytes.append(data.begin(), data.end());
  }
  return digest(bytes);
}

}  // namespace

ScenarioSimulator::ScenarioSimulator(const RemedyConfigs& configs, const Path& file)
    : configs_(configs),
      simulator_(configs.campaign()),
      file_(file),
      log_(open_file(file, O_WRONLY | O_CREAT | O_APPEND)) {
  for (const Node& node : simulator_.topology().nodes) {
    exempt_.push_back(
        std::ranges::any_of(configs.campaign().required_site().fabric.exempt,
                            [&](const std::string& name) { return node.is_called(name); }));
  }
  // A line has a key, the hops, whether the flows settled, and the figures. It ends with a digest
  // of all that, so one that a crash has torn is left out.
  const std::string text = read_file(file);
  for (const auto line : words(text, "\n")) {
    const auto fields = words(line);
    if (fields.size() < 4 || digest(line.substr(0, line.rfind(' '))) != fields.back()) continue;
    Record& record = stored_[std::string(fields[0])] = {{{}, fields[2] == "1"},
                                                        to_unsigned(fields[1]).value_or(0)};
    for (const auto figure : std::span(fields).subspan(3, fields.size() - 4)) {
      record.simulation.figures.push_back(to_number(figure).value_or(0));
    }
  }
  if (!text.empty() && !text.ends_with('\n')) write_all(log_.get(), "\n", file_);
}

void ScenarioSimulator::store(const std::string& key, const Record& record) {
  std::string line = fmt::format("{} {} {:d}", key, record.hops, record.simulation.is_settled);
  for (const double figure : record.simulation.figures) line += ' ' + format_number(figure);
  const std::scoped_lock lock(mutex_);
  write_all(log_.get(), fmt::format("{} {}\n", line, digest(line)), file_);
  if (!passed(next_progress_line_)) return;
  next_progress_line_ = after(Seconds(10));
  log::info("{} so far", counted(asked_.size(), "simulation"));
}

const ExpectedState& ScenarioSimulator::state_under(const Remedy& remedy) {
  const std::scoped_lock lock(mutex_);
  if (!states_.contains(remedy)) {
    states_[remedy] = configs_.cc(remedy).expected.value_or(ExpectedState());
  }
  return states_[remedy];
}

ScenarioSimulator::Record ScenarioSimulator::simulate(const Scenario& scenario,
                                                      const ExpectedState& state,
                                                      const Options& options) const {
  const Workload workload{
      .name = key_of(scenario), .groups = scenario.flows, .model = scenario.model};
  const PortState off;
  const Simulator::Conditions conditions{
      .repeat = scenario.repeat,
      .routes = configs_.campaign().required_site().fabric.routes,
      .state_of = [&](PortRef port) -> const PortState& {
        return exempt_[port.node] ? off : state.of(port.port == 0);
      },
      .options = options};
  const SimulatedWorkload result =
      simulator_.run({&workload}, conditions, throw_if_interrupted).at(workload.name);
  if (!result.failure.empty()) {
    if (scenario.origin == Scenario::Origin::traffic_file) {
      throw Error("the workload {} cannot be simulated: {}", scenario.name, result.failure);
    }
    log::debug("{} cannot be simulated: {}", scenario.name, result.failure);
    return {{}, result.hops};
  }
  const Values metrics = find_format("flows").parse(result.report).metrics;
  const auto number = [&](const std::string& name) {
    return find_in(metrics, name).value_or(Value()).number.value_or(0);
  };
  Record record{{{}, number("settled") != 0}, result.hops};
  for (const Measure& measure : scenario.measures) {
    record.simulation.figures.push_back(number(measure.metric));
  }
  return record;
}

Simulation ScenarioSimulator::run(const Remedy& remedy, const Scenario& scenario) {
  Scenario placed = scenario;
  bool has_lanes = false;  // The tables of QoS make no difference to traffic that is all on SL 0.
  for (FlowGroup& group : remedy.moves_storage ? placed.flows : std::span<FlowGroup>()) {
    if (contains(scenario.storage_groups, group.name)) {
      group.shape.service_level = configs_.storage_level(remedy);
    }
    has_lanes = has_lanes || group.shape.service_level != 0;
  }
  const ExpectedState& state = state_under(remedy);
  const std::string key = digest(fmt::format("{} {} {}", key_of(placed), key_of(state), has_lanes));

  std::packaged_task<Simulation()> task([&] {
    auto record = find_in(stored_, key);
    if (!record) {
      store(key, record.emplace(
                     simulate(placed, state, has_lanes ? configs_.qos_options() : Options())));
    }
    hops_ += record->hops;
    return record->simulation;
  });
  std::unique_lock lock(mutex_);
  const auto [entry, is_new] = asked_.try_emplace(key, task.get_future());
  const std::shared_future<Simulation> result = entry->second;
  lock.unlock();
  if (is_new) task();
  return result.get();
}

}  // namespace ibccsweep::tuning
