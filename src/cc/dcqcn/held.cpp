#include "cc/dcqcn/attributes.hpp"
#include "cc/dcqcn/parts.hpp"

namespace ibccsweep::dcqcn {
namespace {

/// For each value of a field, the name of the first port that has it.
using Holders = std::map<std::uint32_t, const std::string*>;

std::map<std::string, Holders> holders_by_field(std::span<const RestoreRules::HeldState> ports) {
  std::map<std::string, Holders> by_field;
  for (const auto& [name, is_switch, state] : ports) {
    for (const Settings& settings : settings_in(is_switch, state)) {
      for (const Field& field : fields()) {
        if (const auto value = settings[field]) by_field[field.name].emplace(*value, &name);
      }
    }
  }
  return by_field;
}

}  // namespace

Settings settings_held_by(std::span<const RestoreRules::HeldState> ports) {
  auto by_field = holders_by_field(ports);
  const bool switches_mark = by_field["enable"].contains(1);
  const bool adapters_act =
      by_field["enable_react"].contains(1) || by_field["enable_notify"].contains(1);

  Settings held;
  for (const Field& field : fields()) {
    const Holders& holders = by_field[field.name];
    if (holders.size() == 1 && field.can_hold(holders.begin()->first)) {
      held[field] = holders.begin()->first;
    } else if (!holders.empty() && (is_on_switch(field.holder) ? switches_mark : adapters_act)) {
      const auto& [value, name] = *holders.begin();
      const auto& [other_value, other_name] = *holders.rbegin();
      throw InputError(
          "no policy could put back what the ports hold now: {} is {} on {}, {}. Have NVIDIA's "
          "OpenSM give all ports the same policy first, or list the odd ones under fabric.exempt; "
          "or set subnet_manager.read_back: ibdiagnet, which restores by the site's own policy "
          "alone",
          field.name, value, *name,
          holders.size() > 1 ? fmt::format("and {} on {}", other_value, *other_name)
                             : "which is a value that no policy can set");
    }
  }
  // NVIDIA's OpenSM may well refuse a profile that ends before it starts.
  for (unsigned profile = 1; profile <= kProfiles && !switches_mark; ++profile) {
    Settings::Number& least = held[fmt::format("profile{}_min", profile)];
    Settings::Number& most = held[fmt::format("profile{}_max", profile)];
    if (!least || least >= most) least = most = std::nullopt;
  }
  return held;
}

}  // namespace ibccsweep::dcqcn
