#pragma once

#include <atomic>
#include <future>

#include "workload/simulator.hpp"

namespace boost::asio {
class thread_pool;  // NOLINT(readability-identifier-naming): Boost's name
}  // namespace boost::asio

namespace ibccsweep {

/// Runs simulations on several threads. Its destructor calls off those that have not finished.
class SimulationPool {
 public:
  /// A simulation calls this now and then. It throws if the simulation is to stop.
  using Poll = std::function<void()>;

  /// With one thread, a simulation runs within `await`.
  explicit SimulationPool(unsigned threads);
  SimulationPool(const SimulationPool&) = delete;
  SimulationPool& operator=(const SimulationPool&) = delete;
  ~SimulationPool();

  std::future<SimulatedFlows> submit(std::function<SimulatedFlows(const Poll&)> simulation);

  /// Throws StopRequest, and whatever the simulation threw.
  static SimulatedFlows await(std::future<SimulatedFlows> result);

 private:
  std::atomic<bool> called_off_ = false;
  std::unique_ptr<boost::asio::thread_pool> threads_;
};

}  // namespace ibccsweep
