#include <algorithm>
#include <set>

#include "campaign/yaml/parameter_reader.hpp"
#include "campaign/yaml/readers.hpp"

namespace ibccsweep {
namespace {

ParameterReader register_parameter(const Yaml& entry, Campaign& campaign) {
  ParameterReader reader(entry, campaign);
  if (const auto [first, is_new] = campaign.sweep.places.emplace(reader.name(), entry.where());
      !is_new) {
    entry.fail_at_key(fmt::format("duplicate parameter: {} is also set on line {}", reader.name(),
                                  first->second.line));
  }
  return reader;
}

/// Gives each axis its dimension. A `together` group takes the place of its first axis.
void assign_dimensions(const std::optional<Yaml>& together, std::vector<Axis>& axes) {
  std::map<std::string, std::size_t> groups;
  std::vector<Yaml> lists = together ? together->items() : std::vector<Yaml>();
  if (together && !lists.empty() && !lists.front().is_list()) lists = {*together};

  const Strings names = Space(axes).names();
  for (std::size_t group = 0; group < lists.size(); ++group) {
    const Axis* first = nullptr;
    if (lists[group].items().size() < 2) lists[group].fail("together needs at least two axes");
    for (const Yaml& item : lists[group].items()) {
      const std::string name = canonical_name(item.text());
      const auto axis = std::ranges::find(axes, name, &Axis::name);
      if (axis == axes.end()) {
        item.fail(fmt::format("{} is not an axis under sweep{}", name, did_you_mean(name, names)));
      }
      if (!groups.emplace(name, group).second) {
        item.fail(fmt::format("{} is in together twice", name));
      }
      if (first == nullptr) first = &*axis;
      if (axis->values.size() != first->values.size()) {
        item.fail(
            fmt::format("axes that go together need as many values each: {} has {}, {} has {}",
                        first->name, first->values.size(), name, axis->values.size()));
      }
    }
  }

  std::map<std::size_t, std::size_t> dimensions;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const std::size_t group = find_in(groups, axes[i].name).value_or(lists.size() + i);
    axes[i].dimension = dimensions.emplace(group, dimensions.size()).first->second;
  }
}

void check_space(const Campaign& campaign) {
  const Space& space = campaign.sweep.space;
  for (std::size_t d = 0; d < space.shape().size(); ++d) {
    std::set<std::string> seen;
    for (std::size_t i = 0; i < space.shape()[d]; ++i) {
      if (seen.insert(space.label(d, i)).second) continue;
      throw InputError(
          campaign.place(std::ranges::find(space.axes(), d, &Axis::dimension)->name),
          fmt::format("{} comes twice; use repeats to run a point again", space.label(d, i)));
    }
  }
}

}  // namespace

void read_sweep(const Yaml& root, Campaign& campaign) {
  if (const auto settings = root.find("settings")) {
    for (const Yaml& entry : settings->entries()) {
      const ParameterReader reader = register_parameter(entry, campaign);
      campaign.sweep.fixed.emplace(reader.name(), reader.value(entry));
      campaign.sweep.origins.emplace(reader.name(), Origin::campaign);
    }
  }

  const Yaml sweep = root.find("sweep").value_or(Yaml());
  std::vector<Axis> axes;
  for (std::size_t values = 0; const Yaml& entry : sweep.entries()) {
    const ParameterReader reader = register_parameter(entry, campaign);
    axes.push_back({reader.name(), reader.axis(entry)});
    constexpr std::size_t kMostValues = 5'000'000;
    values += axes.back().values.size();
    if (values > kMostValues) {
      entry.fail_at_key(
          fmt::format("with this axis the sweep has over {} values in all, which is the limit; "
                      "take larger steps",
                      grouped(kMostValues)));
    }
  }
  assign_dimensions(root.find("together"), axes);
  mark_cc_axes(axes);
  if (const Strings thinned = sweep.check_key([&] { return thin_axes(axes); }); !thinned.empty()) {
    campaign.sweep.notes.push_back(sweep.where().prefix(
        fmt::format("there are too many points to number, so these axes keep only some of their "
                    "values, spread over their whole ranges: {}; `plan` lists them",
                    join(thinned, ", "))));
  }
  campaign.sweep.space = Space(std::move(axes));
  check_space(campaign);
  campaign.mechanism->complete(campaign.sweep);
  if (const auto where = root.find("where")) {
    campaign.schedule.where =
        where->check([&] { return Expression(where->text(), {campaign.sweep.parameter_names()}); });
  }
}

}  // namespace ibccsweep
