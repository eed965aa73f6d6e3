#include "support/number.hpp"

#include <charconv>
#include <cmath>
#include <memory>

#include "support/error.hpp"
#include "support/text.hpp"

namespace ibccsweep {
namespace {

constexpr double kLargestExactInteger = 0x1p53;

bool is_hex(std::string_view text) { return text.starts_with("0x") || text.starts_with("0X"); }

bool all_of(std::string_view text, std::string_view allowed) {
  return !text.empty() && text.find_first_not_of(allowed) == std::string_view::npos;
}

template <typename Number, typename... Base>
std::optional<Number> whole_text(std::string_view text, Base... base) {
  Number value{};
  const char* last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, value, base...);
  if (error != std::errc() || end != last) return std::nullopt;
  return value;
}

}  // namespace

std::optional<std::uint64_t> to_unsigned(std::string_view text, int base) {
  if (base == 16 && is_hex(text)) text.remove_prefix(2);
  return whole_text<std::uint64_t>(text, base);
}

std::optional<double> to_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  if (is_hex(text)) {
    const auto integer = to_unsigned(text, 16);
    return integer ? std::optional(static_cast<double>(*integer)) : std::nullopt;
  }
  const auto number = whole_text<double>(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

void refuse_ambiguous(std::string_view what, std::string_view text) {
  text = trim(text);
  if (text.size() > 1 && text[0] == '0' && all_of(text, "0123456789")) {
    throw InputError(
        "{} {} is ambiguous: a leading zero makes it octal to OpenSM and to YAML; write it "
        "without the zero, or in hex with 0x",
        what, text);
  }
  if (contains(text, ',') && all_of(text, "0123456789,.")) {
    throw InputError(
        "{} {} is ambiguous: write decimals with a point, thousands with no separator, and a "
        "list as [a, b]",
        what, text);
  }
}

double parse_number(std::string_view what, std::string_view text) {
  refuse_ambiguous(what, text);
  if (const auto number = to_number(text)) return *number;
  throw InputError("{} must be a number, not \"{}\"", what, printable(text));
}

double parse_share(std::string_view what, std::string_view text) {
  text = trim(text);
  if (!text.ends_with('%')) return parse_number(what, text);
  return parse_number(what, trim(text.substr(0, text.size() - 1))) / 100;
}

std::uint64_t parse_integer(std::string_view what, std::string_view text, std::uint64_t min,
                            std::uint64_t max, std::string_view consequence) {
  text = trim(text);
  const double number = parse_number(what, text);
  if (number != std::floor(number)) {
    throw InputError("{} must be a whole number, not {}", what, text);
  }
  auto integer = to_unsigned(text, is_hex(text) ? 16 : 10);
  if (!integer && number >= 0 && number <= kLargestExactInteger) {
    integer = static_cast<std::uint64_t>(number);
  }
  if (integer && *integer >= min && *integer <= max) return *integer;

  const bool explain = number > static_cast<double>(max) && !consequence.empty();
  throw InputError("{} {} is out of range ({}-{}){}{}", what, text, min, max, explain ? "; " : "",
                   explain ? consequence : "");
}

std::string format_number(double number) {
  if (number == std::floor(number) && std::abs(number) <= kLargestExactInteger) {
    return std::to_string(static_cast<std::int64_t>(number));
  }
  return fmt::format("{}", number);
}

double significant(double number) {
  return to_number(fmt::format("{:.8g}", number)).value_or(number);
}

}  // namespace ibccsweep
