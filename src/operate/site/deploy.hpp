#pragma once

#include <string>

#include "operate/site/deploy_history.hpp"

// Both ask first unless `confirmed`, and return what they have done, in words.
namespace ibccsweep {

struct DeployRequest {
  Path config;
  Path site_file;
  bool confirmed = false;
  bool allows_unmeasured = false;
};

/// Installs a config for good. If any port does not take it, or we are stopped or killed, the files
/// and the ports go back.
std::string deploy(const DeployRequest& request);

/// Undoes the latest deploy that is in force. Once begun it is a restore, which a guardian finishes
/// if we are killed.
std::string rollback(const Path& site_file, bool confirmed);

Table history_of(const Path& site_file);

}  // namespace ibccsweep
