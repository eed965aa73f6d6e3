#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "campaign/campaign.hpp"
#include "campaign/yaml/yaml.hpp"

namespace ibccsweep {

/// Reads the values of one parameter under `settings` or `sweep`.
class ParameterReader {
 public:
  static constexpr std::uint64_t kMaxAxisValues = 1'000'000;

  /// Throws InputError if the key of `entry` names no parameter that the campaign's OpenSM has.
  /// New tables go into the campaign.
  ParameterReader(const Yaml& entry, Campaign& campaign);

  /// The one name that the parameter has everywhere.
  [[nodiscard]] const std::string& name() const { return name_; }

  [[nodiscard]] Value value(const Yaml& yaml) const;
  /// A value, a range, or a list of both.
  [[nodiscard]] std::vector<Value> axis(const Yaml& yaml) const;

 private:
  [[nodiscard]] Value parse(std::string_view text) const;
  void append_range(const Yaml& yaml, std::vector<Value>& values) const;

  std::string name_;
  const Parameter* parameter_ = nullptr;  ///< none for `opensm_` and `var_`
  Campaign& campaign_;
};

}  // namespace ibccsweep
