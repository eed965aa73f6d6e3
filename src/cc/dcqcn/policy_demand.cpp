// What a policy asks of the ports, and what of that cannot be checked.

#include <algorithm>

#include "cc/dcqcn/policy_file.hpp"
#include "support/pattern.hpp"

namespace ibccsweep::dcqcn {
namespace {

constexpr std::size_t kMostNamedKeywords = 8;

/// The parameters of some fields, and the kinds of port that hold them.
struct FieldList {
  Strings names;
  bool on_switches = false;
  bool on_adapters = false;

  void add(const Field& field) {
    const std::string name(field.parameter != nullptr ? field.parameter->name : field.keyword);
    if (!contains(names, name)) names.push_back(name);
    (is_on_switch(field.holder) ? on_switches : on_adapters) = true;
  }

  [[nodiscard]] std::string text() const { return join_some(names, kMostNamedKeywords); }
};

bool hints_at_ppcc(const std::string& word) {
  static const Pattern hint("algo|ppcc|^cc_(type|version)$");
  return hint.search(word).has_value();
}

}  // namespace

std::vector<Settings::Number> PolicyFile::values_of(const Field& field) const {
  const auto is_for_all = [](const Block* block) {
    return contains(std::array{"", "all_cas", "all_switches", "switch_ports"},
                    lower(block->text_of("group")));
  };
  auto blocks = blocks_for(field);
  std::erase_if(blocks, [&](const Block* block) { return !is_in_use(*block); });
  std::ranges::stable_partition(blocks, is_for_all);
  std::vector<Settings::Number> values;
  const auto add = [&](Settings::Number value) {
    if (!contains(values, value)) values.push_back(value);
  };
  for (const Block* block : blocks) add(number_in(*block, field));
  if (blocks.empty() || !is_for_all(blocks.front())) add(std::nullopt);
  return values;
}

bool PolicyFile::has_plain_profiles() const {
  return std::ranges::all_of(blocks_, [&](const Block& block) {
    const std::string list = block.text_of("vl_profiles");
    const auto names = words(list, ", \t");
    return names.empty() ||
           (std::ranges::count(names, names.front()) == std::ssize(names) &&
            std::ranges::any_of(blocks_, [&](const Block& set) {
              return set.name == "profiles" && set.text_of("name") == names.front();
            }));
  });
}

Demand PolicyFile::demand() const {
  Demand demand;
  for (const Field& field : fields()) {
    auto values = values_of(field);
    const bool is_set_everywhere = std::erase(values, std::nullopt) == 0;
    if (values.empty()) continue;
    demand.typical[field] = values.front();
    if (!is_set_everywhere) continue;
    if (values.size() == 1) {
      demand.common[field] = values.front();
      continue;
    }
    demand.choices.resize(std::max(demand.choices.size(), values.size()));
    for (std::size_t k = 0; k < values.size(); ++k) demand.choices[k][field] = values[k];
  }
  return demand;
}

std::vector<Gap> PolicyFile::gaps() const {
  FieldList differing;
  FieldList partial;
  FieldList omitted;
  for (const Field& field : fields()) {
    const auto values = values_of(field);
    const bool may_be_unset = contains(values, std::nullopt);
    if (values.size() > 1) (may_be_unset ? partial : differing).add(field);
    if (values.size() == 1 && may_be_unset) omitted.add(field);
  }

  std::vector<Gap> gaps;
  Strings unknown = unknown_words();
  if (std::erase_if(unknown, hints_at_ppcc) > 0) {
    gaps.push_back(
        {"The policy imports or selects an algorithm, so the adapters may run PPCC in place of "
         "DCQCN. ibccsweep can neither model nor verify PPCC.",
         false, true, true});
  }
  if (!differing.names.empty()) {
    gaps.push_back({fmt::format("The policy's groups differ in {}. It is not known which ports are "
                                "in which group, so a port passes with the value of any group, and "
                                "the model gives all ports the value of the widest group.",
                                differing.text()),
                    differing.on_switches, differing.on_adapters});
  }
  if (!partial.names.empty()) {
    gaps.push_back({fmt::format("Only some of the policy's groups set {}. That is not compared, "
                                "and the model gives all ports the value of those groups.",
                                partial.text()),
                    partial.on_switches, partial.on_adapters});
  }
  if (!has_plain_profiles()) {
    gaps.push_back(
        {"The policy's vl_profiles do not give every VL the same set of profiles from this file. "
         "Only VL 0 is read back, and the model takes one set for all.",
         true, false});
  }
  if (!unknown.empty()) {
    gaps.push_back({fmt::format("The policy uses {}. That is not compared or modelled, because "
                                "ibccsweep does not know such a keyword or block.",
                                join_some(unknown, kMostNamedKeywords)),
                    true, true});
  }
  if (!omitted.names.empty()) {
    const Settings typical = demand().typical;
    const auto sets_nothing_on = [&](bool is_switch) {
      return std::ranges::none_of(fields(), [&](const Field& field) {
        return is_on_switch(field.holder) == is_switch && typical[field];
      });
    };
    gaps.push_back({fmt::format("The policy leaves out {}. That is not compared, and the model "
                                "takes its own defaults for it.",
                                omitted.text()),
                    sets_nothing_on(true), sets_nothing_on(false)});
  }
  return gaps;
}

}  // namespace ibccsweep::dcqcn
