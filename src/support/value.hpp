#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "support/number.hpp"

namespace ibccsweep {

/// The value of a parameter, metric or column. Commands get `text`, which keeps `1.10` as it was
/// typed; expressions get `number` where there is one.
struct Value {
  std::string text;
  std::optional<double> number;

  static Value of(double number) { return {format_number(number), number}; }
  static Value flag(bool holds) { return {holds ? "true" : "false", holds ? 1 : 0}; }
  static Value word(std::string text) { return {std::move(text), std::nullopt}; }

  bool operator==(const Value& other) const { return text == other.text; }
};

using Values = std::map<std::string, Value, std::less<>>;

/// Finds a value by name; nothing stands for SQL's NULL.
using Lookup = std::function<std::optional<Value>(const std::string& name)>;

/// A copy of what `map` holds under `key`.
template <typename Map, typename Key>
std::optional<typename Map::mapped_type> find_in(const Map& map, const Key& key) {
  const auto found = map.find(key);
  if (found == map.end()) return std::nullopt;
  return found->second;
}

}  // namespace ibccsweep
