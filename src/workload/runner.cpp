#include "workload/runner.hpp"

#include <list>

#include "flows/report.hpp"
#include "support/signals.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

constexpr Seconds kPoll = 10ms;

/// A workload that is kept up for as long as another needs it.
class Background {
 public:
  Background(const Workload& workload, const Stage& stage, Strings& notes)
      : activity_(workload, stage, notes), notes_(notes) {
    activity_.start();
  }

  /// Starts a command again that has ended well. Flows have no reason to end.
  void tend() {
    const Workload& workload = activity_.workload();
    const bool starting = workload.has_flows() && !up_;
    if (!activity_.wait(Clock::now(), starting ? workload.timeout : std::chrono::years(1))) return;
    if (workload.has_flows()) {
      throw WorkloadFailure(fmt::format("{} ended before {} did", workload.name, host_workload()));
    }
    ++restarts_;
    activity_.start();
  }

  /// Flows say when they are. A command is given its warm-up.
  bool is_up() {
    const Workload& workload = activity_.workload();
    up_ =
        up_ || (workload.has_flows() ? activity_.output().find(kMeasuringLine) != std::string::npos
                                     : Clock::now() - first_start_ >= workload.warmup.value_or(1s));
    return up_;
  }

  void finish() {
    tend();
    const Workload& workload = activity_.workload();
    if (workload.has_flows()) return activity_.dismiss();
    if (restarts_ == 0) return;
    // A parser would rightly refuse the run that we cut off.
    if (workload.parser != nullptr) activity_.abandon_last_start();
    notes_.push_back(fmt::format("{} ended before {} did, and was started again {}", workload.name,
                                 host_workload(), counted(restarts_, "time")));
  }

 private:
  [[nodiscard]] std::string host_workload() const {
    return activity_.workload().alongside.value_or("");
  }

  Activity activity_;
  Strings& notes_;
  Clock::time_point first_start_ = Clock::now();
  std::size_t restarts_ = 0;
  bool up_ = false;
};

/// Clean-ups are owed like a stack, so the last to start must be the first to end.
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

void run_workload(const Workload& workload, const Stage& stage, Strings& notes) {
  Backgrounds backgrounds;
  for (const Workload& other : stage.campaign.workloads) {
    if (other.alongside == workload.name) backgrounds.emplace_back(other, stage, notes);
  }
  while (!std::ranges::all_of(backgrounds, &Background::is_up)) {
    pause_for(kPoll);
    backgrounds.tend();
  }

  Activity foreground(workload, stage, notes);
  foreground.start();
  while (!foreground.wait(backgrounds.empty() ? Deadline::max() : after(kPoll), workload.timeout)) {
    backgrounds.tend();
  }
  std::ranges::for_each(backgrounds, &Background::finish);
}

}  // namespace ibccsweep
