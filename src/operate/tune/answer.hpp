#pragma once

#include "operate/tune/site_tuning.hpp"

namespace ibccsweep::tuning {

/// Puts the evidence into words and figures. `chosen` is one of its options, whose config is in
/// `config`; or null, to keep today's settings. `describe` names each remedy.
void give_answer(const Evidence& evidence, const Appraisal* chosen, const Path& config,
                 double tolerance,
                 const std::function<Recommendation::Option(const Remedy&)>& describe,
                 Recommendation& answer);

}  // namespace ibccsweep::tuning
