#include "cc/space.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <set>

namespace ibccsweep {
namespace {

std::uint64_t volume(const Space::Coordinates& shape, std::size_t from = 0) {
  return std::accumulate(shape.begin() + static_cast<std::ptrdiff_t>(from), shape.end(),
                         std::uint64_t{1}, std::multiplies());
}

}  // namespace

Space::Space(std::vector<Axis> axes, std::vector<Coordinates> earlier)
    : axes_(std::move(axes)), shapes_(std::move(earlier)) {
  Coordinates& shape = shapes_.emplace_back();
  for (const Axis& axis : axes_) {
    shape.resize(std::max(shape.size(), axis.dimension + 1));
    shape[axis.dimension] = axis.values.size();
  }
}

const Axis* Space::find(std::string_view name) const {
  const auto found = std::ranges::find(axes_, name, &Axis::name);
  return found == axes_.end() ? nullptr : &*found;
}

Strings Space::names() const {
  Strings names;
  for (const Axis& axis : axes_) names.push_back(axis.name);
  return names;
}

std::vector<Space::Coordinates> Space::earlier_shapes() const {
  return {shapes_.begin(), shapes_.end() - 1};
}

std::uint64_t Space::size() const { return volume(shape()); }

void Space::require_listable(const Location& where) const {
  if (is_listable()) return;
  throw InputError(
      where,
      fmt::format("the sweep has {} points, over the limit of 10 million for a grid; use fewer "
                  "values, or together, or `run` it with search: {{method: adaptive, budget: 200}}",
                  grouped(size())));
}

Space::Coordinates Space::coordinates(std::uint64_t point) const {
  const auto now = std::ranges::find_if(shapes_, [&](const auto& s) { return point < volume(s); });
  // The points that an extension added fill its box, less the box before it, in the usual order.
  const Coordinates* hole = now == shapes_.begin() ? nullptr : &*std::prev(now);
  if (hole != nullptr) point -= volume(*hole);

  Coordinates result(now->size());
  for (std::size_t d = 0; d < result.size(); ++d) {
    std::uint64_t slice = volume(*now, d + 1);
    if (hole != nullptr) {
      const std::uint64_t holed_slice = slice - volume(*hole, d + 1);
      if (point < (*hole)[d] * holed_slice) {
        slice = holed_slice;
      } else {
        point -= (*hole)[d] * holed_slice;
        result[d] = (*hole)[d];
        hole = nullptr;
      }
    }
    result[d] += point / slice;
    point %= slice;
  }
  return result;
}

std::uint64_t Space::number(const Coordinates& coordinates) const {
  if (shapes_.size() == 1) {
    std::uint64_t point = 0;
    for (std::size_t d = 0; d < coordinates.size(); ++d) {
      point = (point * shape()[d]) + coordinates[d];
    }
    return point;
  }
  const auto holds = [&](const Coordinates& shape) {
    return std::ranges::equal(coordinates, shape, std::less());
  };
  // Within one extension's box, numbers rise with the coordinates.
  const auto box = std::ranges::find_if(shapes_, holds);
  std::uint64_t first = box == shapes_.begin() ? 0 : volume(*std::prev(box));
  for (std::uint64_t last = volume(*box) - 1; first < last;) {
    const std::uint64_t middle = std::midpoint(first, last);
    if (this->coordinates(middle) < coordinates) {
      first = middle + 1;
    } else {
      last = middle;
    }
  }
  return first;
}

std::optional<std::uint64_t> Space::find_point(const Values& values) const {
  Coordinates place(shape().size());
  for (std::size_t d = 0; d < place.size(); ++d) {
    const auto differs = [&](const Axis& axis) {
      return axis.dimension == d && find_in(values, axis.name) != axis.values[place[d]];
    };
    while (std::ranges::any_of(axes_, differs)) {
      if (++place[d] == shape()[d]) return std::nullopt;
    }
  }
  return number(place);
}

Values Space::values(const Coordinates& coordinates) const {
  Values values;
  for (const Axis& axis : axes_) {
    values.emplace(axis.name, axis.values[coordinates[axis.dimension]]);
  }
  return values;
}

Values Space::other_axes(Values values) const {
  for (const Axis& axis : axes_) {
    if (axis.sets_cc) values.erase(axis.name);
  }
  return values;
}

std::string Space::label(std::size_t dimension, std::size_t position) const {
  Strings parts;
  for (const Axis& axis : axes_) {
    if (axis.dimension == dimension) parts.push_back(axis.name + '=' + axis.values[position].text);
  }
  return join(parts, " ");
}

Space::Coordinates Space::missing_from(const Space& other, std::size_t dimension) const {
  std::set<std::string> known;
  for (std::size_t i = 0; i < other.shape()[dimension]; ++i) {
    known.insert(other.label(dimension, i));
  }
  Coordinates missing;
  for (std::size_t i = 0; i < shape()[dimension]; ++i) {
    if (!known.contains(label(dimension, i))) missing.push_back(i);
  }
  return missing;
}

Space::Change Space::change_to(const Space& wanted) const {
  Change change;
  for (std::size_t d = 0; d < shape().size(); ++d) {
    for (const auto i : wanted.missing_from(*this, d)) change.added.push_back(wanted.label(d, i));
    for (const auto i : missing_from(wanted, d)) change.removed.push_back(label(d, i));
  }
  return change;
}

Space Space::extended(const Space& wanted) const {
  std::vector<Axis> axes = axes_;
  for (std::size_t a = 0; a < axes.size(); ++a) {
    for (const auto i : wanted.missing_from(*this, axes[a].dimension)) {
      axes[a].values.push_back(wanted.axes_[a].values[i]);
    }
  }
  const Space result(std::move(axes), shapes_);
  if (std::accumulate(result.shape().begin(), result.shape().end(), 1.0, std::multiplies<>()) >
      kMaxNumbered) {
    throw InputError(
        "with the added values, the sweep would have more points than can be numbered");
  }
  return result.size() == size() ? *this : result;
}

}  // namespace ibccsweep
