#include "sweep/testbed/simulation_pool.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

#include "support/signals.hpp"

namespace ibccsweep {

SimulationPool::SimulationPool(unsigned threads)
    : threads_(threads > 1 ? std::make_unique<boost::asio::thread_pool>(threads) : nullptr) {}

SimulationPool::~SimulationPool() { called_off_ = true; }

std::future<SimulatedFlows> SimulationPool::submit(
    std::function<SimulatedFlows(const Poll&)> simulation) {
  if (!threads_) {
    return std::async(std::launch::deferred, std::move(simulation), Poll(throw_if_interrupted));
  }

  const Poll poll = [this] {
    if (called_off_) throw Error("the simulation was called off");
  };
  std::packaged_task<SimulatedFlows()> task(
      [run = std::move(simulation), poll] { return run(poll); });
  auto result = task.get_future();
  boost::asio::post(*threads_, [run = std::move(task)]() mutable { run(); });
  return result;
}

SimulatedFlows SimulationPool::await(std::future<SimulatedFlows> result) {
  while (result.wait_for(std::chrono::milliseconds(20)) == std::future_status::timeout) {
    throw_if_interrupted();
  }
  return result.get();
}

}  // namespace ibccsweep
