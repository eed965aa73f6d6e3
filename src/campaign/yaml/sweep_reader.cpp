#include <algorithm>
#include <cmath>
#include <set>

#include "campaign/yaml/readers.hpp"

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
    throw InputError("{} is a secret, and the results would show it; set it in the base file",
                     option);
  }
  if (option == campaign.sweep.dialect->cc_switch && is_cc_option(option)) {
    throw InputError(
        "congestion_control is always TRUE, because FALSE leaves the last settings on the fabric; "
        "the cc-off baseline turns CC off");
  }
  if (name.starts_with(kOptionPrefix)) return require_option(option, campaign);
  Strings known;
  for (const Mechanism* mechanism : mechanisms()) {
    for (const Parameter& parameter : mechanism->parameters) known.emplace_back(parameter.name);
  }
  const std::string hint =
      option_type(name) ? "; write it as opensm_" + name : did_you_mean(name, known);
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
      if (by <= 1 || from <= 0) {
        yaml.fail("in a range with times, from must be above 0 and times above 1");
      }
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

/// Reads the values of one parameter under `settings` or `sweep`. New tables go into the campaign.
class ParameterReader {
 public:
  /// Throws InputError if the key of `entry` names no parameter that the campaign's OpenSM has.
  ParameterReader(const Yaml& entry, Campaign& campaign)
      : name_(canonical_name(entry.key())), campaign_(campaign) {
    if (const auto ref = find_parameter(name_)) {
      parameter_ = ref->parameter;
      const Mechanism& owner = *mechanism_with(name_);
      if (&owner == campaign.mechanism) return;
      entry.fail_at_key(
          "{} belongs to {}, and this campaign sets {}; a campaign has one kind of CC", name_,
          owner.label, campaign.mechanism->label);
    }
    entry.check_key([&] { check_other_name(name_, campaign); });
  }

  [[nodiscard]] const std::string& name() const { return name_; }

