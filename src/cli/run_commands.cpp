// The commands that run a campaign, and those that prepare for a run or finish its work.

#include <algorithm>

#include "cli/subcommand.hpp"
#include "fabric/restore/journal.hpp"
#include "fabric/restore/restore.hpp"
#include "operate/campaign_run.hpp"
#include "operate/doctor.hpp"
#include "operate/merge.hpp"
#include "report/caveats.hpp"
#include "report/export/exports.hpp"
#include "report/html/page.hpp"
#include "report/table.hpp"
#include "results/analysis/selection.hpp"
#include "support/environment.hpp"
#include "support/log.hpp"
#include "support/terminal.hpp"
#include "sweep/reparse.hpp"
#include "sweep/time_limit.hpp"

namespace ibccsweep {
namespace {

std::optional<WallTime> until(const Invocation& invocation) {
  const auto time = invocation.find("--until");
  if (!time) return std::nullopt;
  const WallTime now = std::chrono::system_clock::now();
  return now + std::chrono::ceil<WallTime::duration>(time_until(*time, now));
}

std::optional<Deadline> window_end(const Invocation& invocation, std::optional<WallTime> time) {
  std::vector<Seconds> limits;
  if (const auto span = invocation.find("--for")) limits.push_back(parse_duration("--for", *span));
  if (time) limits.emplace_back(*time - std::chrono::system_clock::now());
  if (limits.empty()) return std::nullopt;
  log::info("the window closes in {}", format_duration(std::ranges::min(limits)));
  return after(std::ranges::min(limits));
}

int start_or_resume(const Invocation& invocation) {
  if (invocation.has("--top") && !invocation.has("--from")) {
    throw InputError("--top needs --from DIR, because it counts the best points of that other run");
  }
  const auto closing_time = until(invocation);
  const RunOutcome outcome =
      run_campaign({.files = invocation.campaign_files(),
                    .results = invocation.at("--output"),
                    .policy = {.retry_failed = invocation.has("--retry-failed"),
                               .fail_fast = invocation.has("--fail-fast"),
                               .window_end = window_end(invocation, closing_time),
                               .until = closing_time},
                    .extend = invocation.has("--extend"),
                    .confirmed = invocation.has("--yes"),
                    .jobs = static_cast<unsigned>(
                        invocation.integer("--jobs", 1, 4096).value_or(available_cores())),
                    .shard = Shard::parse(invocation.find("--shard").value_or("1/1")),
                    .from = invocation.find("--from"),
                    .top = invocation.integer("--top", 1, Space::kMaxPoints)});
  print(outcome.tally + '\n');
  return outcome.passed ? 0 : 1;
}

int read_again(const Invocation& invocation) {
  CampaignFiles files = invocation.campaign_files();
  files.live_config_optional = true;
  const Campaign campaign = load_campaign(files);
  Index index(invocation.at("DIR"));
  if (index.results().runs.empty()) throw InputError("{} holds no results", invocation.at("DIR"));
  reparse(index, campaign);
  write_report_or_warn(index.results(), index.directory());
  const RunOutcome outcome = outcome_of(index.results());
  print(outcome.tally + '\n');
  note_caveats(index.results());
  return outcome.passed ? 0 : 1;
}

int merge_results(const Invocation& invocation) {
  const Strings names = invocation.all("DIR");
  const Results results = merge({names.begin(), names.end()}, invocation.at("--output"));
  if (results.last_attempts().size() < results.latest().planned_trials) {
    log::warning(
        "some trials are in none of these shards; use `ibccsweep run` on the merged directory to "
        "add them");
  }
  write_report_or_warn(results, invocation.at("--output"));
  print(tally(results) + '\n');
  note_caveats(results);
  return 0;
}

int check_site(const Invocation& invocation) {
  const Campaign campaign = load_campaign_or_site(invocation.campaign_files("SITE"));
  if (const auto file = invocation.find("--probe")) {
    if (std::filesystem::exists(*file)) {
      throw InputError(
          "{} is in the way, and ibccsweep will not overwrite it; give --probe another name",
          *file);
    }
    write_file(*file, probe_fabric(campaign));
  }
  const Findings findings = examine(campaign);
  Table table{{"check", "status", "detail"}};
  for (const auto& [check, verdict, text] : findings) {
    table.rows.push_back(
        {Value::word(check), Value::word(std::string(kVerdicts[verdict])), Value::word(text)});
  }
  print(invocation.has("--json") ? to_json(table) : to_text(table));
  return std::ranges::count(findings, Verdict::failure, &Finding::verdict) == 0 ? 0 : 1;
}

/// Returns the pending restores of the run in `directory`, or of all runs.
std::vector<StateFiles> find_pending(const std::optional<Path>& directory) {
  auto pending = StateFiles::pending(state_directory());
  if (!directory) return pending;
  std::erase_if(pending, [&](const StateFiles& files) {
    const Path results = Journal::load(files.journal()).results;
    const bool other = results / "" != weakly_canonical(absolute(*directory)) / "";
    if (other) {
      log::warning(
          "the run in {} has a restore pending too; run `ibccsweep restore` without a directory to "
          "do every pending restore",
          results.string());
    }
    return other;
  });
  // The journal is local, so it serves even if the results are on a file system that is still down.
  if (pending.empty() && !is_directory(*directory)) {
    throw InputError("there is no directory {}", directory->string());
  }
  return pending;
}

int put_back(const Invocation& invocation) {
  const auto pending = find_pending(invocation.find("DIR"));
  Strings failures;
  for (const StateFiles& files : pending) {
    const FabricLock lock(files, "restore");
    try {
      if (invocation.has("--abandon")) remove(files.journal());
      restore(files);
    } catch (const RestoreError& error) {
      failures.emplace_back(error.what());
    }
  }
  if (!failures.empty()) throw RestoreError(join(failures, "\n"));
  const char* done = invocation.has("--abandon")
                         ? "The restore is abandoned; the fabric stays as it is.\n"
                         : "The fabric is restored.\n";
  print(pending.empty() ? fmt::format("No restore is pending on {}.\n", host_name()) : done);
  return 0;
}

}  // namespace

Subcommands run_commands() {
  return {
      {"run",
       "Run a campaign, or resume the one that DIR holds",
       "run campaign.yaml -o results --until 06:00",
       {campaign_argument(),
        {"-o,--output", "The results directory", "DIR", true},
        site_option(),
        {"-y,--yes", "Do not ask before changing a hardware fabric"},
        {"--extend",
         "Also run the values, repeats and baselines that were added to the campaign since"},
        {"--retry-failed", "Run trials that failed or timed out again"},
        {"--fail-fast", "Stop at the first trial that fails or misses an expectation"},
        {"--from", "Try only the best points of another run, or start an adaptive search from it",
         "DIR"},
        {"--top", "How many of the best points --from takes; default 10", "N"},
        {"-j,--jobs", "Threads for the packet model; default: all cores", "N"},
        {"--shard", "Run only the I-th of N parts of the points; see merge", "I/N"},
        {"--until", "Have the fabric back by this local time, such as 06:00", "TIME"},
        {"--for", "Have the fabric back after this long, such as 4h", "DURATION"}},
       start_or_resume},
      {"reparse",
       "Recompute metrics, scores and expectations from the stored output",
       "reparse results campaign.yaml",
       {results_argument(), campaign_argument(), site_option()},
       read_again},
      {"merge",
       "Join the shards of a campaign in a new results directory",
       "merge shards/* -o results",
       {{.name = "DIR", .help = "The results of each shard", .required = true, .repeatable = true},
        {"-o,--output", "The new results directory", "DIR", true}},
       merge_results},
      {"doctor",
       "Check a site's switches, subnet manager, launcher, hosts and flows; changes no setting",
       "doctor site.yaml",
       {{.name = "SITE",
         .help = "The site file; or a campaign, to check its workloads too",
         .required = true},
        site_option(),
        {"--probe", "Also write what the ports answer, without keys or names, for a bug report",
         "FILE"},
        json_switch()},
       check_site},
      {"restore",
       "Put back the fabric and files that an ended run has left changed",
       "restore results",
       {{"DIR",
         "The run's results directory; without it, every pending restore on this host is done"},
        {"--abandon",
         "Give up the pending restore and leave the fabric as it is, for instance if a port is "
         "gone for good"}},
       put_back},
  };
}

}  // namespace ibccsweep
