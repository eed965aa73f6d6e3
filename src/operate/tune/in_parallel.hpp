#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <vector>

#include "support/environment.hpp"

namespace ibccsweep::tuning {

/// Calls `work` with each number below `count`, on all cores, and returns the results in order.
template <typename Result>
std::vector<Result> in_parallel(std::size_t count, const std::function<Result(std::size_t)>& work) {
  std::vector<Result> results(count);
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> threads;
  while (threads.size() < std::min<std::size_t>(count, available_cores())) {
    threads.push_back(std::async(std::launch::async, [&] {
      for (std::size_t number = next++; number < count; number = next++) {
        results[number] = work(number);
      }
    }));
  }
  for (auto& thread : threads) thread.get();
  return results;
}

}  // namespace ibccsweep::tuning
