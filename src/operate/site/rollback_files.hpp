#pragma once

#include "operate/site/deploy_history.hpp"

// Which files a rollback puts back, given all that may have happened to them since the deploy.
namespace ibccsweep {

/// `edited` with the CC options of `before`, and without whatever else the deploy changed when it
/// turned `before` into `deployed`.
std::string without_deploy(const ConfigFile& edited, const ConfigFile& before,
                           const ConfigFile& deployed);

/// A deploy's journal, made ready to be restored today.
struct RollbackPlan {
  /// Reads the site's files, and changes none. `in_force` has the records of all subnets.
  RollbackPlan(Journal record, const Path& live_config, std::span<const DeployRecord> in_force);

  Journal journal;
  std::string difference;  ///< of the config and its policy, as lines with - and +
  Strings remarks;         ///< what has happened to the files since the deploy

 private:
  void plan_config(const Path& live_config, std::span<const DeployRecord> in_force);
  void plan_deployed_files(std::span<const DeployRecord> in_force);
  void plan_retired_files();
  void describe_policy_change(const ConfigFile& deployed);
};

/// Makes the journal of a deploy that has just become final lead back to what its own subnet had.
///
/// Debian and RHEL have the OpenSMs of all ports read one config, so the files that this deploy
/// found may have held another subnet's deploy. `others` are those deploys, the oldest first, and
/// `own` is this subnet's last one, if it has any. A port of `subnet` that has already been given
/// such a deploy's settings is to go back to those of the config before it.
void leave_out_other_subnets(Journal& journal, const DeployRecord* own,
                             std::span<const DeployRecord> others, const Subnet& subnet);

}  // namespace ibccsweep
