#pragma once

#include "campaign/yaml/loader.hpp"
#include "sweep/trial_loop.hpp"

namespace ibccsweep {

struct RunRequest {
  CampaignFiles files;
  Path results;
  SweepPolicy policy;
  bool extend = false;
  bool confirmed = false;
  /// If set, this gets the announcement of what the run will change, in place of the user.
  std::function<void(const std::string&)> ask;
  unsigned jobs = 1;
  Shard shard;
  std::vector<std::uint64_t> baselines_only;  ///< as in Share
  /// The results of another run. With `top`, that many of its best points are run again. Without
  /// it, an adaptive search starts from what that run found.
  std::optional<Path> from;
  std::optional<std::size_t> top;
  /// Makes the campaign. It is called again once the fabric is claimed, since until then the site's
  /// config may have been that of a killed run.
  std::function<Campaign(const CampaignFiles&)> make = load_campaign;
  /// If set, this gets the campaign that is about to run, before anything is written. It may throw
  /// to refuse it.
  std::function<void(const Campaign&)> record;
};

struct RunOutcome {
  std::string tally;
  bool passed = false;      ///< no slot's last trial has failed or missed an expectation
  bool is_finished = true;  ///< false if the window closed first
};

/// Shows what is about to change, and asks unless it is `confirmed`. Throws InputError for a no.
void ask_permission(const std::string& announcement, bool confirmed);

/// Throws InputError if the directory cannot be written, or a config could not name `files` in it.
void require_room_for_results(const Path& directory, const SideFiles& files);

/// What is left of the window would not even do for a restore, so the run has not begun.
class WindowTooShort : public InputError {
 public:
  using InputError::InputError;
};

/// Runs or resumes a campaign, and leaves the fabric as it found it however that ends.
RunOutcome run_campaign(const RunRequest& request);

RunOutcome outcome_of(const Results& results);

}  // namespace ibccsweep
