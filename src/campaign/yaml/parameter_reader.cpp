#include "campaign/yaml/parameter_reader.hpp"

#include <cmath>

#include "campaign/yaml/readers.hpp"
#include "cc/space.hpp"
#include "formats/options.hpp"
#include "support/secrets.hpp"

namespace ibccsweep {
namespace {

using Kind = Parameter::Kind;

std::string_view without_option_prefix(std::string_view name) {
  return name.starts_with(kOptionPrefix) ? name.substr(kOptionPrefix.size()) : name;
}

void check_other_name(const std::string& name, const Campaign& campaign) {
  const std::string_view option = without_option_prefix(name);
  if (name.starts_with(kVariablePrefix)) return check_name(name);
  if (is_secret_option(option)) {
    throw InputError("{} is a secret, and results would show it; set it in the base file", option);
  }
  if (option == campaign.sweep.dialect->cc_switch && is_cc_option(option)) {
    throw InputError(
        "congestion_control is always TRUE, because FALSE leaves the last settings on the "
        "fabric; the cc-off baseline turns CC off");
  }
  if (name.starts_with(kOptionPrefix)) return require_option(option, campaign);
  Strings known;
  for (const Mechanism* mechanism : mechanisms()) {
    for (const Parameter& parameter : mechanism->parameters) known.emplace_back(parameter.name);
  }
  if (option_type(name)) known = {std::string(kOptionPrefix) + name};
  const std::string hint =
      option_type(name) ? "; write it as " + known[0] : did_you_mean(name, known);
  throw InputError("unknown parameter \"{}\"{}", printable(name),
                   hint.empty() ? "; a variable of your own starts with var_" : hint);
}

/// A number too large to be exact, such as a GUID, stays text.
Value free_value(std::string text) {
  auto number = to_number(text);
  if (number && std::abs(*number) > 0x1p53) number.reset();
  return {std::move(text), number};
}

/// `{from, to, step}` or `{from, to, times}`, in seconds if its ends are times.
struct Range {
  double from = 0;
  double to = 0;
  double by = 1;
  bool geometric = false;
  bool timed = false;

  const Parameter* with_units = nullptr;  ///< reads the ends and the step, if they may have a unit

  Range(const Yaml& yaml, const Parameter* parameter) : geometric(yaml.find("times").has_value()) {
    const Kind kind = parameter != nullptr ? parameter->kind : Kind::integer;
    timed = kind == Kind::timer && has_time_unit(yaml.at("to").text());
    if (kind == Kind::bytes || kind == Kind::microseconds || kind == Kind::megabits) {
      with_units = parameter;
    }
    yaml.allow("from to step times");
    from = read(yaml.at("from"));
    to = read(yaml.at("to"));
    if (geometric && yaml.find("step")) yaml.fail("a range takes step or times, not both");
    if (to < from) yaml.fail("this range runs backwards; from must not exceed to");
    if (geometric) {
      by = yaml.at("times").check([&] { return parse_number("times", yaml.at("times").text()); });
      if (by <= 1 || from <= 0) yaml.fail("with times, from must be above 0 and times above 1");
    } else if (timed || yaml.find("step")) {
      by = read(yaml.at("step"));
      if (by <= 0) yaml.at("step").fail("step must be above 0");
    }
  }

  [[nodiscard]] double read(const Yaml& yaml) const {
    return yaml.check([&] {
      if (with_units != nullptr) return with_units->parse(yaml.text()).number.value_or(0);
      return timed ? parse_duration(yaml.key(), yaml.text()).count()
                   : parse_number(yaml.key(), yaml.text());
    });
  }

  [[nodiscard]] double count() const {
    constexpr double kSlack = 1e-9;  // so that 0.1 to 0.3 by 0.1 includes its end
    return std::floor((geometric ? std::log(to / from) / std::log(by) : (to - from) / by) +
                      kSlack) +
           1;
  }

