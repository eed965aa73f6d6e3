#include "run/hooks.hpp"

#include "process/job.hpp"
#include "support/log.hpp"
#include "workload/tasks.hpp"

namespace ibccsweep {

Lookup placeholders(const Campaign& campaign, const Path& results, const Trial* trial) {
  return [&campaign, &results, trial](const std::string& name) -> std::optional<Value> {
    if (name == "campaign_dir") return Value::word(campaign.directory());
    if (trial == nullptr) return find_in(campaign.fixed, name);
    if (name == "trial_dir") return Value::word(results / trial->directory());
    if (name == "config") return Value::word(results / trial->directory() / kTrialConfig);
    return trial->find(name, campaign.fixed);
  };
}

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
    environment.insert(
        {{"IBCCSWEEP_STATUS", text("status")}, {"IBCCSWEEP_REASON", trial->complaint()}});
  }

  // What these leave behind, such as a monitor, ends with the run. Mail on its way must not.
  if (hook != Hook::on_failure && hook != Hook::on_finish) environment[ledger_.variable()] = "hook";

  std::string failure;
  pid_t session = 0;
  try {
    const Command command{render(arguments->second, lookup), std::move(environment),
                          campaign_.directory()};
    const Captured result =
        capture(command, kTimeout, {.started = [&](pid_t id) { ledger_.enter(session = id); }});
    if (!result.ok()) failure = result.complaint();
  } catch (const Error& error) {
    failure = fmt::format("failed: {}", error.what());
  }
  ledger_.strike(session);
  if (failure.empty()) return std::nullopt;
  return fmt::format("the {} hook {}", kHooks[hook], campaign_.base.redactor()(failure));
}

void Hooks::notify(Hook hook, const Trial* trial, EnvironmentChanges environment) const {
  if (const auto failure = run(hook, trial, std::move(environment))) log::warning("{}", *failure);
}

}  // namespace ibccsweep
