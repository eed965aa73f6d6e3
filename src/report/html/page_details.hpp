#pragma once

#include <unordered_map>
#include <vector>

#include "report/export/json.hpp"
#include "results/analysis/standings.hpp"

// What the report holds beside the table of trials. Each part has a limit on its size, so that the
// page of a large run still opens. `directory` is the results directory.
namespace ibccsweep {

/// A column whose values repeat: each is listed once in `levels`, and rows hold its place.
class Levels {
 public:
  std::size_t place_of(const Cell& cell) {
    const auto [found, is_new] = places_.try_emplace(cell ? '=' + cell->text : "", levels_.size());
    if (is_new) {
      levels_.push_back(from(cell));
      if (cell && cell->number && levels_.back().is_string()) {
        numbers_[std::to_string(found->second)] = *cell->number;
      }
    }
    return found->second;
  }
  void add(const Cell& cell) { rows_.push_back(place_of(cell)); }
  void store_in(Json& column) const {
    column["levels"] = levels_;
    if (!numbers_.empty()) column["numbers"] = numbers_;
    if (levels_.size() > 1 && !rows_.empty()) column["values"] = rows_;
  }

 private:
  std::unordered_map<std::string, std::size_t> places_;
  Json levels_ = Json::array();
  Json numbers_;  ///< what an expression takes a level such as `1.10` for, by its place
  std::vector<std::size_t> rows_;
};

/// Returns all that the report's scripts show. templates/report/trials.js describes it.
Json page_data(const Results& results, const Path& directory);

/// Picks up to a few thousand trials from the leaders, baselines and failures in turn. `winner`
/// may be null.
std::vector<const Trial*> trials_by_interest(const Results& results, const Standings& standings,
                                             const Standing* winner);

/// The options and the files beside opensm.conf of the best few thousand points, packed as
/// templates/report/config.js describes.
Json configs_of(const Run& run, const Standings& standings);

/// The files of the first of `trials`, by trial number and then by name.
Json raw_output_of(const std::vector<const Trial*>& trials, const Run& run, const Path& directory);

/// The flows over time and the hottest ports of the first of `trials`, packed as
/// templates/report/traces.js describes.
Json traces_of(const std::vector<const Trial*>& trials, const Run& run, const Path& directory);

/// The warnings of every trial: `lists` has each different list once, and `places` has the place of
/// each trial's list. The trials in `first` come first, in case the page runs out of room.
Json warnings_of(const Results& results, const std::vector<const Trial*>& first);

/// The last lines of run.log that tell of a restore or an error, each as [time, level, text].
Json run_events(const Path& directory);

/// Whether it is a regular file with content. Links are refused, because with one a job's owner
/// could make root publish any file.
bool is_own_file(const Path& file);

/// Returns the bytes that `json` takes in the page, with its escapes.
std::size_t size_in_page(const Json& json);

}  // namespace ibccsweep
