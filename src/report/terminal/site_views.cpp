#include <fmt/core.h>

#include "report/table.hpp"
#include "report/terminal/views.hpp"
#include "report/wording.hpp"
#include "results/analysis/link_rates.hpp"

namespace ibccsweep {
namespace {

std::string describe_group(const Inspection::Group& group, std::size_t width) {
  constexpr std::array kStates{"as in the config", "compared only in part",
                               "DIFFERENT",        "NOT ANSWERING",
                               "without CC",       "exempt"};
  Strings settings;
  for (const auto& [name, value] : group.settings) {
    settings.push_back(fmt::format("{}={}", name, replace_all(value.text, " ", "-")));
  }
  const std::size_t count = group.ports.size();
  return fmt::format(
      "\n{}, {}\n{}{}",
      group.is_switch ? counted(count, "switch", "switches") : counted(count, "adapter port"),
      kStates.at(raw(group.state)), indented(join_some(group.ports, 12), width),
      settings.empty() ? "" : indented(join(settings, " "), width));
}

}  // namespace

std::string to_text(const Inspection& found, std::size_t width) {
  constexpr std::size_t kMostRows = 40;
  std::set<Guid> drifted;
  Table table{{"node", "port", "field", "wanted", "found"}};
  for (const auto& [node, port, guid, difference] : found.drift) {
    drifted.insert(guid);
    if (table.rows.size() == kMostRows) continue;
    table.rows.push_back({Value::word(node), Value::of(port), Value::word(difference.field),
                          Value::word(difference.wanted), Value::word(difference.found)});
  }
  std::string verdict = fmt::format("Every port matches {}.", found.against);
  if (!drifted.empty()) {
    verdict = fmt::format("{} from {}.", counted(drifted.size(), "port differs", "ports differ"),
                          found.against);
  } else if (std::ranges::count(found.groups, Inspection::State::uncertain,
                                &Inspection::Group::state) > 0) {
    verdict = fmt::format(
        "No difference from {} was found, but some ports could be compared only in part.",
        found.against);
  }
  std::string text = wrapped(verdict, width);
  for (const Inspection::Group& group : found.groups) text += describe_group(group, width);
  if (!drifted.empty()) text += '\n' + to_text(table);
  if (found.drift.size() > kMostRows) {
    text += fmt::format("and {} more; see --json\n", grouped(found.drift.size() - kMostRows));
  }
  for (const std::string& note : found.notes) text += '\n' + wrapped(note, width);
  return text;
}

std::string to_text(const Topology& topology) {
  Pairs rates;
  for (const auto& [rate, links] : count_rates(topology)) {
    rates.emplace_back(rate, counted(links, "link"));
  }
  return fmt::format("{} (hash {})\n{}", topology.summary(), topology.hash(), to_text(rates));
}

}  // namespace ibccsweep
