#include "report/caveats.hpp"

#include "support/log.hpp"

namespace ibccsweep {

Table with_caveats(Table table, const Results& results) {
  table.columns.insert(table.columns.end(), {"simulated", "verified"});
  const Value simulated = Value::flag(results.is_simulated());
  const Value verified = Value::flag(results.is_verified());
  for (auto& row : table.rows) row.insert(row.end(), {simulated, verified});
  return table;
}

void note_caveats(const Results& results, Stream stream) {
  if (!results.is_simulated() && !results.lacks_verification()) return;
  const std::string_view notice = results.is_simulated() ? kModelNotice : kUnverifiedNotice;
  if (stream == Stream::out) {
    return print('\n' + wrapped(notice, window_width().value_or(notice.size())));
  }
  log::notice(notice);
}

}  // namespace ibccsweep
