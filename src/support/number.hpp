#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Numbers as people write them. `what` names the setting in the InputError for a bad one.
namespace ibccsweep {

/// Reads text that a program wrote: only digits in `base`, with an optional `0x` in base 16.
std::optional<std::uint64_t> to_unsigned(std::string_view text, int base = 10);

/// A finite decimal or `0x` number, if that is all that `text` holds.
std::optional<double> to_number(std::string_view text);

/// Refuses what has two readings: `010` (octal to OpenSM) and `1,5`.
void refuse_ambiguous(std::string_view what, std::string_view text);

double parse_number(std::string_view what, std::string_view text);

/// `3%` or `0.03`.
double parse_share(std::string_view what, std::string_view text);

/// Decimal or `0x`, from `min` to `max`. `consequence` says what exceeding `max` would do.
std::uint64_t parse_integer(std::string_view what, std::string_view text, std::uint64_t min,
                            std::uint64_t max, std::string_view consequence = {});

/// The shortest text that reads back as the same number; whole numbers have no exponent.
std::string format_number(double number);

/// Rounds to eight digits, so that sums of the same terms in another order compare equal.
double significant(double number);

}  // namespace ibccsweep
