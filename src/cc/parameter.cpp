#include "cc/parameter.hpp"

#include <array>
#include <bit>
#include <cmath>

#include "cc/mask.hpp"
#include "support/choices.hpp"
#include "support/error.hpp"
#include "support/time.hpp"

namespace ibccsweep {
namespace {

using Kind = Parameter::Kind;
using Holder = Parameter::Holder;

constexpr Choices<unsigned, 2> kPortControls{{"qp", "sl"}};

template <unsigned Settings::* Field>
unsigned& in_message(Settings& settings, unsigned /*level*/) {
  return settings.*Field;
}

template <unsigned SwitchSetting::* Field>
unsigned& in_switch(Settings& settings, unsigned /*level*/) {
  return settings.switches.*Field;
}

template <unsigned AdapterSetting::* Field>
unsigned& in_adapter(Settings& settings, unsigned /*level*/) {
  return settings.adapters.*Field;
}

template <unsigned LevelSetting::* Field>
unsigned& in_level(Settings& settings, unsigned level) {
  return settings.adapters.levels.at(level).*Field;
}

// In the order of opensm.conf. The defaults are those of the example in ibccconfig(8).
constexpr auto kParameters = std::to_array<Parameter>({
    {.name = "switch_control_map",
     .option = "cc_sw_cong_setting_control_map",
     .holder = Holder::message,
     .max = switch_field::kAll,
     .hex = true,
     .fallback = "0x1f",
     .help =
         "bits 0-4 select victim mask, credit mask, threshold and size, starvation, marking rate",
     .overflow = "switches know only bits 0-4",
     .number = in_message<&Settings::switch_map>},
    {.name = "victim_mask",
     .option = "cc_sw_cong_setting_victim_mask",
     .kind = Kind::ports,
     .max = 254,
     .map_bit = switch_field::kVictimMask,
     .fallback = "all",
     .help = "switch ports that mark packets even when they lack credits themselves",
     .mask = &SwitchSetting::victim_mask},
    {.name = "credit_mask",
     .option = "cc_sw_cong_setting_credit_mask",
     .kind = Kind::ports,
     .max = 254,
     .map_bit = switch_field::kCreditMask,
     .fallback = "none",
     .help = "switch ports that apply credit starvation",
     .mask = &SwitchSetting::credit_mask},
    {.name = "threshold",
     .option = "cc_sw_cong_setting_threshold",
     .max = 15,
     .map_bit = switch_field::kThreshold,
     .hex = true,
     .fallback = "15",
     .help = "how early a switch port marks: 0 never, 15 earliest",
     .unit = "0 never, 15 earliest",
     .overflow = "OpenSM would send only its low four bits, so 16 becomes 0 and turns marking off",
     .number = in_switch<&SwitchSetting::threshold>},
    {.name = "packet_size",
     .option = "cc_sw_cong_setting_packet_size",
     .max = 255,
     .map_bit = switch_field::kThreshold,
     .fallback = "8",
     .help = "the smallest packet that is marked, in 64-byte credits",
     .unit = "64-byte credits",
     .overflow = "it counts 64-byte credits, not bytes, and OpenSM would keep its default",
     .number = in_switch<&SwitchSetting::packet_size>},
    {.name = "credit_starvation_threshold",
     .option = "cc_sw_cong_setting_credit_starvation_threshold",
     .max = 15,
     .map_bit = switch_field::kStarvation,
     .hex = true,
     .fallback = "0",
     .help = "how early credit starvation starts: 0 never, 15 earliest",
     .unit = "0 never, 15 earliest",
     .overflow = "OpenSM would send only its low four bits",
     .number = in_switch<&SwitchSetting::starvation_threshold>},
    {.name = "credit_starvation_return_delay",
     .option = "cc_sw_cong_setting_credit_starvation_return_delay",
     .kind = Kind::entry,
     .map_bit = switch_field::kStarvation,
     .fallback = "0:0",
     .help = "how long a starving port holds back credits",
     .unit = "shift:multiplier",
     .number = in_switch<&SwitchSetting::starvation_return_delay>},
    {.name = "marking_rate",
     .option = "cc_sw_cong_setting_marking_rate",
     .max = 65535,
     .map_bit = switch_field::kMarkingRate,
     .fallback = "1",
     .help = "the mean number of packets between marks",
     .unit = "packets between marks",
     .number = in_switch<&SwitchSetting::marking_rate>},
    {.name = "port_control",
     .option = "cc_ca_cong_setting_port_control",
     .kind = Kind::port_control,
     .holder = Holder::adapter,
     .max = 1,
     .hex = true,
     .fallback = "qp",
     .help = "whether an adapter slows one queue pair or a whole SL",
     .number = in_adapter<&AdapterSetting::port_control>},
    {.name = "service_levels",
     .option = "cc_ca_cong_setting_control_map",
     .kind = Kind::levels,
     .holder = Holder::message,
     .max = kServiceLevels - 1,
     .hex = true,
     .fallback = "0",
     .help = "the SLs that get the four settings below",
     .number = in_message<&Settings::level_map>},
    {.name = "ccti_timer",
     .option = "cc_ca_cong_setting_ccti_timer",
     .kind = Kind::timer,
     .holder = Holder::level,
     .max = 65535,
     .fallback = "150",
     .help = "the table index falls by one this often, in ticks of 1.024 us",
     .unit = "ticks of 1.024 us",
     .number = in_level<&LevelSetting::ccti_timer>},
    {.name = "ccti_increase",
     .option = "cc_ca_cong_setting_ccti_increase",
     .holder = Holder::level,
     .max = 255,
     .fallback = "1",
     .help = "what each echoed mark adds to the table index",
     .unit = "table entries per mark",
     .number = in_level<&LevelSetting::ccti_increase>},
    {.name = "trigger_threshold",
     .option = "cc_ca_cong_setting_trigger_threshold",
     .holder = Holder::level,
     .max = 255,
     .fallback = "0",
     .help = "the table index at which an adapter logs an event",
     .unit = "table index",
     .number = in_level<&LevelSetting::trigger_threshold>},
    {.name = "ccti_min",
     .option = "cc_ca_cong_setting_ccti_min",
     .holder = Holder::level,
     .max = 255,
     .fallback = "0",
     .help = "the lowest table index",
     .unit = "table index",
     .number = in_level<&LevelSetting::ccti_min>},
    {.name = "cct",
     .option = "cc_cct",
     .kind = Kind::table,
     .holder = Holder::adapter,
     .fallback = "linear",
     .help = "the delay between packets at each table index",
     .unit = "table"},
});

Value parse_timer(const Parameter& timer, std::string_view text) {
  const double ticks = parse_duration(timer.name, text) / kTimerTick;
  if (std::round(ticks) > timer.max || (ticks > 0 && ticks < 0.5)) {
    throw InputError(
        "{} {} is out of range: the timer counts from 1 to {} ticks of 1.024us, which is {}",
        timer.name, text, timer.max, format_duration(timer.max * kTimerTick));
  }
  return Value::of(std::round(ticks));
}

}  // namespace

Value Parameter::parse(std::string_view text) const {
  switch (kind) {
    case Kind::ports:
    case Kind::levels:
      return Value::word(format_mask(parse_mask(name, text, max), max));
    case Kind::entry:
      return Value::word(TableEntry::parse(trim(text)).text());
    case Kind::port_control: {
      const auto bit = to_number(text) ? parse_integer(name, text, 0, max)  //
                                       : kPortControls.parse(name, text);
      return Value::word(std::string(kPortControls.names.at(bit)));
    }
    case Kind::table:
      return Value::word(std::string(text));
    case Kind::timer:
      if (has_time_unit(text)) return parse_timer(*this, text);
      break;
    case Kind::integer:
      break;
  }
  return Value::of(static_cast<double>(parse_integer(name, text, 0, max, overflow)));
}

unsigned Parameter::bits(const Settings& settings, unsigned level) const {
  return number(const_cast<Settings&>(settings), level);  // NOLINT(*-const-cast): only read
}

Value Parameter::get(const Settings& settings, unsigned level) const {
  if (kind == Kind::ports) return Value::word(format_mask(settings.switches.*mask, max));
  const unsigned held = bits(settings, level);
  if (kind == Kind::levels) return Value::word(format_mask(held, max));
  if (kind == Kind::entry) return Value::word(TableEntry::decode(held).text());
  if (kind == Kind::port_control) return Value::word(std::string(kPortControls[held & 1U]));
  return Value::of(held);
}

void Parameter::set(Settings& settings, const Value& value, unsigned level) const {
  if (kind == Kind::ports) {
    settings.switches.*mask = parse_mask(name, value.text, max);
  } else if (kind == Kind::levels) {
    number(settings, level) = static_cast<unsigned>(parse_mask(name, value.text, max).to_ulong());
  } else if (kind == Kind::entry) {
    number(settings, level) = TableEntry::parse(value.text).encode();
  } else if (kind == Kind::port_control) {
    number(settings, level) = kPortControls.parse(name, value.text);
  } else {
    number(settings, level) = static_cast<unsigned>(value.number.value_or(0));
  }
}

std::string Parameter::name_for(unsigned level) const {
  return fmt::format("{}_sl{}", name, level);
}

std::span<const Parameter> cc_parameters() { return kParameters; }

std::string ParameterRef::name() const {
  return level ? parameter->name_for(*level) : std::string(parameter->name);
}

std::optional<ParameterRef> find_parameter(std::string_view name) {
  std::optional<unsigned> level;
  if (const std::size_t suffix = name.rfind("_sl"); suffix != std::string_view::npos) {
    const auto number = to_unsigned(name.substr(suffix + 3));
    if (!number || *number >= kServiceLevels) return std::nullopt;
    level = static_cast<unsigned>(*number);
    name = name.substr(0, suffix);
  }
  for (const Parameter& parameter : kParameters) {
    if (name != parameter.name && name != parameter.option) continue;
    if (level && parameter.holder != Holder::level) break;
    return ParameterRef{&parameter, level};
  }
  return std::nullopt;
}

Settings to_settings(const Values& values, const TableSet& tables) {
  Settings settings;
  for (const Parameter& parameter : kParameters) {
    const Value& value = values.find(parameter.name)->second;
    if (parameter.kind == Kind::table) {
      settings.table = tables.at(value.text);
    } else {
      parameter.set(settings, value);
    }
  }

  const LevelSetting common = settings.adapters.levels.front();
  settings.adapters.levels.fill(common);
  for (const auto& [name, value] : values) {
    if (const auto ref = find_parameter(name); ref && ref->level) {
      ref->parameter->set(settings, value, *ref->level);
      settings.level_map |= 1U << *ref->level;
    }
  }
  for (unsigned level = 0; level < kServiceLevels; ++level) {
    if (!has_level(settings.level_map, level)) settings.adapters.levels.at(level) = {};
  }
  return settings;
}

Values to_values(const Settings& settings, const std::string& table_name) {
  const unsigned first = std::countr_zero(settings.level_map) % kServiceLevels;
  Values values;
  for (const Parameter& parameter : kParameters) {
    const bool is_table = parameter.kind == Kind::table;
    values.emplace(parameter.name,
                   is_table ? Value::word(table_name) : parameter.get(settings, first));
    if (parameter.holder != Holder::level) continue;
    for (unsigned level = first + 1; level < kServiceLevels; ++level) {
      if (has_level(settings.level_map, level) &&
          parameter.bits(settings, level) != parameter.bits(settings, first)) {
        values.emplace(parameter.name_for(level), parameter.get(settings, level));
      }
    }
  }
  return values;
}

Values default_values() {
  Values values;
  for (const Parameter& parameter : kParameters) {
    values.emplace(parameter.name, parameter.parse(parameter.fallback));
  }
  return values;
}

}  // namespace ibccsweep
