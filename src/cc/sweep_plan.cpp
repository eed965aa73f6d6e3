#include "cc/sweep_plan.hpp"

#include <algorithm>

namespace ibccsweep {

Strings SweepPlan::parameter_names() const {
  Strings names = space.names();
  for (const auto& [parameter, value] : fixed) names.push_back(parameter);
  return names;
}

Values SweepPlan::parameters(Values axes) const {
  axes.insert(fixed.begin(), fixed.end());
  return axes;
}

std::vector<Value> SweepPlan::values_of(const std::string& parameter) const {
  if (const Axis* axis = space.find(parameter)) return axis->values;
  return {fixed.at(parameter)};
}

Location SweepPlan::place(const std::string& parameter) const {
  return find_in(places, parameter).value_or(Location{file});
}

void SweepPlan::fill_in(const std::string& parameter, const Value& value, Origin origin) {
  if (places.contains(parameter)) return;
  fixed.emplace(parameter, value);
  origins.emplace(parameter, origin);
}

bool SweepPlan::sets_option(std::string_view option) const {
  return std::ranges::count(templates, option, &SideFile::target) > 0 ||
         places.contains(fmt::format("{}{}", kOptionPrefix, option));
}

Strings SweepPlan::option_values(std::string_view option) const {
  const std::string parameter = fmt::format("{}{}", kOptionPrefix, option);
  Strings values;
  if (contains(parameter_names(), parameter)) {
    for (const Value& value : values_of(parameter)) values.push_back(value.text);
  } else if (const auto entry = base.find(option)) {
    values.push_back(entry->meaning);
  }
  return values;
}

void SweepPlan::warn_if(Strings& warnings, const std::string& parameter,
                        const std::function<bool(const Value&)>& suspect,
                        std::string_view why) const {
  const auto values = values_of(parameter);
  const auto value = std::ranges::find_if(values, suspect);
  if (value == values.end()) return;
  const Origin origin = find_in(origins, parameter).value_or(Origin::campaign);
  const bool inherited = origin == Origin::base_file || origin == Origin::base_policy;
  warnings.push_back(place(parameter).prefix(
      fmt::format("{} {}{} {}", parameter, value->text,
                  inherited ? fmt::format(" (from the {})", kOrigins[origin]) : "", why)));
}

}  // namespace ibccsweep
