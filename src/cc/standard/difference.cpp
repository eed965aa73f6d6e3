#include <fmt/core.h>

#include <algorithm>

#include "cc/standard/fields.hpp"
#include "cc/standard/parts.hpp"

namespace ibccsweep::standard {
namespace {

void compare(Field::Holder holder, const Settings& wanted, const Settings& found,
             std::vector<Difference>& differences) {
  const unsigned levels = holder == Field::Holder::level ? kServiceLevels : 1;
  for (const Field& field : fields()) {
    if (field.holder != holder || field.parameter.kind == Parameter::Kind::table) continue;
    for (unsigned level = 0; level < levels; ++level) {
      const Value want = field.get(wanted, level);
      const Value have = field.get(found, level);
      if (want == have) continue;
      differences.push_back(
          {levels > 1 ? field.parameter.name_for(level) : std::string(field.parameter.name),
           want.text, have.text});
    }
  }
}

}  // namespace

std::vector<Difference> switch_differences(const Settings& wanted, const Settings& found) {
  std::vector<Difference> differences;
  if (wanted.switches != found.switches) {
    compare(Field::Holder::switches, wanted, found, differences);
  }
  return differences;
}

std::vector<Difference> adapter_differences(const Settings& wanted, const Settings& found) {
  std::vector<Difference> differences;
  if (wanted.adapters != found.adapters) {
    compare(Field::Holder::adapter, wanted, found, differences);
    compare(Field::Holder::level, wanted, found, differences);
  }

  const auto& want = wanted.table.entries;
  const auto& have = found.table.entries;
  if (want.size() != have.size()) {
    differences.push_back({"cct", counted(want.size(), "entry", "entries"),
                           counted(have.size(), "entry", "entries")});
  } else if (const auto [a, b] = std::ranges::mismatch(want, have); a != want.end()) {
    differences.push_back({fmt::format("cct[{}]", a - want.begin()), a->text(), b->text()});
  }
  return differences;
}

}  // namespace ibccsweep::standard
