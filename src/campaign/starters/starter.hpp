#pragma once

#include <map>
#include <string>

#include "support/files.hpp"
#include "support/text.hpp"

namespace ibccsweep {

/// One of the campaigns in experiments/, as files for a directory of one's own: `campaign.yaml`,
/// `site.yaml`, and whatever those name.
class Starter {
 public:
  static constexpr const char* kDefault = "quickstart";
  static constexpr const char* kCampaign = "campaign.yaml";

  static Strings names();

  /// Throws InputError if there is no such campaign.
  explicit Starter(const std::string& name);

  /// Takes the given texts by file name. One of them must be `campaign.yaml`.
  explicit Starter(std::map<std::string, std::string> files) : files_(std::move(files)) {}

  /// Returns the files' names. Throws InputError, with nothing written, if another file is in the
  /// way.
  Strings write(const Path& directory) const;  // NOLINT(*-use-nodiscard)

  /// The commands that the campaign's first comment suggests, a line each.
  [[nodiscard]] std::string next_steps() const;

 private:
  void add(const std::string& name, std::string_view text);

  std::map<std::string, std::string> renamed_;
  std::map<std::string, std::string> files_;
};

}  // namespace ibccsweep
