#pragma once

#include <future>

#include "operate/tune/appraiser.hpp"
#include "operate/tune/remedy_configs.hpp"
#include "workload/simulator.hpp"

namespace ibccsweep::tuning {

/// Runs scenarios in the packet model, each only once. It appends every result to a file, so a
/// tuning that is resumed retraces its steps in no time. Any thread may use it.
class ScenarioSimulator {
 public:
  ScenarioSimulator(const RemedyConfigs& configs, const Path& file);

  Simulation run(const Remedy& remedy, const Scenario& scenario);

  /// The work of all that has been asked for so far, whether it came from the file or not.
  [[nodiscard]] std::uint64_t hops() const { return hops_; }

 private:
  struct Record {
    Simulation simulation;
    std::uint64_t hops = 0;
  };

  const ExpectedState& state_under(const Remedy& remedy);
  [[nodiscard]] Record simulate(const Scenario& scenario, const ExpectedState& state,
                                const Options& options) const;
  void store(const std::string& key, const Record& record);

  const RemedyConfigs& configs_;
  Simulator simulator_;
  std::vector<bool> exempt_;  ///< by node
  Path file_;
  std::map<std::string, Record> stored_;
  Descriptor log_;

  std::mutex mutex_;
  std::map<std::string, std::shared_future<Simulation>> asked_;
  std::map<Remedy, ExpectedState> states_;
  std::atomic<std::uint64_t> hops_ = 0;
  Deadline next_progress_line_ = after(Seconds(10));
};

}  // namespace ibccsweep::tuning
