#pragma once

#include "operate/tune/findings.hpp"

// From the findings of the last stage to the words and figures of the recommendation.
namespace ibccsweep::tuning {

/// Recommends `winner`, whose config is in `config`, as firmly as `answer.advice` says.
void advise_change(const StageFindings& findings, const Standing& winner, const Path& config,
                   Recommendation& answer);

/// Adds a note on how long the widest hotspot must last before its victim gains.
void say_how_soon(const StageFindings& check, const Candidate& winner, Recommendation& answer);

/// Says what the most promising of the candidates would have cost.
void advise_keep(const StageFindings& findings, Recommendation& answer);

/// Adds a note if trials of candidates have failed. Throws Error if no candidate has a result.
void report_failed_trials(const StageFindings& measured, Recommendation& answer);

/// Adds to the verdict if `chosen`, the winner or what the fabric holds now, loses more than
/// the tolerance against CC off.
void compare_with_cc_off(const StageFindings& check, const Standing& chosen,
                         Recommendation& answer);

/// Adds a note if a service level would cure the victim better than the recommendation does.
void compare_with_own_level(const StageFindings& check, const Standing& chosen,
                            Recommendation& answer);

/// Adds a note on how well the model foretold the order of the candidates on the site.
void compare_with_model(const StageFindings& check, const StageFindings& measured,
                        Recommendation& answer);

}  // namespace ibccsweep::tuning
