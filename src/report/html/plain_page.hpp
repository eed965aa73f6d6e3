#pragma once

#include <pugixml.hpp>

#include <map>
#include <string>

#include "report/recommendation_tables.hpp"

// For pages that have no script. The XML library escapes all text.
namespace ibccsweep {

pugi::xml_node add_element(pugi::xml_node parent, const char* tag,
                           const std::map<std::string, std::string>& attributes = {},
                           const std::string& text = {});

/// Adds a heading and a table, unless that has no rows beyond its first. On a phone each row
/// becomes a card, in which a cell shows the heading of its column.
void add_table(pugi::xml_node body, const char* title, const char* id, const TextRows& rows);

/// A whole page around `body`, with the style sheets of those names from templates/report.
std::string plain_page(std::string_view title, const Strings& styles,
                       const pugi::xml_document& body);

}  // namespace ibccsweep
