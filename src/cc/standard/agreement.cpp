#include <algorithm>

#include "cc/standard/parts.hpp"

namespace ibccsweep::standard {
namespace {

/// The parameters that one device has a say in.
Values read_device(Settings settings, bool is_switch) {
  settings.switch_map = settings.level_map = 0;
  for (unsigned level = 0; level < kServiceLevels; ++level) {
    if (settings.adapters.levels.at(level) != LevelSetting()) settings.level_map |= 1U << level;
  }
  Values values = to_values(settings, preset_name(settings.table).value_or("current"));
  for (const Field& field : fields()) {
    const bool of_switch = field.parameter.option.starts_with("cc_sw_");
    if (of_switch != is_switch) values.erase(std::string(field.parameter.name));
    for (unsigned level = 0;
         !is_switch && field.holder == Field::Holder::level && level < kServiceLevels; ++level) {
      values.emplace(field.parameter.name_for(level), field.get(settings, level));
    }
  }
  return values;
}

Values agreed(const std::vector<Settings>& devices, bool is_switch) {
  if (devices.empty()) return {};
  Values common = read_device(devices.front(), is_switch);
  for (const Settings& device : devices) {
    if (device == devices.front()) continue;
    const Values own = read_device(device, is_switch);
    std::erase_if(common,
                  [&](const auto& entry) { return find_in(own, entry.first) != entry.second; });
  }
  return common;
}

}  // namespace

Values agreed_values(const std::vector<Settings>& switches, const std::vector<Settings>& adapters) {
  Values values = agreed(adapters, false);
  values.merge(agreed(switches, true));
  return values;
}

}  // namespace ibccsweep::standard
