#include "model/assumptions.hpp"
#include "report/recommendation_tables.hpp"
#include "report/table.hpp"
#include "report/terminal/views.hpp"

namespace ibccsweep {
namespace {

/// Aligns the first `columns` of each row. Any further cell goes on lines of its own below the row.
std::string laid_out(const TextRows& rows, std::size_t columns, std::size_t width,
                     std::string_view label = {}) {
  std::vector<std::size_t> widths(std::min(columns, rows.front().size()));
  for (const Strings& row : rows) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      widths[column] = std::max(widths[column], display_width(row[column]));
    }
  }
  std::string text;
  for (const Strings& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < widths.size(); ++column) {
      line += padded(row[column], widths[column], false) + "  ";
    }
    text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
    if (label.empty() || &row == &rows.front() || row.back().empty()) continue;
    text +=
        "    " +
        join(words(wrapped(fmt::format("{}: {}", label, row.back()), width - 4), "\n"), "\n    ") +
        '\n';
  }
  return text;
}

}  // namespace

std::string to_text(const Recommendation& answer, std::size_t width) {
  constexpr std::size_t kMostScenarios = 30;
  Strings parts{wrapped(answer.verdict, width)};
  if (!answer.options.empty()) {
    parts.push_back(laid_out(table_of_options(answer), 4, width, "worst case"));
  }
  if (!answer.scenarios.empty()) {
    parts.push_back(laid_out(table_of_scenarios(answer, kMostScenarios), 4, width));
  }
  if (!answer.changes.empty()) {
    const std::string stars = note_on_stars(answer);
    parts.push_back(laid_out(table_of_changes(answer), 3, width) +
                    (stars.empty() ? "" : wrapped(stars, width)));
  }
  if (!answer.evidence.empty()) parts.push_back(wrapped(join(answer.evidence, " "), width));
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
