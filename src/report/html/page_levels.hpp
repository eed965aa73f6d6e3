#pragma once

#include <unordered_map>

#include "report/export/json.hpp"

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

}  // namespace ibccsweep
