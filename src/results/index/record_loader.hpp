#pragma once

#include <set>

#include "results/index/json_reader.hpp"
#include "results/index/results.hpp"

// From a parsed line of index.jsonl to what it records. All of these throw if it is malformed.
namespace ibccsweep {

Run load_run(const JsonNode& record);
Trial load_trial(const JsonNode& record);

/// Loads the trials of a log in outline, as `read_in_outline` describes it.
class OutlineLoader {
 public:
  /// `space` is that of the trial's run.
  Trial load(const JsonNode& record, const Space& space);

 private:
  /// Also remembers their names.
  bool has_new_metrics(const JsonNode& record);

  std::set<std::string> metric_names_;
  Strings last_names_;  ///< of the metrics of the trial before
};

}  // namespace ibccsweep
