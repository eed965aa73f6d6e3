#pragma once

#include "campaign/campaign.hpp"
#include "operate/hotspots/watched_fabric.hpp"
#include "workload/launch/slurm.hpp"

namespace ibccsweep {

/// Tells which jobs run, from a list in a file or else from Slurm, if the site has it.
class JobSource {
 public:
  /// Throws InputError if the list is broken.
  JobSource(const Campaign& campaign, std::optional<Path> list);

  /// Whether Slurm has had its rest since the last question.
  [[nodiscard]] bool is_due() const { return !slurm_ || passed(next_question_); }
  /// The jobs that ran at the last call or run now, since any of them may have sent in between.
  std::shared_ptr<const JobMap> since_last_call(const WatchedFabric& fabric);

  [[nodiscard]] bool knows_jobs() const { return list_ || slurm_; }
  [[nodiscard]] Strings notes() const;

 private:
  void refresh();

  const GivenPorts& given_ports_;
  std::optional<Path> list_;
  std::filesystem::file_time_type list_written_;
  JobRegistry processes_;
  std::optional<Slurm> slurm_;
  Deadline next_question_;
  std::string failure_;

  std::set<RunningJob> running_;
  std::set<RunningJob> mapped_jobs_;
  std::size_t mapped_changes_ = 0;
  std::shared_ptr<const JobMap> map_ = std::make_shared<const JobMap>();
  std::set<std::string> unknown_hosts_;
};

}  // namespace ibccsweep
