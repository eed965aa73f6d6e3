#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

#include "support/signals.hpp"

namespace ibccsweep {

/// The processors that we may run on.
unsigned available_cores();

/// Threads that take tasks in the order given. With no threads, a task runs when it is awaited.
class Workshop {
 public:
  /// Long tasks call this now and then. It throws Interrupted once they are no longer wanted.
  using Poll = std::function<void()>;

  explicit Workshop(unsigned threads);
  Workshop(const Workshop&) = delete;
  Workshop& operator=(const Workshop&) = delete;
  ~Workshop();

  template <typename Result>
  std::future<Result> submit(std::function<Result(const Poll&)> work) {
    if (threads_.empty()) return std::async(std::launch::deferred, work, throw_if_interrupted);
    auto task = std::make_shared<std::packaged_task<Result(const Poll&)>>(std::move(work));
    add([task](const Poll& poll) { (*task)(poll); });
    return task->get_future();
  }

  /// Throws what the task threw, or Interrupted.
  template <typename Result>
  static Result await(std::future<Result> future) {
    while (future.wait_for(std::chrono::milliseconds(50)) == std::future_status::timeout) {
      throw_if_interrupted();
    }
    return future.get();
  }

 private:
  void add(std::function<void(const Poll&)> task);
  void work(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::deque<std::function<void(const Poll&)>> tasks_;
  std::vector<std::jthread> threads_;
};

}  // namespace ibccsweep
