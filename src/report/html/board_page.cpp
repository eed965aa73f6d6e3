#include "model/assumptions.hpp"
#include "report/html/page.hpp"
#include "report/html/plain_page.hpp"
#include "report/recommendation_tables.hpp"

namespace ibccsweep {
namespace {

/// Sets what stands between backquotes as code.
void add_sentences(pugi::xml_node parent, const std::string& text) {
  const std::string safe = printable(text);
  for (bool is_code = false; const auto piece : split(safe, '`')) {
    add_element(parent, is_code ? "code" : "span", {}, std::string(piece));
    is_code = !is_code;
  }
}

void add_list(pugi::xml_node body, const char* title, const Strings& items) {
  constexpr std::size_t kMostItems = 12;
  if (items.empty()) return;
  add_element(body, "h2", {}, title);
  const auto list = add_element(body, "ul");
  for (const std::string& item : std::span(items).first(std::min(items.size(), kMostItems))) {
    add_sentences(add_element(list, "li"), item);
  }
  if (items.size() > kMostItems) {
    add_element(list, "li", {},
                fmt::format("{} has {} more.", kRecommendationFile, items.size() - kMostItems));
  }
}

void add_command(pugi::xml_node body, const std::string& before, const std::string& command) {
  add_element(add_element(body, "p", {}, before), "code", {}, printable(command));
}

}  // namespace

std::string to_html(const Recommendation& answer) {
  constexpr std::size_t kMostScenarios = 10;
  const pugi::xml_document document;
  const auto body = add_element(document.root(), "body");
  add_element(body, "h1", {},
              answer.proposes_change() ? "Proposed change to the InfiniBand fabric"
                                       : "No change is proposed");
  add_sentences(add_element(body, "p", {{"id", "verdict"}}), answer.verdict);
  add_table(body, "Options", "options", table_of_options(answer));
  add_table(body, answer.proposes_change() ? "What it does" : "Today", "scenarios",
            table_of_scenarios(answer, kMostScenarios));
  add_table(body, "What changes", "changes", table_of_changes(answer));
  if (const std::string stars = note_on_stars(answer); !stars.empty()) {
    add_element(body, "p", {}, stars);
  }
  if (!answer.files.empty()) add_command(body, "Files: ", join(answer.files, ", "));

  Strings evidence = answer.evidence;
  if (!answer.scenarios.empty()) {
    evidence.emplace_back(answer.simulated
                              ? kModelNotice
                              : "Figures that are marked as simulated come from a packet model.");
  }
  add_list(body, "What was measured, and what only simulated", evidence);
  add_list(body, "What else to know", answer.notes);
  add_list(body, "What was assumed", answer.assumptions);
  if (answer.proposes_change()) {
    add_element(body, "h2", {}, "How to go on, and how to undo it");
    add_command(body, "Next: ", answer.next_command);
    add_command(body,
                "After a deploy, this puts back the files, OpenSM and every port: ", answer.undo);
  }
  return plain_page("Tuning: ibccsweep", {"board.css"}, document);
}

}  // namespace ibccsweep
