#include "cc/difference.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cc/parameter.hpp"

namespace ibccsweep {
namespace {

using Holder = Parameter::Holder;

void compare(Holder holder, const Settings& wanted, const Settings& found,
             std::vector<Difference>& differences) {
  const unsigned levels = holder == Holder::level ? kServiceLevels : 1;
  for (const Parameter& parameter : cc_parameters()) {
    if (parameter.holder != holder || parameter.kind == Parameter::Kind::table) continue;
    for (unsigned level = 0; level < levels; ++level) {
      const Value want = parameter.get(wanted, level);
      const Value have = parameter.get(found, level);
      if (want == have) continue;
      differences.push_back({levels > 1 ? parameter.name_for(level) : std::string(parameter.name),
                             want.text, have.text});
    }
  }
}

}  // namespace

std::vector<Difference> switch_differences(const Settings& wanted, const Settings& found) {
  std::vector<Difference> differences;
  if (wanted.switches != found.switches) compare(Holder::switches, wanted, found, differences);
  return differences;
}

std::vector<Difference> adapter_differences(const Settings& wanted, const Settings& found) {
  std::vector<Difference> differences;
  if (wanted.adapters != found.adapters) {
    compare(Holder::adapter, wanted, found, differences);
    compare(Holder::level, wanted, found, differences);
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

}  // namespace ibccsweep
