#include "report/html/plain_page.hpp"

#include <fmt/core.h>

#include <span>
#include <sstream>

#include "support/assets/assets.hpp"

namespace ibccsweep {

pugi::xml_node add_element(pugi::xml_node parent, const char* tag,
                           const std::map<std::string, std::string>& attributes,
                           const std::string& text) {
  pugi::xml_node node = parent.append_child(tag);
  for (const auto& [name, value] : attributes) {
    node.append_attribute(name.c_str()).set_value(value.c_str());
  }
  if (!text.empty()) node.text().set(text.c_str());
  return node;
}

void add_table(pugi::xml_node body, const char* title, const char* id, const TextRows& rows) {
  if (rows.size() < 2) return;
  add_element(body, "h2", {}, title);
  const auto table = add_element(body, "table", {{"id", id}});
  const auto heading = add_element(add_element(table, "thead"), "tr");
  for (const std::string& name : rows.front()) add_element(heading, "th", {{"scope", "col"}}, name);
  const auto content = add_element(table, "tbody");
  for (const Strings& row : std::span(rows).subspan(1)) {
    const auto line = add_element(content, "tr");
    add_element(line, "th", {{"scope", "row"}}, row.front());
    for (std::size_t column = 1; column < row.size(); ++column) {
      add_element(line, "td", {{"data-name", rows.front()[column]}}, row[column]);
    }
  }
}

std::string plain_page(std::string_view title, const Strings& styles,
                       const pugi::xml_document& body) {
  std::string style;
  for (const std::string& name : styles) style += assets().at("templates/report/" + name);
  std::ostringstream text;
  body.save(text, "",
            pugi::format_raw | pugi::format_no_declaration | pugi::format_no_empty_element_tags);
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><meta name=\"viewport\" "
      "content=\"width=device-width, initial-scale=1\"><link rel=\"icon\" "
      "href=\"data:,\"><title>{}</title><style>{}</style></head>\n{}</html>\n",
      title, style, text.str());
}

}  // namespace ibccsweep
