#include <map>

#include "report/html/page_details.hpp"

namespace ibccsweep {
namespace {

Strings warnings_in(const Trial& trial) {
  Strings warnings = trial.notes;
  std::ranges::move(trial.warnings(), std::back_inserter(warnings));
  for (const std::string& constraint : trial.violations) {
    warnings.push_back("does not meet " + constraint);
  }
  for (const Mismatch& mismatch : trial.mismatches) warnings.push_back(mismatch.text());
  return warnings;
}

}  // namespace

Json warnings_of(const Results& results, const std::vector<const Trial*>& first) {
  constexpr std::size_t kMostBytes = 600'000;
  Json lists = Json::array();
  std::map<Strings, std::size_t> known;
  std::size_t bytes = 0;
  const auto place_of = [&](const Trial& trial) {
    Strings warnings = warnings_in(trial);
    if (bytes > kMostBytes && !warnings.empty() && !known.contains(warnings)) {
      warnings = {
          "this page has no room for the warnings of this trial; `ibccsweep show` has them"};
    }
    const auto [found, is_new] = known.try_emplace(std::move(warnings), lists.size());
    if (is_new) bytes += size_in_page(lists.emplace_back(found->first));
    return found->second;
  };
  for (const Trial* trial : first) place_of(*trial);
  Json places = Json::array();
  Json unsettled = Json::array();
  for (const Trial& trial : results.trials) {
    places.push_back(place_of(trial));
    unsettled.push_back(static_cast<int>(trial.is_unsettled()));
  }
  return {{"lists", std::move(lists)},
          {"places", std::move(places)},
          {"unsettled", std::move(unsettled)}};
}

}  // namespace ibccsweep
