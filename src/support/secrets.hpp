#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/pattern.hpp"

// The management keys of opensm.conf, which give control of the fabric to whoever reads them.
namespace ibccsweep {

inline constexpr std::string_view kRedacted = "<redacted>";

/// `m_key`, `sm_key`, `sa_key`, `cc_key`, a vendor's other `*_key`, and `key_mgr_seed`;
/// but not a Q_Key or P_Key. The letter case does not matter: OpenSM ignores `M_KEY`, but its value
/// is probably a real key.
bool is_secret_option(std::string_view name);

/// Whether a line names such an option, and so must not be quoted.
bool mentions_secret(std::string_view line);

/// Removes keys from text that we store or show but did not write.
class Redactor {
 public:
  /// From now on, also removes this value wherever it stands.
  void learn(std::string_view key);

  /// Always removes a number that follows the name of a secret option.
  [[nodiscard]] std::string operator()(std::string_view text) const;

 private:
  std::vector<Pattern> known_;
};

}  // namespace ibccsweep