  [[nodiscard]] Value value(const Yaml& yaml) const {
    const Kind kind = parameter_ != nullptr ? parameter_->kind : Kind::integer;
    if (kind == Kind::table) return Value::word(read_table(yaml, campaign_.sweep.basis.tables));
    return yaml.check([&] {
      if (yaml.is_list() && (kind == Kind::ports || kind == Kind::levels)) {
        return parse(yaml.items().empty() ? "none" : join(yaml.texts(), ","));
      }
      if (yaml.is_list()) {
        yaml.fail("{} takes one value here; lists go under sweep", name_);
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

  /// Reads a value, a range, or a list of both.
  [[nodiscard]] std::vector<Value> axis(const Yaml& yaml) const {
    std::vector<Value> values;
    for (const Yaml& item : yaml.items()) {
      if (item.is_map() && (parameter_ == nullptr || parameter_->kind != Kind::table)) {
        append_range(item, values);
      } else {
        values.push_back(value(item));
      }
    }
    if (values.empty()) yaml.fail("{} has no values", name_);
    return values;
  }

 private:
  static constexpr std::uint64_t kMaxAxisValues = 1'000'000;

  [[nodiscard]] Value parse(std::string_view text) const {
    if (parameter_ != nullptr) return parameter_->parse(text);
    if (name_.starts_with(kVariablePrefix)) return free_value(std::string(text));
    return free_value(check_option(without_option_prefix(name_), text, *campaign_.sweep.dialect));
  }

  void append_range(const Yaml& yaml, std::vector<Value>& values) const {
    const Range range(yaml, parameter_);
    if (!name_.starts_with(kVariablePrefix)) {
      for (const auto* end : {"from", "to"}) (void)value(yaml.at(end));
    }
    if (range.count() + static_cast<double>(values.size()) > kMaxAxisValues) {
      yaml.fail(
          "{} would have {:.0f} values; the limit is {} on an axis, so give it a step or times",
          name_, range.count(), grouped(kMaxAxisValues));
    }
    const std::size_t first = values.size();
    const auto count = static_cast<std::size_t>(range.count());
    for (std::size_t i = 0; i < count; ++i) {
      const std::string text =
          range.at(static_cast<double>(i), !name_.starts_with(kVariablePrefix));
      Value next = yaml.check([&] { return parse(text); });
      // Rounding to whole numbers can make neighbours equal.
      if (values.size() == first || values.back() != next) values.push_back(std::move(next));
    }
  }

  std::string name_;
  const Parameter* parameter_ = nullptr;  ///< null for `opensm_` and `var_`
  Campaign& campaign_;
};

ParameterReader register_parameter(const Yaml& entry, Campaign& campaign) {
  ParameterReader reader(entry, campaign);
  if (const auto [first, is_new] = campaign.sweep.places.emplace(reader.name(), entry.where());
      !is_new) {
    entry.fail_at_key("duplicate parameter: {} is also set on line {}", reader.name(),
                      first->second.line);
  }
  return reader;
}

/// Gives each axis its dimension. A `together` group takes the place of its first axis.
void assign_dimensions(const std::optional<Yaml>& together, std::vector<Axis>& axes) {
  std::map<std::string, std::size_t> groups;
  std::vector<Yaml> lists = together ? together->items() : std::vector<Yaml>();
  if (together && !lists.empty() && !lists.front().is_list()) lists = {*together};

  const Strings names = Space(axes).names();
  for (std::size_t group = 0; group < lists.size(); ++group) {
    const Axis* first = nullptr;
    if (lists[group].items().size() < 2) lists[group].fail("together needs at least two axes");
    for (const Yaml& item : lists[group].items()) {
      const std::string name = canonical_name(item.text());
      const auto axis = std::ranges::find(axes, name, &Axis::name);
      if (axis == axes.end()) {
        item.fail("{} is not an axis under sweep{}", name, did_you_mean(name, names));
      }
      if (!groups.emplace(name, group).second) {
        item.fail("{} is in together twice; an axis can be in only one group", name);
      }
      if (first == nullptr) first = &*axis;
      if (axis->values.size() != first->values.size()) {
        item.fail("axes that go together need as many values each: {} has {}, {} has {}",
                  first->name, first->values.size(), name, axis->values.size());
      }
    }
  }

  std::map<std::size_t, std::size_t> dimensions;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const std::size_t group = find_in(groups, axes[i].name).value_or(lists.size() + i);
    axes[i].dimension = dimensions.emplace(group, dimensions.size()).first->second;
  }
}

void check_space(const Campaign& campaign) {
  const Space& space = campaign.sweep.space;
  for (std::size_t d = 0; d < space.shape().size(); ++d) {
    std::set<std::string> seen;
    for (std::size_t i = 0; i < space.shape()[d]; ++i) {
      if (seen.insert(space.label(d, i)).second) continue;
      throw InputError(campaign.place(std::ranges::find(space.axes(), d, &Axis::dimension)->name),
                       fmt::format("{} comes twice in the sweep; use repeats to run a point again",
                                   space.label(d, i)));
    }
  }
}

}  // namespace

void read_sweep(const Yaml& root, Campaign& campaign) {
  for (const Yaml settings = root.section("settings"); const Yaml& entry : settings.entries()) {
    const ParameterReader reader = register_parameter(entry, campaign);
    campaign.sweep.fixed.emplace(reader.name(), reader.value(entry));
    campaign.sweep.origins.emplace(reader.name(), Origin::campaign);
  }

  const Yaml sweep = root.section("sweep");
  std::vector<Axis> axes;
  for (std::size_t values = 0; const Yaml& entry : sweep.entries()) {
    const ParameterReader reader = register_parameter(entry, campaign);
    axes.push_back({reader.name(), reader.axis(entry)});
    constexpr std::size_t kMostValues = 5'000'000;
    values += axes.back().values.size();
    if (values > kMostValues) {
      entry.fail_at_key(
          "with this axis the sweep has over {} values in all, which is the limit; take larger "
          "steps",
          grouped(kMostValues));
    }
  }
  assign_dimensions(root.find("together"), axes);
  mark_cc_axes(axes);
  if (const Strings thinned = sweep.check_key([&] { return thin_axes(axes); }); !thinned.empty()) {
    campaign.sweep.notes.push_back(sweep.where().prefix(
        fmt::format("there are too many points to number, so these axes keep only some of their "
                    "values, spread over their whole ranges: {}; `plan` lists them",
                    join(thinned, ", "))));
  }
  campaign.sweep.space = Space(std::move(axes));
  check_space(campaign);
  campaign.mechanism->complete(campaign.sweep);
  if (const auto where = root.find("where")) {
    campaign.schedule.where =
        where->check([&] { return Expression(where->text(), {campaign.sweep.parameter_names()}); });
  }
}

}  // namespace ibccsweep
