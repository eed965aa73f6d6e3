#pragma once

#include <span>

#include "results/index/trial.hpp"
#include "support/table.hpp"

namespace ibccsweep {

/// Something that every trial has, beside its axes and metrics. index.db, `export`, `list` and
/// expressions all take their columns from this one list.
struct TrialColumn {
  /// Where `export` puts it: before or after the axes and metrics.
  enum class Export : std::uint8_t { never, before, after, where_used };

  std::string_view name;
  std::string_view sql_type;
  Export exported = Export::never;
  Cell (*value)(const Trial&) = nullptr;
};

/// In the order of the table `trials` of index.db.
std::span<const TrialColumn> trial_columns();

/// Of those columns that are exported in that place.
Strings column_names(TrialColumn::Export place);

}  // namespace ibccsweep
