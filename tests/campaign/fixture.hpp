#pragma once

#include <optional>
#include <string>

#include "campaign/yaml/loader.hpp"
#include "tests/helpers.hpp"

namespace ibccsweep {

/// Loads `text` as c.yaml, beside a copy of two-switch.topo.
inline Campaign campaign_from(const std::string& text,
                              const std::optional<std::string>& base = std::nullopt) {
  const Scratch scratch;
  copy(project_file("configs/two-switch.topo"), scratch.path());
  CampaignFiles files{scratch.write("c.yaml", text)};
  if (base) files.base = scratch.write("base.conf", *base);
  return load_campaign(files);
}

}  // namespace ibccsweep
