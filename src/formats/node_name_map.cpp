#include "formats/node_name_map.hpp"

#include "support/error.hpp"
#include "support/pattern.hpp"
#include "support/text.hpp"
#include "topology/dump_fields.hpp"

namespace ibccsweep {

std::map<Guid, std::string> read_node_name_map(const Source& source) {
  static const Pattern entry(R"re(^(0[xX][0-9a-fA-F]+)(?:$| +"?([^"#]*)))re");
  std::map<Guid, std::string> names;
  Location where{source};
  for (const std::string_view text : source->lines()) {
    ++where.line;
    const std::string line = printable(dump::plain_line(text));
    if (line.empty() || line.starts_with('#')) continue;
    const auto found = entry.search(line);
    if (!found) {
      throw InputError(where,
                       R"(expected a node's GUID and name, such as 0x0002c90200419cb8 "leaf-1")");
    }
    const Guid guid = located(where, [&] { return dump::guid_from(found->at(1)); });
    if (const auto name = trim(found->at(2)); !name.empty()) names.emplace(guid, name);
  }
  return names;
}

}  // namespace ibccsweep
