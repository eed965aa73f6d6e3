#pragma once

#include "campaign/campaign.hpp"

// Writes the campaigns and sites that ibccsweep makes itself, in the form that the loader reads.

namespace ibccsweep {

/// What a campaign's file says, and the Campaign does not hold.
struct CampaignNotes {
  Strings heading;                              ///< the lines of the comment at the top
  Path site;                                    ///< as the file is to name it
  std::map<std::string, std::string> comments;  ///< by workload
  std::map<std::string, TableShape> tables;
};

/// Writes the settings, the axes, the workloads' commands or flows, the schedule and the objective.
/// The campaign must have a site, since a workload's model is written as a change of the site's.
std::string to_yaml(const Campaign& campaign, const CampaignNotes& notes);

/// The files that a site of `kind: model` names.
struct ModelFiles {
  Path topology;
  std::optional<Path> routes;  ///< Without them, the model routes as minhop would.
  std::optional<Path> base_policy;
};

/// Writes a site of `kind: model`, with its model, exempt nodes, base file, storage and ports.
std::string to_yaml(const Site& site, const ModelFiles& files);

}  // namespace ibccsweep
