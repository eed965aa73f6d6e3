#pragma once

#include <optional>
#include <string>

#include "formats/provenance.hpp"
#include "support/files.hpp"
#include "support/table.hpp"

namespace ibccsweep {

/// The deploys to one live config, in the state directory: a log for people, which holds no key,
/// and for each deploy that is in force the journal that undoes it.
class DeployHistory {
 public:
  explicit DeployHistory(const Path& live_config);

  /// Nothing if no deploy is in force.
  [[nodiscard]] std::optional<Path> latest_journal() const;

  /// Makes a deploy final, in one rename: its `journal` is no longer a pending restore.
  void commit(const Path& journal) const;

  /// Adds a line to the log. A failure to do so is only a warning, since the deed is done.
  void note(std::string_view action, const std::string& config, const Provenance& provenance,
            const std::string& difference) const;

  [[nodiscard]] Table entries() const;

  /// For the messages of a guardian.
  [[nodiscard]] Path guardian_log() const { return directory_ / "guardian.log"; }

 private:
  [[nodiscard]] Path journal_of(std::size_t number) const;
  [[nodiscard]] std::size_t count_in_force() const;

  Path directory_;
};

}  // namespace ibccsweep
