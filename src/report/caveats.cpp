#include "report/caveats.hpp"

#include "results/analysis/selection.hpp"
#include "support/log.hpp"

namespace ibccsweep {
namespace {

void give_notice(std::string_view notice, Stream stream) {
  if (stream != Stream::out) return log::notice(notice);
  print('\n' + wrapped(notice, window_width().value_or(notice.size())));
}

}  // namespace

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
  if (results.is_simulated()) give_notice(kModelNotice, stream);
  if (results.lacks_verification()) give_notice(kUnverifiedNotice, stream);
  if (results.had_stand_in()) give_notice(kStandInNotice, stream);
}

void note_unsettled(const Results& results, Stream stream) {
  if (const auto unsettled = unsettled_among(results.current_trials())) {
    give_notice(fmt::format("Warning: {}.", *unsettled), stream);
  }
}

}  // namespace ibccsweep
