#include <list>

#include "support/signals.hpp"
#include "workload/running_workload.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

constexpr Seconds kPoll = 10ms;

/// A workload that is kept up for as long as another needs it.
class Background {
 public:
  Background(const Workload& workload, const WorkloadContext& context, Strings& notes)
      : running_(workload, context, notes), notes_(notes) {
    running_.start();
  }

  /// Restarts a command that has ended successfully. Flows must not end by themselves, so that
  /// fails.
  void tend() {
    if (running_.is_simulated()) return;
    const Workload& workload = running_.workload();
    if (!running_.wait(Clock::now(), warm_at_ ? std::chrono::years(1) : workload.timeout)) return;
    if (workload.has_flows()) {
      throw WorkloadFailure(fmt::format("{} ended before {} did", workload.name, host_workload()));
    }
    ++restarts_;
    running_.start();
  }

  /// Flows say when they are warm. A command is given its warm-up.
  bool is_up() {
    const Workload& workload = running_.workload();
    if (!warm_at_ && (running_.is_simulated() || running_.has_come_up())) {
      warm_at_ = after(workload.has_flows() ? 0s : workload.warmup.value_or(1s));
    }
    return warm_at_ && passed(*warm_at_);
  }

  void finish() {
    tend();
    const Workload& workload = running_.workload();
    if (workload.has_flows()) {
      running_.request_report();
    } else if (workload.parser != nullptr) {
      // A parser would refuse the run that we cut off or, worse, take it for a short one.
      running_.abandon_last_start();
    }
    running_.finish();
    if (restarts_ == 0) return;
    notes_.push_back(fmt::format("{} ended before {} did, and was started again {}", workload.name,
                                 host_workload(), counted(restarts_, "time")));
  }

 private:
  [[nodiscard]] std::string host_workload() const {
    return running_.workload().alongside.value_or("");
  }

  RunningWorkload running_;
  Strings& notes_;
  std::optional<Deadline> warm_at_;
  std::size_t restarts_ = 0;
};

/// Pending clean-ups are recorded as a stack, so the last workload to start must end first.
struct Backgrounds : std::list<Background> {
  Backgrounds() = default;
  Backgrounds(const Backgrounds&) = delete;
  Backgrounds& operator=(const Backgrounds&) = delete;
  ~Backgrounds() {
    while (!empty()) pop_back();
  }

  void tend() { std::ranges::for_each(*this, &Background::tend); }
};

}  // namespace

Seconds run_workload(const Workload& workload, const WorkloadContext& context, Strings& notes) {
  Backgrounds backgrounds;
  for (const Workload& other : context.campaign.workloads) {
    if (other.alongside == workload.name) backgrounds.emplace_back(other, context, notes);
  }
  while (!std::ranges::all_of(backgrounds, &Background::is_up)) {
    pause_for(kPoll);
    backgrounds.tend();
  }

  RunningWorkload foreground(workload, context, notes);
  foreground.start();
  while (!foreground.wait(backgrounds.empty() ? Deadline::max() : after(kPoll), workload.timeout)) {
    backgrounds.tend();
  }
  const Seconds length = foreground.age();
  std::ranges::for_each(backgrounds, &Background::finish);
  foreground.finish();
  return length;
}

}  // namespace ibccsweep
