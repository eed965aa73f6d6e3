#include "report/caveats.hpp"

#include "support/log.hpp"

namespace ibccsweep {

Table with_caveats(Table table, const Results& results) {
  const auto add = [&](const char* column, bool holds) {
    table.columns.emplace_back(column);
    for (auto& row : table.rows) row.emplace_back(Value::flag(holds));
  };
  add("simulated", results.is_simulated());
  add("verified", results.is_verified());
  if (results.had_stand_in()) add("stand_in", true);
  return table;
}

void note_caveats(const Results& results, Stream stream) {
  const auto say = [&](std::string_view notice) {
    if (stream != Stream::out) return log::notice(notice);
    print('\n' + wrapped(notice, window_width().value_or(notice.size())));
  };
  if (results.is_simulated()) say(kModelNotice);
  if (results.lacks_verification()) say(kUnverifiedNotice);
  if (results.had_stand_in()) say(kStandInNotice);
}

}  // namespace ibccsweep
