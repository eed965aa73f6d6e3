#include "opensm/cc_options.hpp"

#include "cc/mask.hpp"
#include "support/number.hpp"
#include "support/pattern.hpp"

namespace ibccsweep {
namespace {

using Kind = Parameter::Kind;

constexpr std::string_view kNoTable = "(null)";

std::string level_key(const Parameter& parameter, unsigned level) {
  return fmt::format("{} {}", parameter.option, level);
}

std::string option_value(const Parameter& parameter, const Settings& settings, unsigned level) {
  if (parameter.kind == Kind::table) {
    return settings.table.entries.empty() ? std::string(kNoTable) : settings.table.text();
  }
  if (parameter.kind == Kind::ports) return format_hex_mask(settings.switches.*parameter.mask);
  if (parameter.kind == Kind::entry) return parameter.get(settings).text;
  const unsigned bits = parameter.bits(settings, level);
  if (!parameter.hex) return std::to_string(bits);
  const bool wide = parameter.kind == Kind::levels || parameter.kind == Kind::port_control;
  return fmt::format("0x{:0{}x}", bits, wide ? 4 : 2);
}

void read_value(const Parameter& parameter, const ConfigFile::Entry& entry, unsigned level,
                Settings& settings) {
  located(entry.where, [&] {
    const std::string& text = entry.value;
    if (parameter.kind == Kind::table) {
      settings.table = text == kNoTable ? CongestionTable{} : CongestionTable::parse(text);
    } else if (parameter.kind == Kind::ports) {
      settings.switches.*parameter.mask = parse_hex_mask(parameter.option, text);
    } else if (parameter.kind == Kind::levels) {
      settings.level_map =
          static_cast<unsigned>(parse_integer(parameter.option, text, 0, kAllLevels));
    } else {
      parameter.set(settings, parameter.parse(text), level);
    }
  });
}

/// A config that ibccsweep wrote has all 16 SLs in its map, in order to send zeros to those where
/// CC is off. Returns the SLs of `map` that have any other value; nothing if no SL has a line.
std::optional<unsigned> levels_with_values(const ConfigFile& config, unsigned map) {
  std::optional<unsigned> levels;
  for (const Parameter& parameter : cc_parameters()) {
    if (parameter.holder != Parameter::Holder::level) continue;
    for (unsigned level = 0; level < kServiceLevels; ++level) {
      const auto entry = config.find(level_key(parameter, level));
      if (!entry || !has_level(map, level)) continue;
      levels = levels.value_or(0) | (to_number(entry->value) == 0 ? 0 : 1U << level);
    }
  }
  return levels;
}

/// Once the file sets a field for one SL, the others have OpenSM's zero.
void read_levels(const Parameter& parameter, const ConfigFile& config, Settings& settings) {
  Settings read = settings;
  bool any = false;
  for (unsigned level = 0; level < kServiceLevels; ++level) {
    parameter.set(read, Value::of(0), level);
    const auto entry = config.find(level_key(parameter, level));
    if (!entry || !has_level(settings.level_map, level)) continue;
    read_value(parameter, *entry, level, read);
    any = true;
  }
  if (any) settings = read;
}

}  // namespace

Options cc_options(const Settings& settings) {
  Options options{{"congestion_control", "TRUE"}};
  for (const Parameter& parameter : cc_parameters()) {
    if (parameter.holder != Parameter::Holder::level) {
      options.push_back({std::string(parameter.option), option_value(parameter, settings, 0)});
      continue;
    }
    for (unsigned level = 0; level < kServiceLevels; ++level) {
      if (!has_level(settings.level_map, level)) continue;
      options.push_back({level_key(parameter, level), option_value(parameter, settings, level)});
    }
  }
  return options;
}

bool is_cc_option(std::string_view key) {
  const std::string_view name = split(key, ' ').front();
  return name == "congestion_control" || find_parameter(name);
}

bool has_cc_on(const ConfigFile& config) {
  const auto entry = config.find("congestion_control");
  return entry && entry->value == "TRUE";
}

Settings read_cc_options(const ConfigFile& config, Settings start,
                         const std::function<bool(const Parameter&)>& skip) {
  for (const Parameter& parameter : cc_parameters()) {
    if (skip && skip(parameter)) continue;
    if (parameter.holder == Parameter::Holder::level) {
      read_levels(parameter, config, start);
    } else if (const auto entry = config.find(parameter.option)) {
      read_value(parameter, *entry, 0, start);
    }
  }
  return start;
}

unsigned levels_with_cc_on(const ConfigFile& config, unsigned map) {
  const auto levels = levels_with_values(config, map);
  if (levels.value_or(0) != 0) return *levels;
  return levels && map == kAllLevels ? 0 : map;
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
