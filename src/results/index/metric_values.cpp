#include "results/index/metric_values.hpp"

#include <algorithm>
#include <set>
#include <string>

namespace ibccsweep {
namespace {

std::string_view shared_copy_of(std::string_view name) {
  static std::set<std::string, std::less<>> names;
  const auto found = names.find(name);
  return found != names.end() ? *found : *names.emplace(name).first;
}

}  // namespace

void MetricValues::set(std::string_view name, double value) {
  const auto place = std::ranges::lower_bound(entries_, name, {}, &Entry::first);
  if (place != entries_.end() && place->first == name) {
    place->second = value;
  } else {
    entries_.emplace(place, shared_copy_of(name), value);
  }
}

std::optional<double> MetricValues::find(std::string_view name) const {
  const auto place = std::ranges::lower_bound(entries_, name, {}, &Entry::first);
  if (place == entries_.end() || place->first != name) return std::nullopt;
  return place->second;
}

}  // namespace ibccsweep
