#include "cc/standard/options.hpp"

#include "cc/mask.hpp"
#include "support/number.hpp"

namespace ibccsweep::standard {
namespace {

using Kind = Parameter::Kind;

constexpr std::string_view kNoTable = "(null)";

std::string level_key(const Field& field, unsigned level) {
  return fmt::format("{} {}", field.parameter.option, level);
}

std::string option_value(const Field& field, const Settings& settings, unsigned level) {
  if (field.parameter.kind == Kind::table) {
    return settings.table.entries.empty() ? std::string(kNoTable) : settings.table.text();
  }
  if (field.parameter.kind == Kind::ports) return format_hex_mask(settings.switches.*field.mask);
  if (field.parameter.kind == Kind::entry) return field.get(settings).text;
  const unsigned bits = field.bits(settings, level);
  if (!field.hex) return std::to_string(bits);
  const bool wide = field.parameter.kind == Kind::levels || field.parameter.kind == Kind::choice;
  return fmt::format("0x{:0{}x}", bits, wide ? 4 : 2);
}

void read_value(const Field& field, const ConfigFile::Entry& entry, unsigned level,
                Settings& settings) {
  located(entry.where, [&] {
    const std::string& text = entry.meaning;
    if (field.parameter.kind == Kind::table) {
      settings.table = text == kNoTable ? CongestionTable{} : CongestionTable::parse(text);
    } else if (field.parameter.kind == Kind::ports) {
      settings.switches.*field.mask = parse_hex_mask(field.parameter.option, text);
    } else if (field.parameter.kind == Kind::levels) {
      settings.level_map =
          static_cast<unsigned>(parse_integer(field.parameter.option, text, 0, kAllLevels));
    } else {
      field.set(settings, field.parameter.parse(text), level);
    }
  });
}

/// Once the file sets a field for one SL, the others have OpenSM's zero.
void read_levels(const Field& field, const ConfigFile& config, Settings& settings) {
  Settings read = settings;
  bool any = false;
  for (unsigned level = 0; level < kServiceLevels; ++level) {
    field.set(read, Value::of(0), level);
    const auto entry = config.find(level_key(field, level));
    if (!entry || !has_level(settings.level_map, level)) continue;
    read_value(field, *entry, level, read);
    any = true;
  }
  if (any) settings = read;
}

}  // namespace

Options cc_options(const Settings& settings) {
  Options options{{"congestion_control", "TRUE"}};
  for (const Field& field : fields()) {
    if (field.holder != Field::Holder::level) {
      options.push_back({std::string(field.parameter.option), option_value(field, settings, 0)});
      continue;
    }
    for (unsigned level = 0; level < kServiceLevels; ++level) {
      if (!has_level(settings.level_map, level)) continue;
      options.push_back({level_key(field, level), option_value(field, settings, level)});
    }
  }
  return options;
}

Settings read_cc_options(const ConfigFile& config, Settings start,
                         const std::function<bool(const Parameter&)>& skip) {
  for (const Field& field : fields()) {
    if (skip && skip(field.parameter)) continue;
    if (field.holder == Field::Holder::level) {
      read_levels(field, config, start);
    } else if (const auto entry = config.find(field.parameter.option)) {
      read_value(field, *entry, 0, start);
    }
  }
  return start;
}

unsigned levels_with_cc_on(const ConfigFile& config, unsigned map) {
  // A config that ibccsweep wrote has all 16 SLs in its map, in order to send zeros to those where
  // CC is off. So only SLs with another value count.
  std::optional<unsigned> levels;  // stays empty if no SL has a line
  for (const Field& field : fields()) {
    if (field.holder != Field::Holder::level) continue;
    for (unsigned level = 0; level < kServiceLevels; ++level) {
      const auto entry = config.find(level_key(field, level));
      if (!entry || !has_level(map, level)) continue;
      levels = levels.value_or(0) | (entry->meaning == "0" ? 0 : 1U << level);
    }
  }
  if (levels.value_or(0) != 0) return *levels;
  return levels && map == kAllLevels ? 0 : map;
}

Strings options_not_sent(const ConfigFile& config) {
  if (!config.has_cc_on(kUpstreamOpenSm)) return {};
  Strings keys;
  const auto add_if = [&](bool is_left_out, const std::string& key) {
    const std::string value = config.meaning_of(key).value_or("0");
    if (is_left_out && value.find_first_not_of("0x:") != std::string::npos) keys.push_back(key);
  };
  const std::uint64_t switch_map = config.number("cc_sw_cong_setting_control_map");
  const auto level_map = static_cast<unsigned>(config.number("cc_ca_cong_setting_control_map"));
  for (const Field& field : fields()) {
    add_if(field.map_bit != 0 && (switch_map & field.map_bit) == 0,
           std::string(field.parameter.option));
    for (unsigned level = 0; field.holder == Field::Holder::level && level < kServiceLevels;
         ++level) {
      add_if(!has_level(level_map, level), level_key(field, level));
    }
  }
  return keys;
}

Settings settings_of(const ConfigFile& config) {
  if (!config.has_cc_on(kUpstreamOpenSm)) return {};
  return read_cc_options(config, {.switch_map = 0, .level_map = 0}).complete();
}

}  // namespace ibccsweep::standard
