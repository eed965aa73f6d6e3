#include "run/hooks.hpp"

#include "process/job.hpp"
#include "report/best_view.hpp"
#include "report/metrics.hpp"
#include "report/page.hpp"
#include "report/rows.hpp"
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

EnvironmentChanges facts_for_hooks(const Results& results, const Path& directory) {
  const auto failed = std::ranges::count_if(
      results.last_attempts(), [](const auto& attempt) { return attempt.second->has_failed(); });
  std::string verdict;
  try {
    verdict = BestView(results, 1).verdict;
  } catch (const Error& error) {
    log::debug("no verdict: {}", error.what());
  }
  return {{"IBCCSWEEP_REPORT", directory / kReportFile},
          {"IBCCSWEEP_SUMMARY", tally(results)},
          {"IBCCSWEEP_FAILED", std::to_string(failed)},
          {"IBCCSWEEP_NUMBERS", source_of(results)},
          {"IBCCSWEEP_VERDICT", verdict}};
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
    environment.insert({{"IBCCSWEEP_STATUS", text("status")},
                        {"IBCCSWEEP_REASON", trial->complaint()},
                        {"IBCCSWEEP_SCORE", text("score")}});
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
