#include "report/html/plain_page.hpp"

#include <fmt/core.h>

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

std::string plain_page(std::string_view title, std::string_view style,
                       const pugi::xml_document& body) {
  std::ostringstream text;
  body.save(text, "",
            pugi::format_raw | pugi::format_no_declaration | pugi::format_no_empty_element_tags);
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><meta name=\"viewport\" "
      "content=\"width=device-width, initial-scale=1\"><link rel=\"icon\" "
      "href=\"data:,\"><title>{}</title><style>{}</style></head>\n{}</html>\n",
      title, assets().at(fmt::format("templates/report/{}", style)), text.str());
}

}  // namespace ibccsweep