  [[nodiscard]] std::string at(double i, bool whole) const {
    const double value = geometric ? from * std::pow(by, i) : from + (by * i);
    if (timed) return fmt::format("{:.3f}us", value * 1e6);
    if (whole && geometric) return format_number(std::round(value));
    if (value == std::floor(value)) return format_number(value);
    // Sums such as 0.1 + 0.2 carry noise in their last digits.
    const double grain = std::pow(10, std::floor(std::log10(geometric ? value : by)) - 9);
    return format_number(
        to_number(fmt::format("{:.13g}", std::round(value / grain) * grain)).value_or(value));
  }
};

}  // namespace

ParameterReader::ParameterReader(const Yaml& entry, Campaign& campaign)
    : name_(canonical_name(entry.key())), campaign_(campaign) {
  if (const auto ref = find_parameter(name_)) {
    parameter_ = ref->parameter;
    const Mechanism& owner = *mechanism_with(name_);
    if (&owner == campaign.mechanism) return;
    entry.fail_at_key(
        fmt::format("{} belongs to {}, and this campaign sets {}; a campaign has one kind of CC",
                    name_, owner.label, campaign.mechanism->label));
  }
  entry.check_key([&] { check_other_name(name_, campaign); });
}

Value ParameterReader::parse(std::string_view text) const {
  if (parameter_ != nullptr) return parameter_->parse(text);
  if (name_.starts_with(kVariablePrefix)) return free_value(std::string(text));
  return free_value(check_option(without_option_prefix(name_), text, *campaign_.sweep.dialect));
}

Value ParameterReader::value(const Yaml& yaml) const {
  const Kind kind = parameter_ != nullptr ? parameter_->kind : Kind::integer;
  if (kind == Kind::table) return Value::word(read_table(yaml, campaign_.sweep.basis.tables));
  return yaml.check([&] {
    if (yaml.is_list() && (kind == Kind::ports || kind == Kind::levels)) {
      return parse(yaml.items().empty() ? "none" : join(yaml.texts(), ","));
    }
    if (yaml.is_list()) {
      yaml.fail(fmt::format("{} takes one value here; lists go under sweep", name_));
    }
    if (name_.starts_with(kVariablePrefix) && !yaml.is_quoted()) {
      try {
        refuse_ambiguous(name_, yaml.text());
      } catch (const InputError& error) {
        if (error.located()) throw;
        throw InputError("{}; or put it in quotes to keep it as text", error.what());
      }
    }
    return parse(yaml.text());
  });
}

void ParameterReader::append_range(const Yaml& yaml, std::vector<Value>& values) const {
  const Range range(yaml, parameter_);
  if (!name_.starts_with(kVariablePrefix)) {
    for (const auto* end : {"from", "to"}) (void)value(yaml.at(end));
  }
  if (range.count() + static_cast<double>(values.size()) > kMaxAxisValues) {
    yaml.fail(fmt::format(
        "{} would have {:.0f} values; the limit is {} on an axis, so give it a step or times",
        name_, range.count(), grouped(kMaxAxisValues)));
  }
  const std::size_t first = values.size();
  const auto count = static_cast<std::size_t>(range.count());
  for (std::size_t i = 0; i < count; ++i) {
    const std::string text = range.at(static_cast<double>(i), !name_.starts_with(kVariablePrefix));
    Value next = yaml.check([&] { return parse(text); });
    // Rounding to whole numbers can make neighbours equal.
    if (values.size() == first || values.back() != next) values.push_back(std::move(next));
  }
}

std::vector<Value> ParameterReader::axis(const Yaml& yaml) const {
  std::vector<Value> values;
  for (const Yaml& item : yaml.items()) {
    if (item.is_map() && (parameter_ == nullptr || parameter_->kind != Kind::table)) {
      append_range(item, values);
    } else {
      values.push_back(value(item));
    }
  }
  if (values.empty()) yaml.fail(fmt::format("{} has no values", name_));
  return values;
}

}  // namespace ibccsweep
