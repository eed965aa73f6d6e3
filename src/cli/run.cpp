#include <algorithm>

#include "cli/subcommand.hpp"
#include "operate/campaign_run.hpp"
#include "support/environment.hpp"
#include "support/log.hpp"
#include "support/terminal.hpp"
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

int run(const Invocation& invocation) {
  if (invocation.has("--top") && !invocation.has("--from")) {
    throw InputError("--top needs --from DIR");
  }
  const auto count = [&](const std::string& flag, std::uint64_t most, std::uint64_t otherwise) {
    return invocation.has(flag) ? parse_integer(flag, invocation.at(flag), 1, most) : otherwise;
  };
  const auto closing_time = until(invocation);
  const RunOutcome outcome = run_campaign(
      {.files = invocation.campaign_files(),
       .results = invocation.at("--output"),
       .policy = {.retry_failed = invocation.has("--retry-failed"),
                  .fail_fast = invocation.has("--fail-fast"),
                  .window_end = window_end(invocation, closing_time),
                  .until = closing_time},
       .extend = invocation.has("--extend"),
       .confirmed = invocation.has("--yes"),
       .jobs = static_cast<unsigned>(count("--jobs", 4096, available_cores())),
       .shard = Shard::parse(invocation.find("--shard").value_or("1/1")),
       .from = invocation.find("--from"),
       .top = invocation.has("--top") ? std::optional(count("--top", Space::kMaxPoints, 0))
                                      : std::nullopt});
  print(outcome.tally + '\n');
  return outcome.passed ? 0 : 1;
}

}  // namespace

Subcommand run_command() {
  return {"run",
          "Run a campaign, or resume the one that DIR holds",
          "run campaign.yaml -o results --until 06:00",
          {campaign_argument(),
           {"-o,--output", "The results directory", "DIR", true},
           site_option(),
           {"-y,--yes", "Do not ask before changing a hardware fabric"},
           {"--extend", "Take values, repeats and baselines that were added to the campaign"},
           {"--retry-failed", "Run trials that failed or timed out again"},
           {"--fail-fast", "Stop at the first trial that fails or misses an expectation"},
           {"--from",
            "Try only the best points of another run, or start an adaptive search from it", "DIR"},
           {"--top", "How many of those; default 10", "N"},
           {"-j,--jobs", "Threads for the packet model; default: all cores", "N"},
           {"--shard", "Run only the I-th of N parts of the points; see merge", "I/N"},
           {"--until", "Have the fabric back by this local time, such as 06:00", "TIME"},
           {"--for", "Have the fabric back after this long, such as 4h", "DURATION"}},
          run};
}

}  // namespace ibccsweep
