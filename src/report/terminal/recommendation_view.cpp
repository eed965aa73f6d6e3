#include "model/assumptions.hpp"
#include "report/table.hpp"
#include "report/terminal/views.hpp"

namespace ibccsweep {
namespace {

std::string amount_of(const Recommendation::Change& change, double value) {
  const auto share = change.share_of_links(value);
  return fmt::format(
      "{:.{}f} {:<4} {:>4}", value, static_cast<int>(value < 10) + static_cast<int>(value < 1000),
      kMetricUnits[change.metric.unit], share ? fmt::format("{:.0f}%", 100 * *share) : "");
}

std::string change_in_words(const Recommendation::Change& change) {
  const double factor = change.metric.direction == Direction::minimize
                            ? change.before / change.after
                            : change.after / change.before;
  return factor >= 2 ? fmt::format("{:.1f} times better", factor)
                     : fmt::format("{:+.1f}%", std::round(1000 * change.gain()) / 10 + 0.0);
}

std::string table_of_changes(const Recommendation& answer) {
  std::size_t width = 0;
  for (const auto& change : answer.scenarios) width = std::max(width, change.description.size());
  const auto line = [&](std::string_view name, std::string_view before, std::string_view after,
                        std::string_view gain) {
    std::string text =
        answer.proposes_change()
            ? fmt::format("{:<{}}  {:>16}  {:>16}  {}", name, width, before, after, gain)
            : fmt::format("{:<{}}  {:>16}", name, width, before);
    return text.erase(text.find_last_not_of(' ') + 1) + '\n';
  };
  std::string text = line("", "now", "tuned", "gain");
  for (const auto& change : answer.scenarios) {
    text += line(change.description, amount_of(change, change.before),
                 amount_of(change, change.after), change_in_words(change));
  }
  return text +
         "The percentages beside a figure are its share of what the hosts' own links allow.\n";
}

/// A line for each assumption: what is left of the victim's gain, and the worst loss.
std::string further_checks(const Recommendation& answer) {
  Pairs lines;
  for (const auto& first : answer.checks) {
    if (std::ranges::count(lines, first.assumption, [](const auto& line) { return line.first; }) >
        0) {
      continue;
    }
    double worst = 0;
    for (const auto& change : answer.checks) {
      worst = std::max(worst, change.assumption == first.assumption ? -change.gain() : 0);
    }
    lines.emplace_back(first.assumption, fmt::format("victim {}, worst loss {:.1f}%",
                                                     change_in_words(first), 100 * worst));
  }
  return "Also checked with\n" + to_text(lines);
}

}  // namespace

std::string to_text(const Recommendation& answer, std::size_t width) {
  Strings parts{wrapped(answer.verdict, width)};
  if (!answer.scenarios.empty()) parts.push_back(table_of_changes(answer));
  if (answer.proposes_change() && !answer.checks.empty()) parts.push_back(further_checks(answer));
  Strings settings;
  for (const auto& [name, value] : answer.settings) settings.push_back(name + '=' + value.text);
  if (!settings.empty()) parts.push_back(wrapped("Settings: " + join(settings, " "), width));
  for (const std::string& note : answer.notes) parts.push_back(wrapped(note, width));
  std::string assumed = "Assumed\n";
  for (const std::string& assumption : answer.assumptions) {
    assumed += "- " + join(words(wrapped(assumption, width - 2), "\n"), "\n  ") + '\n';
  }
  parts.push_back(assumed);
  if (answer.simulated && !answer.scenarios.empty()) {
    parts.push_back(wrapped(kModelNotice, width));
  }
  if (!answer.next_command.empty()) parts.push_back(fmt::format("Next: {}\n", answer.next_command));
  return join(parts, "\n");
}

}  // namespace ibccsweep
