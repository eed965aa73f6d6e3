#include "formats/cc_switches.hpp"

namespace ibccsweep {

bool has_cc_on(const ConfigFile& config) {
  return config.meaning_of("congestion_control") == "TRUE";
}

bool has_cc_on(const ConfigFile& config, Dialect dialect) {
  return dialect == Dialect::nvidia ? nvidia_switch(config) == nvidia::kEnable : has_cc_on(config);
}

std::string nvidia_switch(const ConfigFile& config) {
  return std::to_string(config.number(nvidia::kSwitch));
}

bool ignores_nvidia_cc(std::string_view bytes) {
  const std::string value = nvidia_switch(try_parse_config(bytes).value_or(ConfigFile()));
  return value != nvidia::kDisable && value != nvidia::kEnable;
}

Option lasting_nvidia_switch(const ConfigFile& config) {
  return {nvidia::kSwitch,
          nvidia_switch(config) == nvidia::kEnable ? nvidia::kEnable : nvidia::kDisable};
}

}  // namespace ibccsweep
