#include "cc/parameter.hpp"

#include <cmath>

#include "cc/mask.hpp"
#include "cc/table.hpp"
#include "formats/options.hpp"
#include "support/choices.hpp"
#include "support/number.hpp"
#include "support/pattern.hpp"
#include "support/time.hpp"
#include "workload/flows/plan.hpp"

namespace ibccsweep {
namespace {

Value parse_timer(const Parameter& timer, std::string_view text) {
  const double ticks = parse_duration(timer.name, text) / kTimerTick;
  if (std::round(ticks) > timer.max || (ticks > 0 && ticks < 0.5)) {
    throw InputError(
        "{} {} is out of range: the timer counts from 1 to {} ticks of 1.024us, which is {}",
        timer.name, text, timer.max, format_duration(timer.max * kTimerTick));
  }
  return Value::of(std::round(ticks));
}

/// The text as a plain number of the parameter's unit, if it was written with another unit.
std::string in_own_unit(const Parameter& parameter, std::string_view text) {
  using Kind = Parameter::Kind;
  static const Pattern rate(R"((?i)^\s*([\d.]+)\s*([gm])(?:b/s|bps|bit/s)\s*$)");
  if (to_number(trim(text))) return std::string(text);
  if (const auto flag = to_flag(text); flag && parameter.kind == Kind::flag) {
    return *flag ? "1" : "0";
  }
  if (parameter.kind == Kind::bytes) return std::to_string(parse_size(parameter.name, text));
  if (parameter.kind == Kind::microseconds && has_time_unit(text)) {
    return format_number(significant(parse_duration(parameter.name, text).count() * 1e6));
  }
  // "GB/s" would be bytes.
  if (const auto found = rate.search(text);
      found && parameter.kind == Kind::megabits && !contains(text, 'B')) {
    return format_number(significant(parse_number(parameter.name, found->at(1)) *
                                     (lower(found->at(2)) == "g" ? 1000 : 1)));
  }
  return std::string(text);
}

}  // namespace

Value Parameter::parse(std::string_view text) const {
  switch (kind) {
    case Kind::ports:
    case Kind::levels:
      return Value::word(format_mask(parse_mask(name, text, max), max));
    case Kind::entry:
      return Value::word(TableEntry::parse(trim(text)).text());
    case Kind::choice: {
      const auto names = words(choices);
      const auto place =
          to_number(text) ? parse_integer(name, text, 0, max) : parse_choice(name, text, names);
      return Value::word(std::string(names.at(place)));
    }
    case Kind::table:
      return Value::word(std::string(text));
    case Kind::timer:
      if (has_time_unit(text)) return parse_timer(*this, text);
      break;
    default:
      break;
  }
  return Value::of(
      static_cast<double>(parse_integer(name, in_own_unit(*this, text), 0, max, overflow)));
}

std::string Parameter::name_for(unsigned level) const {
  return fmt::format("{}_sl{}", name, level);
}

std::string ParameterRef::name() const {
  return level ? parameter->name_for(*level) : std::string(parameter->name);
}

std::optional<ParameterRef> find_parameter(std::span<const Parameter> parameters,
                                           std::string_view name) {
  std::optional<unsigned> level;
  if (const std::size_t suffix = name.rfind("_sl"); suffix != std::string_view::npos) {
    if (const auto number = to_unsigned(name.substr(suffix + 3))) {
      if (*number >= kServiceLevels) return std::nullopt;
      level = static_cast<unsigned>(*number);
      name = name.substr(0, suffix);
    }
  }
  for (const Parameter& parameter : parameters) {
    if (name != parameter.name && name != parameter.option) continue;
    if (level && !parameter.per_level) break;
    return ParameterRef{&parameter, level};
  }
  return std::nullopt;
}

Values default_values(std::span<const Parameter> parameters) {
  Values values;
  for (const Parameter& parameter : parameters) {
    values.emplace(parameter.name, parameter.parse(parameter.fallback));
  }
  return values;
}

}  // namespace ibccsweep
