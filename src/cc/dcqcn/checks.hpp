#pragma once

#include "cc/mechanism.hpp"

namespace ibccsweep::dcqcn {

/// The rules between parameters, such as that `mark_min` is below `mark_max`.
CampaignRules::PointCheck rules_between_parameters(const SweepPlan& plan);

/// Settings that are valid, but probably not meant.
Strings find_doubtful_settings(const SweepPlan& plan);

/// Throws InputError if the campaign sets a parameter of adapters that may not run DCQCN at all.
void refuse_settings_of_ppcc_adapters(const SweepPlan& plan);

}  // namespace ibccsweep::dcqcn
