#pragma once

#include <optional>
#include <vector>

#include "support/process/channel.hpp"
#include "traffic/team.hpp"
#include "workload/flows/options.hpp"

namespace ibccsweep {

/// A team over TCP. The leader listens only until all ranks have joined, and admits a connection
/// only if it presents the token. Any other connection is dropped, and delays nobody even if it
/// stays silent.
class TcpTeam : public Team {
 public:
  /// Returns once this rank has joined, or for the leader, once all have.
  explicit TcpTeam(const TrafficOptions& options);

  /// Takes the rank from `--rank`, or from the launcher's environment. Throws InputError.
  static std::size_t own_rank(const TrafficOptions& options);

  void send(std::size_t to, std::string_view message) override;
  std::string receive(std::size_t from) override;
  bool leader_has_spoken() override;

 private:
  void admit_all(const TrafficOptions& options, Deadline deadline);
  void join_leader(const TrafficOptions& options, Deadline deadline);
  [[nodiscard]] const Channel& channel(std::size_t peer) const;

  Strings hosts_;
  std::string credentials_;
  std::vector<std::optional<Channel>> channels_;  ///< by rank
};

}  // namespace ibccsweep
