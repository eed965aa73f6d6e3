#include "report/recommendation_tables.hpp"

#include "report/wording.hpp"
#include "support/files.hpp"

namespace ibccsweep {

TextRows table_of_options(const Recommendation& answer) {
  TextRows rows{{"option", "targets", "worst loss", "figures", "worst case"}};
  const char* const on_site = answer.simulated ? "rehearsed" : "measured";
  for (const Recommendation::Option& option : answer.options) {
    const bool is_today = option.remedy == Recommendation::RemedyKind::today;
    rows.push_back({printable(option.name) + (option.is_chosen ? " (recommended)" : ""),
                    is_today ? "" : speed_in_words(1 + option.gain),
                    is_today ? "" : fmt::format("{:.1f}%", 100 * option.worst_loss),
                    option.is_measured ? on_site : "simulated",
                    option.worst_loss < 0.0005 ? "" : option.worst_case});
  }
  return rows;
}

TextRows table_of_scenarios(const Recommendation& answer, std::size_t most) {
  const bool has_measured =
      std::ranges::any_of(answer.scenarios, &Recommendation::Change::is_measured);
  TextRows rows{answer.proposes_change() ? Strings{"traffic", "today", "then", "change"}
                                         : Strings{"traffic", "today"}};
  std::size_t left_out = 0;
  for (const Recommendation::Change& change : answer.scenarios) {
    if (!change.is_headline) continue;
    if (rows.size() > most) {
      ++left_out;
      continue;
    }
    rows.push_back(
        {change.full_description() + (has_measured && !change.is_measured ? " (simulated)" : ""),
         amount_in_words(change.before, change.metric.unit),
         amount_in_words(change.after, change.metric.unit), speed_in_words(change.factor())});
  }
  if (left_out > 0) {
    rows.push_back({fmt::format("and {} more in {}", left_out, kRecommendationFile)});
  }
  for (Strings& row : rows) row.resize(rows.front().size());
  return rows;
}

TextRows table_of_changes(const Recommendation& answer) {
  // A table of 128 entries is in the config, and a path is among the files.
  const auto brief = [](const Recommendation::ChangedValue& change, const std::string& value) {
    constexpr std::size_t kLongest = 44;
    return shortened(printable(change.unit == "path" && value.size() > kLongest
                                   ? ".../" + Path(value).filename().string()
                                   : value),
                     kLongest);
  };
  TextRows rows{{"name", "before", "after", "unit", "meaning"}};
  for (const Recommendation::ChangedValue& change : answer.changes) {
    rows.push_back({change.name, brief(change, change.before.value_or("not set")),
                    brief(change, change.after) + (change.is_unpublished ? " *" : ""), change.unit,
                    change.meaning});
  }
  return rows;
}

std::string note_on_stars(const Recommendation& answer) {
  return std::ranges::any_of(answer.changes, &Recommendation::ChangedValue::is_unpublished)
             ? "* This value lies outside all that real sites and vendors are known to have "
               "published."
             : "";
}

}  // namespace ibccsweep
