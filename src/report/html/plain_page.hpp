#pragma once

#include <pugixml.hpp>

#include <map>
#include <string>

// For pages that have no script. The XML library escapes all text.
namespace ibccsweep {

pugi::xml_node add_element(pugi::xml_node parent, const char* tag,
                           const std::map<std::string, std::string>& attributes = {},
                           const std::string& text = {});

/// A whole page around `body`, with the style sheet of that name from templates/report.
std::string plain_page(std::string_view title, std::string_view style,
                       const pugi::xml_document& body);

}  // namespace ibccsweep
