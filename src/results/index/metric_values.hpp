#pragma once

#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace ibccsweep {

/// The metrics of one trial, sorted by name.
///
/// A large run has the same few names in each of 100,000 trials. So every name is kept once, until
/// the program ends, and trials only point to it. Only the main thread may add metrics.
class MetricValues {
 public:
  using Entry = std::pair<std::string_view, double>;

  /// Adds the metric, or replaces its value.
  void set(std::string_view name, double value);
  [[nodiscard]] std::optional<double> find(std::string_view name) const;

  void reserve(std::size_t count) { entries_.reserve(count); }
  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] auto begin() const { return entries_.begin(); }
  [[nodiscard]] auto end() const { return entries_.end(); }

  bool operator==(const MetricValues&) const = default;

 private:
  std::vector<Entry> entries_;
};

}  // namespace ibccsweep
