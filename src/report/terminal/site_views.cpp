#include <fmt/core.h>

#include "report/table.hpp"
#include "report/terminal/views.hpp"
#include "report/wording.hpp"
#include "results/analysis/link_rates.hpp"

namespace ibccsweep {
namespace {

std::string indented(std::string_view text, std::size_t width) {
  return "  " + join(words(wrapped(text, width - 2), "\n"), "\n  ") + '\n';
}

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

std::string rates_of(const HotspotReport& report, const std::vector<PortRef>& senders) {
  Strings names;
  for (const PortRef sender : senders) {
    names.push_back(fmt::format("{} ({})", port_name(report, sender), rate_of(report, sender)));
  }
  return join_some(names, 8);
}

std::string describe_cause(const HotspotReport& report, const CongestionTree& tree) {
  using Cause = CongestionTree::Cause;
  const std::string rate = report.topology.port(tree.root).rate.value_or(LinkRate()).text();
  if (tree.cause == Cause::degraded_link) {
    return fmt::format(
        "a degraded link: it runs at {}, slower than the others on its switch. Look at the cable "
        "before you tune CC",
        rate);
  }
  if (tree.cause == Cause::slow_receiver) {
    return "a slow receiver: the host takes in less than its link could bring";
  }
  return tree.cause == Cause::overload ? "overloaded: more is sent to it than its link can carry"
                                       : "waiting for something that the counters do not show";
}

std::string describe_tree(const HotspotReport& report, const CongestionTree& tree,
                          std::size_t width) {
  constexpr std::size_t kMostVictims = 10;
  std::string text =
      '\n' + wrapped(fmt::format("{} to {}, at {}, is {}.", port_name(report, tree.root),
                                 report.names[report.peer(tree.root).node],
                                 rate_of(report, tree.root), describe_cause(report, tree)),
                     width);
  if (const auto events = find_in(report.logged_events, tree.root.node)) {
    text += fmt::format("  Its switch logged {}.\n", counted(*events, "congestion event"));
  }
  if (const auto senders = report.senders_behind(tree, tree.root); !senders.empty()) {
    text += indented(
        "Held up are these senders, whether they cause the congestion or only share its links: " +
            rates_of(report, senders),
        width);
  }
  std::vector<PortRef> links;
  for (const auto& victim : tree.victims) {
    if (report.topology.nodes[victim.port.node].is_switch()) links.push_back(victim.port);
  }
  std::ranges::stable_sort(links, std::greater(),
                           [&](PortRef port) { return report.sample(port).waiting; });
  for (const PortRef port : std::span(links).first(std::min(links.size(), kMostVictims))) {
    text += indented(fmt::format("Victim: {} to {} {}. Behind it: {}", port_name(report, port),
                                 report.names[report.peer(port).node], waiting_of(report, port),
                                 rates_of(report, report.senders_behind(tree, port))),
                     width);
  }
  return links.size() > kMostVictims ? text + fmt::format("  {} more links wait; see --json.\n",
                                                          links.size() - kMostVictims)
                                     : text;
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

std::string to_text(const HotspotReport& report, std::size_t width) {
  constexpr std::size_t kMostTrees = 5;
  std::string text = wrapped(verdict_of(report), width);
  const auto& trees = report.congestion.trees;
  for (const CongestionTree& tree : std::span(trees).first(std::min(trees.size(), kMostTrees))) {
    text += describe_tree(report, tree, width);
  }
  Strings slow;
  for (const PortRef port : report.congestion.degraded) {
    slow.push_back(fmt::format("{} ({})", port_name(report, port),
                               report.topology.port(port).rate.value_or(LinkRate()).text()));
  }
  if (!slow.empty()) {
    text += '\n' +
            wrapped(fmt::format("These links are slower than the other links of their switch: {}.",
                                join_some(slow, 8)),
                    width);
  }
  for (const std::string& note : report.notes) text += '\n' + wrapped(note, width);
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
