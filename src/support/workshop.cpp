#include "support/workshop.hpp"

#include <sched.h>

#include <csignal>

#include "support/error.hpp"

namespace ibccsweep {

unsigned available_cores() {
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(std::thread::hardware_concurrency(), 1U);
}

Workshop::Workshop(unsigned threads) {
  while (threads_.size() < threads) {
    threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
  }
}

Workshop::~Workshop() {
  for (std::jthread& thread : threads_) thread.request_stop();
}

void Workshop::add(std::function<void(const Poll&)> task) {
  const std::lock_guard lock(mutex_);
  tasks_.push_back(std::move(task));
  wake_.notify_one();
}

void Workshop::work(const std::stop_token& stop) {
  const Poll poll = [&] {
    if (stop.stop_requested()) throw Interrupted(SIGTERM);
  };
  std::unique_lock lock(mutex_);
  while (wake_.wait(lock, stop, [&] { return !tasks_.empty(); }) && !stop.stop_requested()) {
    const auto task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task(poll);
    lock.lock();
  }
}

}  // namespace ibccsweep
