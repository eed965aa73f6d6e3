#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "results/index/trial.hpp"

namespace ibccsweep {

/// Provenance by name: versions, host, topology hash and the like.
using Facts = std::map<std::string, std::string>;

inline constexpr std::string_view kStandInNotice =
    "This was a rehearsal with a stand-in for NVIDIA's OpenSM, which read the policy and set the "
    "emulated ports. NVIDIA's own software and devices may act otherwise.";

/// Returns the time, the host, the user and the versions of the software.
Facts facts_of_this_moment();

/// Where a workload runs.
struct Occupation {
  std::string workload;
  Strings hosts;
  std::string alongside;  ///< Background load names the workload that it runs beside.
};

/// One `ibccsweep run` or `reparse` on a results directory, and the campaign as it then stood.
struct Run {
  std::string name;
  Facts facts;
  std::string campaign_text;  ///< Keys are redacted in this text and in the site's.
  std::string site_text;

  Definition definition;
  Space space;
  Values fixed;
  Strings metrics;  ///< The campaign promises these metrics, in this order.
  std::map<std::string, std::string> aliases;
  std::uint64_t planned_trials = 0;
  std::uint64_t unsharded_trials = 0;
  Direction direction = Direction::maximize;  ///< This says which way the score is better.
  std::vector<Occupation> occupations;
  Definition base_cc;          ///< These are the base file's CC options, which `definition` omits.
  unsigned model_version = 0;  ///< that of the packet model, or 0 if no flows were simulated

  [[nodiscard]] bool is_simulated() const { return model_version > 0; }

  /// The key of `definition` that holds the score's expression.
  [[nodiscard]] std::string objective_key() const {
    return direction == Direction::maximize ? "objective.maximize" : "objective.minimize";
  }

  /// Returns every parameter, given the value of each axis.
  [[nodiscard]] Values parameters(Values axes) const {
    axes.insert(fixed.begin(), fixed.end());
    return axes;
  }

  [[nodiscard]] bool is_imported() const { return facts.contains("imported_from"); }
};

/// Where a trial stands among the attempts at its slot.
struct Attempt {
  bool is_last = false;
  bool is_first_to_run = false;  ///< No earlier attempt ran, in the sense of Trial::ran.
};

/// All that a results directory records.
struct Results {
  std::vector<Run> runs;
  std::vector<Trial> trials;

  /// The campaign as it stands now. There must be a run.
  [[nodiscard]] const Run& latest() const { return runs.back(); }
  /// Whether the flows of any run came from the packet model.
  [[nodiscard]] bool is_simulated() const;
  /// Whether the emulator set its ports in place of NVIDIA's OpenSM.
  [[nodiscard]] bool had_stand_in() const;
  /// Whether an ok trial had a fabric, and its settings were not checked there.
  [[nodiscard]] bool lacks_verification() const;
  /// Whether there are `ok` trials, and all are verified.
  [[nodiscard]] bool is_verified() const;
  /// Returns the metrics that the campaign promises, and then any others that a trial has.
  [[nodiscard]] Strings metric_names() const;
  /// Returns one entry for each of `trials`, in the same order.
  [[nodiscard]] std::vector<Attempt> attempts() const;
  /// Returns the last attempt at each slot, in the order in which they ran.
  [[nodiscard]] std::vector<const Trial*> current_trials() const;
  /// Returns the last attempt at each slot, by Slot::key.
  [[nodiscard]] std::map<std::string, const Trial*> last_attempts() const;
  /// Returns the attempts that a later one has replaced.
  [[nodiscard]] std::set<const Trial*> earlier_attempts() const;
};

}  // namespace ibccsweep
