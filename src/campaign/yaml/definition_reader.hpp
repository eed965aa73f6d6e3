#pragma once

#include <optional>

#include "campaign/campaign.hpp"
#include "campaign/yaml/yaml.hpp"

namespace ibccsweep {

/// Fills `campaign.definition` and `campaign.places`.
///
/// Most of it is the files' own keys, flattened. A key that a later release adds is thus covered
/// from the start, and its default does not make an older run look changed.
void define(const Yaml& root, const std::optional<Yaml>& site, Campaign& campaign);

}  // namespace ibccsweep
