#pragma once

#include <map>

#include "cc/space.hpp"
#include "cc/table.hpp"
#include "formats/config_file.hpp"
#include "formats/side_file.hpp"
#include "support/choices.hpp"
#include "support/files.hpp"

namespace ibccsweep {

/// The parameter `opensm_NAME` sets the option NAME of opensm.conf.
inline constexpr std::string_view kOptionPrefix = "opensm_";
/// The parameter `var_NAME` is the user's own variable.
inline constexpr std::string_view kVariablePrefix = "var_";

/// Where a fixed parameter got its value.
enum class Origin : std::uint8_t { campaign, base_file, base_policy, fallback };
inline constexpr Choices<Origin, 4> kOrigins{{"campaign", "base file", "base policy", "default"}};

/// What a mechanism needs, beside the parameters' values, in order to write a point's config.
struct Basis {
  TableSet tables;
  std::string policy;  ///< the text of the site's own CC policy; empty if it has none
};

/// What a campaign varies and what it holds fixed, and the files that each point's config is made
/// from. It is all that a mechanism sees of a campaign.
struct SweepPlan {
  const Dialect* dialect = &kUpstreamOpenSm;  ///< Never null.
  ConfigFile base;
  std::optional<Path> base_path;  ///< nothing if there is none, or it could not be read
  bool base_is_unread = false;    ///< the site has a live config, but it cannot be read here
  SideFiles templates;            ///< with their placeholders

  Space space;
  Values fixed;  ///< every parameter that is not an axis
  std::map<std::string, Origin> origins;
  Basis basis;
  Source policy_file;  ///< what `basis.policy` was read from, or null
  Strings notes;       ///< warnings from reading the campaign

  Source file;                             ///< the campaign's
  std::map<std::string, Location> places;  ///< of the parameters that the campaign sets

  [[nodiscard]] Strings parameter_names() const;
  /// Every parameter, given the value of each axis.
  [[nodiscard]] Values parameters(Values axes) const;
  /// What a parameter may hold: its axis, or its one fixed value.
  [[nodiscard]] std::vector<Value> values_of(const std::string& parameter) const;
  /// Where the parameter is set, or else the campaign's file.
  [[nodiscard]] Location place(const std::string& parameter) const;

  /// Gives a parameter a fixed value, unless the campaign sets that parameter itself.
  void fill_in(const std::string& parameter, const Value& value, Origin origin);

  /// Whether the campaign sets an option of opensm.conf, as a parameter or by a template.
  [[nodiscard]] bool sets_option(std::string_view option) const;
  /// What OpenSM gets for that option in one trial or another.
  [[nodiscard]] Strings option_values(std::string_view option) const;

  /// Adds one warning for the first value of `parameter` that is `suspect`, if there is one.
  void warn_if(Strings& warnings, const std::string& parameter,
               const std::function<bool(const Value&)>& suspect, std::string_view why) const;
};

}  // namespace ibccsweep
