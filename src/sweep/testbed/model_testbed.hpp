#pragma once

#include <boost/asio/thread_pool.hpp>

#include <atomic>
#include <future>
#include <map>

#include "sweep/testbed/router.hpp"
#include "sweep/testbed/testbed.hpp"

namespace ibccsweep {

/// A `model` fabric that has flows to simulate. Trials are recorded one by one, in order, while the
/// next ones are already being simulated.
class ModelTestbed : public Testbed {
 public:
  /// With one job, a simulation runs on the caller's thread, once its trial asks for it.
  ModelTestbed(const Campaign& campaign, unsigned jobs);
  /// Calls off the simulations that have not finished.
  ~ModelTestbed() override;

  /// Routes the first point.
  void prepare(const Launcher& launcher, JobRegistry& jobs) override;

  [[nodiscard]] FabricMap map() const override;
  [[nodiscard]] std::size_t lookahead() const override { return lookahead_; }
  void expect(const Slot& slot) override;
  void apply(const Setup& setup, Trial& trial) override;
  [[nodiscard]] SimulatedFlows simulate(const Slot& slot, const std::string& foreground) override;

  /// Calls off the simulations that the trial has not asked for.
  void confirm(Trial& trial) override;

 private:
  struct Simulations {
    std::map<std::string, std::future<SimulatedFlows>> by_foreground;
    std::shared_ptr<std::atomic<bool>> called_off = std::make_shared<std::atomic<bool>>();
  };

  /// Routes the fabric once for each set of options and files. If OpenSM fails, the result has no
  /// routes, and its note gives the reason.
  const Routing& routing_for(const Setup& setup);

  Simulator simulator_;
  std::vector<bool> exempt_;  ///< by node
  std::map<std::string, Routing> routings_;
  std::shared_ptr<const Routes> first_routes_;
  std::size_t lookahead_;
  std::map<std::string, Simulations> under_way_;  ///< by Slot::key
  /// The pool is the last member, so that its threads end before what they use is destroyed.
  std::optional<boost::asio::thread_pool> pool_;
};

}  // namespace ibccsweep
