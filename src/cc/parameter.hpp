#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "support/value.hpp"

namespace ibccsweep {

/// One parameter of a mechanism. Reading campaigns, the schema and the reports all work from these.
struct Parameter {
  /// How people write its value.
  enum class Kind : std::uint8_t {
    integer,
    timer,         ///< an integer of timer ticks, or a time
    flag,          ///< 0 or 1, or true or false
    bytes,         ///< an integer, or a size such as 50KiB
    microseconds,  ///< an integer, or a time
    megabits,      ///< an integer of Mb/s, or a rate such as 100Gb/s
    ports,         ///< a list of switch ports
    entry,         ///< shift:multiplier
    choice,        ///< one of `choices`, or its place among them
    levels,        ///< a list of SLs
    table,         ///< the name of a table in the campaign's TableSet
  };

  std::string_view name;
  std::string_view option;  ///< in opensm.conf; a campaign may use that name too
  Kind kind = Kind::integer;
  bool per_level = false;  ///< `name_sl3` sets it for one SL
  unsigned max = 0;
  std::string_view choices;  ///< separated by blanks
  std::string_view fallback;
  std::string_view help;
  std::string_view unit;
  /// What a value above `max` would do.
  std::string_view overflow = "OpenSM would refuse it and keep its default";
  bool is_modelled = true;  ///< whether the packet model acts on it

  /// Checks a value as a campaign writes it, and gives its one spelling. Throws InputError.
  [[nodiscard]] Value parse(std::string_view text) const;

  /// `ccti_timer_sl3`
  [[nodiscard]] std::string name_for(unsigned level) const;
};

/// A parameter, perhaps narrowed to one SL.
struct ParameterRef {
  const Parameter* parameter = nullptr;
  std::optional<unsigned> level;

  [[nodiscard]] std::string name() const;
};

/// Finds a parameter by our name or OpenSM's. The name of a per-SL one may end in `_sl<n>`.
std::optional<ParameterRef> find_parameter(std::span<const Parameter> parameters,
                                           std::string_view name);

/// Each parameter with its default.
Values default_values(std::span<const Parameter> parameters);

}  // namespace ibccsweep
