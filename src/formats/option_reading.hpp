#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/options.hpp"

namespace ibccsweep {

/// What OpenSM makes of one value in opensm.conf. This follows the parser of release 3.3.23.
struct OptionReading {
  /// One spelling for each value that has an effect of its own: a decimal number, `TRUE` or
  /// `FALSE`, or a table as the ports get it. There is none if OpenSM ignores the line.
  std::optional<std::string> meaning;
  /// How that differs from what the line seems to say. It is empty if the line is read as meant.
  std::string complaint;
};

/// Whether we know the option. The key may include an SL.
bool is_known_option(std::string_view key);

/// The value of an option that we do not know means its own text.
OptionReading read_as_opensm(std::string_view name, const std::string& value,
                             const Dialect& dialect);

}  // namespace ibccsweep
