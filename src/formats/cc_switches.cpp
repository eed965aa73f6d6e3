#include "formats/cc_switches.hpp"

#include "support/number.hpp"
#include "support/pattern.hpp"

namespace ibccsweep {

bool has_cc_on(const ConfigFile& config) {
  const auto entry = config.find("congestion_control");
  return entry && entry->value == "TRUE";
}

bool has_cc_on(const ConfigFile& config, Dialect dialect) {
  return dialect == Dialect::nvidia ? nvidia_switch(config) == nvidia::kEnable : has_cc_on(config);
}

std::string nvidia_switch(const ConfigFile& config) {
  return std::to_string(config.key_value(nvidia::kSwitch));
}

bool ignores_nvidia_cc(std::string_view bytes) {
  static const Pattern line(fmt::format(R"((?m)^[ \t]*{}[ \t]+([^\s#]+))", nvidia::kSwitch));
  const auto found = line.search_last(bytes);
  const auto value = found ? to_number(found->at(1)) : std::nullopt;
  return value != 1 && value != 2;
}

Option lasting_nvidia_switch(const ConfigFile& config) {
  return {nvidia::kSwitch,
          nvidia_switch(config) == nvidia::kEnable ? nvidia::kEnable : nvidia::kDisable};
}

}  // namespace ibccsweep
