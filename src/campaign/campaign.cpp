#include "campaign/campaign.hpp"

#include "campaign/parameter_reader.hpp"

namespace ibccsweep {

Strings Campaign::parameter_names() const {
  Strings names = space.names();
  for (const auto& [parameter, value] : fixed) names.push_back(parameter);
  return names;
}

Values Campaign::parameters(Values axes) const {
  axes.insert(fixed.begin(), fixed.end());
  return axes;
}

std::vector<Value> Campaign::values_of(const std::string& parameter) const {
  if (const Axis* axis = space.find(parameter)) return axis->values;
  return {fixed.at(parameter)};
}

Location Campaign::place(const std::string& key) const {
  return find_in(places, key).value_or(Location{source});
}

Options opensm_options(const Values& parameters) {
  Options options;
  for (const auto& [name, value] : parameters) {
    if (name.starts_with(kOptionPrefix)) options.push_back({name.substr(kOptionPrefix.size()), value.text});
  }
  return options;
}

const Strings& fixed_columns() {
  static const Strings columns{"trial",    "point",   "baseline", "repeat", "status",
                               "fabric",   "verified", "started", "score",  "reason"};
  return columns;
}

}  // namespace ibccsweep
