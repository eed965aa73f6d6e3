#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/error.hpp"
#include "support/text.hpp"
#include "support/value.hpp"

namespace ibccsweep {

struct Axis {
  std::string name;
  std::vector<Value> values;
  std::size_t dimension = 0;  ///< axes that advance together share one
  bool sets_cc = false;       ///< Baselines leave out the axes that set CC.
};

/// The points of a sweep, computed from their numbers.
///
/// Numbers run from 0 with the first dimension slowest. An extension appends values to dimensions,
/// and gives the new points the next numbers, so that a number never changes its meaning.
class Space {
 public:
  /// The most points that are ever listed one by one. A search can work in a larger space.
  static constexpr std::uint64_t kMaxPoints = 10'000'000;
  /// The most points that can be numbered, so that JSON, SQLite and spreadsheets stay exact.
  static constexpr std::uint64_t kMaxNumbered = std::uint64_t{1} << 53;

  /// A position in each dimension, or the size of each.
  using Coordinates = std::vector<std::size_t>;

  /// One point with no axes.
  Space() = default;
  /// Dimensions must be numbered from 0 without gaps. `earlier` holds their sizes before each
  /// extension.
  explicit Space(std::vector<Axis> axes, std::vector<Coordinates> earlier = {});

  [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }
  [[nodiscard]] const Axis* find(std::string_view name) const;
  [[nodiscard]] Strings names() const;
  [[nodiscard]] const Coordinates& shape() const { return shapes_.back(); }
  [[nodiscard]] std::vector<Coordinates> earlier_shapes() const;
  [[nodiscard]] std::uint64_t size() const;
  [[nodiscard]] bool is_listable() const { return size() <= kMaxPoints; }
  /// Throws InputError, at `where`, unless the space is listable.
  void require_listable(const Location& where) const;

  [[nodiscard]] Coordinates coordinates(std::uint64_t point) const;
  /// The inverse of `coordinates`.
  [[nodiscard]] std::uint64_t number(const Coordinates& coordinates) const;
  /// The point that has these values, if there is one. `values` may have more.
  [[nodiscard]] std::optional<std::uint64_t> find_point(const Values& values) const;
  [[nodiscard]] Values values(const Coordinates& coordinates) const;
  [[nodiscard]] Values at(std::uint64_t point) const { return values(coordinates(point)); }

  /// What the axes of `dimension` hold at `position`, such as `threshold=9 marking_rate=2`.
  [[nodiscard]] std::string label(std::size_t dimension, std::size_t position) const;

  /// Those of `values` that do not set CC: what a point shares with its baselines.
  [[nodiscard]] Values other_axes(Values values) const;

  struct Change {
    Strings added;
    Strings removed;
  };
  /// The values by which `wanted`, which must have the same axes, differs.
  [[nodiscard]] Change change_to(const Space& wanted) const;
  /// This space with the values that `wanted` adds.
  [[nodiscard]] Space extended(const Space& wanted) const;

 private:
  /// The positions of `dimension` whose values `other` lacks.
  [[nodiscard]] Coordinates missing_from(const Space& other, std::size_t dimension) const;

  std::vector<Axis> axes_;
  std::vector<Coordinates> shapes_{1};
};

/// If the axes make more than Space::kMaxNumbered points, takes values out of the longest until
/// they do not. An axis keeps both ends, and even steps between them: even ratios if it spans a
/// wide range of numbers. Returns the names of the axes that have lost values. Throws InputError if
/// two values each are still too many.
Strings thin_axes(std::vector<Axis>& axes);

}  // namespace ibccsweep
