#include "cc/standard/fields.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "cc/mask.hpp"
#include "support/choices.hpp"

namespace ibccsweep::standard {
namespace {

using Kind = Parameter::Kind;
using Holder = Field::Holder;

template <unsigned Settings::* Member>
unsigned& in_message(Settings& settings, unsigned /*level*/) {
  return settings.*Member;
}

template <unsigned SwitchSetting::* Member>
unsigned& in_switch(Settings& settings, unsigned /*level*/) {
  return settings.switches.*Member;
}

template <unsigned AdapterSetting::* Member>
unsigned& in_adapter(Settings& settings, unsigned /*level*/) {
  return settings.adapters.*Member;
}

template <unsigned LevelSetting::* Member>
unsigned& in_level(Settings& settings, unsigned level) {
  return settings.adapters.levels.at(level).*Member;
}

// In the order of opensm.conf. The defaults are those of the example in ibccconfig(8).
constexpr auto kFields = std::to_array<Field>({
    {.parameter = {.name = "switch_control_map",
                   .option = "cc_sw_cong_setting_control_map",
                   .max = switch_field::kAll,
                   .fallback = "0x1f",
                   .help = "bits 0-4 select victim mask, credit mask, threshold and size, "
                           "starvation, marking rate",
                   .overflow = "switches know only bits 0-4"},
     .holder = Holder::message,
     .hex = true,
     .number = in_message<&Settings::switch_map>},
    {.parameter = {.name = "victim_mask",
                   .option = "cc_sw_cong_setting_victim_mask",
                   .kind = Kind::ports,
                   .max = 254,
                   .fallback = "all",
                   .help = "switch ports that mark packets even when they lack credits themselves"},
     .map_bit = switch_field::kVictimMask,
     .mask = &SwitchSetting::victim_mask},
    {.parameter = {.name = "credit_mask",
                   .option = "cc_sw_cong_setting_credit_mask",
                   .kind = Kind::ports,
                   .max = 254,
                   .fallback = "none",
                   .help = "switch ports that apply credit starvation",
                   .is_modelled = false},
     .map_bit = switch_field::kCreditMask,
     .mask = &SwitchSetting::credit_mask},
    {.parameter =
         {.name = "threshold",
          .option = "cc_sw_cong_setting_threshold",
          .max = 15,
          .fallback = "15",
          .help = "how early a switch port marks: 0 never, 15 earliest",
          .unit = "0 never, 15 earliest",
          .overflow =
              "OpenSM would send only its low four bits, so 16 becomes 0 and turns marking off"},
     .map_bit = switch_field::kThreshold,
     .hex = true,
     .number = in_switch<&SwitchSetting::threshold>},
    {.parameter = {.name = "packet_size",
                   .option = "cc_sw_cong_setting_packet_size",
                   .max = 255,
                   .fallback = "8",
                   .help = "the smallest packet that is marked, in 64-byte credits",
                   .unit = "64-byte credits",
                   .overflow =
                       "it counts 64-byte credits, not bytes, and OpenSM would keep its default"},
     .map_bit = switch_field::kThreshold,
     .number = in_switch<&SwitchSetting::packet_size>},
    {.parameter = {.name = "credit_starvation_threshold",
                   .option = "cc_sw_cong_setting_credit_starvation_threshold",
                   .max = 15,
                   .fallback = "0",
                   .help = "how early credit starvation starts: 0 never, 15 earliest",
                   .unit = "0 never, 15 earliest",
                   .overflow = "OpenSM would send only its low four bits",
                   .is_modelled = false},
     .map_bit = switch_field::kStarvation,
     .hex = true,
     .number = in_switch<&SwitchSetting::starvation_threshold>},
    {.parameter = {.name = "credit_starvation_return_delay",
                   .option = "cc_sw_cong_setting_credit_starvation_return_delay",
                   .kind = Kind::entry,
                   .fallback = "0:0",
                   .help = "how long a starving port holds back credits",
                   .unit = "shift:multiplier",
                   .is_modelled = false},
     .map_bit = switch_field::kStarvation,
     .number = in_switch<&SwitchSetting::starvation_return_delay>},
    {.parameter = {.name = "marking_rate",
                   .option = "cc_sw_cong_setting_marking_rate",
                   .max = 65535,
                   .fallback = "1",
                   .help = "the mean number of packets between marks",
                   .unit = "packets between marks"},
     .map_bit = switch_field::kMarkingRate,
     .number = in_switch<&SwitchSetting::marking_rate>},
    {.parameter = {.name = "port_control",
                   .option = "cc_ca_cong_setting_port_control",
                   .kind = Kind::choice,
                   .max = 1,
                   .choices = "qp sl",
                   .fallback = "qp",
                   .help = "whether an adapter slows one queue pair or a whole SL"},
     .holder = Holder::adapter,
     .hex = true,
     .number = in_adapter<&AdapterSetting::port_control>},
    {.parameter = {.name = "service_levels",
                   .option = "cc_ca_cong_setting_control_map",
                   .kind = Kind::levels,
                   .max = kServiceLevels - 1,
                   .fallback = "0",
                   .help = "the SLs that get the settings of the CCTI and the trigger threshold"},
     .holder = Holder::message,
     .hex = true,
     .number = in_message<&Settings::level_map>},
    {.parameter = {.name = "ccti_timer",
                   .option = "cc_ca_cong_setting_ccti_timer",
                   .kind = Kind::timer,
                   .per_level = true,
                   .max = 65535,
                   .fallback = "150",
                   .help = "the table index falls by one this often, in ticks of 1.024 us",
                   .unit = "ticks of 1.024 us"},
     .holder = Holder::level,
     .number = in_level<&LevelSetting::ccti_timer>},
    {.parameter = {.name = "ccti_increase",
                   .option = "cc_ca_cong_setting_ccti_increase",
                   .per_level = true,
                   .max = 255,
                   .fallback = "1",
                   .help = "what each echoed mark adds to the table index",
                   .unit = "table entries per mark"},
     .holder = Holder::level,
     .number = in_level<&LevelSetting::ccti_increase>},
    {.parameter = {.name = "trigger_threshold",
                   .option = "cc_ca_cong_setting_trigger_threshold",
                   .per_level = true,
                   .max = 255,
                   .fallback = "0",
                   .help = "the table index at which an adapter logs an event",
                   .unit = "table index",
                   .is_modelled = false},
     .holder = Holder::level,
     .number = in_level<&LevelSetting::trigger_threshold>},
    {.parameter = {.name = "ccti_min",
                   .option = "cc_ca_cong_setting_ccti_min",
                   .per_level = true,
                   .max = 255,
                   .fallback = "0",
                   .help = "the lowest table index",
                   .unit = "table index"},
     .holder = Holder::level,
     .number = in_level<&LevelSetting::ccti_min>},
    {.parameter = {.name = "cct",
                   .option = "cc_cct",
                   .kind = Kind::table,
                   .fallback = "linear",
                   .help = "the delay between packets at each table index",
                   .unit = "table"},
     .holder = Holder::adapter},
});

constexpr auto kParameters = [] {
  std::array<Parameter, kFields.size()> all;
  std::ranges::transform(kFields, all.begin(), &Field::parameter);
  return all;
}();

}  // namespace

unsigned Field::bits(const Settings& settings, unsigned level) const {
  return number(const_cast<Settings&>(settings), level);  // NOLINT(*-const-cast): only read
}

Value Field::get(const Settings& settings, unsigned level) const {
  if (parameter.kind == Kind::ports) {
    return Value::word(format_mask(settings.switches.*mask, parameter.max));
  }
  const unsigned held = bits(settings, level);
  if (parameter.kind == Kind::levels) return Value::word(format_mask(held, parameter.max));
  if (parameter.kind == Kind::entry) return Value::word(TableEntry::decode(held).text());
  if (parameter.kind == Kind::choice) {
    return Value::word(std::string(words(parameter.choices).at(held & 1U)));
  }
  return Value::of(held);
}

void Field::set(Settings& settings, const Value& value, unsigned level) const {
  if (parameter.kind == Kind::ports) {
    settings.switches.*mask = parse_mask(parameter.name, value.text, parameter.max);
  } else if (parameter.kind == Kind::levels) {
    number(settings, level) =
        static_cast<unsigned>(parse_mask(parameter.name, value.text, parameter.max).to_ulong());
  } else if (parameter.kind == Kind::entry) {
    number(settings, level) = TableEntry::parse(value.text).encode();
  } else if (parameter.kind == Kind::choice) {
    number(settings, level) =
        static_cast<unsigned>(parse_choice(parameter.name, value.text, words(parameter.choices)));
  } else {
    number(settings, level) = static_cast<unsigned>(value.number.value_or(0));
  }
}

std::span<const Field> fields() { return kFields; }

std::span<const Parameter> parameters() { return kParameters; }

Settings to_settings(const Values& values, const TableSet& tables) {
  Settings settings;
  for (const Field& field : fields()) {
    const Value& value = values.find(field.parameter.name)->second;
    if (field.parameter.kind == Kind::table) {
      settings.table = tables.at(value.text);
    } else {
      field.set(settings, value);
    }
  }

  const LevelSetting common = settings.adapters.levels.front();
  settings.adapters.levels.fill(common);
  for (const auto& [name, value] : values) {
    if (const auto ref = find_parameter(kParameters, name); ref && ref->level) {
      kFields.at(ref->parameter - kParameters.data()).set(settings, value, *ref->level);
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
  for (const Field& field : fields()) {
    const bool is_table = field.parameter.kind == Kind::table;
    values.emplace(field.parameter.name,
                   is_table ? Value::word(table_name) : field.get(settings, first));
    if (field.holder != Holder::level) continue;
    for (unsigned level = first + 1; level < kServiceLevels; ++level) {
      if (has_level(settings.level_map, level) &&
          field.bits(settings, level) != field.bits(settings, first)) {
        values.emplace(field.parameter.name_for(level), field.get(settings, level));
      }
    }
  }
  return values;
}

}  // namespace ibccsweep::standard
