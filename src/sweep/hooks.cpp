#include "sweep/hooks.hpp"

#include "support/log.hpp"
#include "support/process/job.hpp"
#include "workload/tasks.hpp"

namespace ibccsweep {

std::optional<std::string> Hooks::run(Hook hook, const Trial* trial,
                                      EnvironmentChanges environment) const {
  constexpr std::chrono::minutes kTimeout{10};
  const auto arguments = campaign_.hooks.find(hook);
  if (arguments == campaign_.hooks.end()) return std::nullopt;

  const Lookup lookup = placeholders(campaign_, results_, trial);
  const auto text = [&](const std::string& name) { return lookup(name).value_or(Value()).text; };
  environment.insert({{"IBCCSWEEP_CAMPAIGN", campaign_.name},
                      {"IBCCSWEEP_RESULTS", results_},
                      {"IBCCSWEEP_TRIAL", text("trial")},
                      {"IBCCSWEEP_TRIAL_DIR", text("trial_dir")},
                      {"IBCCSWEEP_POINT", text("point")},
                      {"IBCCSWEEP_BASELINE", text("baseline")}});
  if (trial != nullptr && hook != Hook::before_trial) {
    environment.insert({{"IBCCSWEEP_STATUS", text("status")},
                        {"IBCCSWEEP_REASON", trial->complaint()},
                        {"IBCCSWEEP_SCORE", text("score")}});
  }

  // The processes that a hook leaves behind, such as a monitor, are ended with the run. Those of
  // on_failure and on_finish are spared, because they may still be sending mail.
  if (hook != Hook::on_failure && hook != Hook::on_finish) environment[jobs_.variable()] = "hook";

  std::string failure;
  pid_t session = 0;
  try {
    const Command command{render(arguments->second, lookup), std::move(environment),
                          campaign_.directory()};
    const Captured result =
        capture(command, kTimeout, {.started = [&](pid_t id) { jobs_.enter(session = id); }});
    if (!result.ok()) failure = result.complaint();
  } catch (const Error& error) {
    failure = fmt::format("failed: {}", error.what());
  }
  jobs_.remove(session);
  if (failure.empty()) return std::nullopt;
  return fmt::format("the {} hook {}", kHooks[hook], campaign_.sweep.base.redactor()(failure));
}

void Hooks::notify(Hook hook, const Trial* trial, EnvironmentChanges environment) const {
  if (const auto failure = run(hook, trial, std::move(environment))) log::warning("{}", *failure);
}

}  // namespace ibccsweep
