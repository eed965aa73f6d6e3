#include <algorithm>

#include "cc/standard/attributes.hpp"
#include "cc/standard/fields.hpp"
#include "cc/standard/parts.hpp"

namespace ibccsweep::standard {
namespace {

constexpr std::size_t kSwitchSettingSize = 76;
constexpr std::size_t kAdapterSettingSize = 4 + (8 * kServiceLevels);
constexpr std::size_t kTableBlockSize = 4 + (2 * StoredTable::kBlockEntries);

template <typename Setting>
AttributeData data_of(const Setting& setting, unsigned map) {
  Mad mad;
  encode(mad, setting, map);
  return mad.data();
}

StoredTable table_in(const PortState& adapter) {
  StoredTable table;
  for (unsigned block = 0; block + 1 < adapter.size(); ++block) {
    Mad mad = Mad::request(Method::get, attribute::kTable, block);
    mad.set_data(adapter[block + 1]);
    table.decode(mad);
  }
  return table;
}

CongestionInfo info_in(const PortProtocol::Abilities& abilities) {
  return abilities ? decode_congestion_info(Mad::holding(*abilities)) : CongestionInfo();
}

/// What the parameters read on one device. Each SL's values are listed too, and the plain names
/// give those of the first SL that has any. A device does not hold the control maps, so
/// `switch_control_map` reads 0, and `service_levels` lists the SLs with a setting. A table reads
/// `none`, a preset's name or `current`.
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

Values agreed(std::span<const PortState> states, bool is_switch) {
  if (states.empty()) return {};
  const Settings first = settings_in(is_switch, states.front());
  Values common = read_device(first, is_switch);
  for (const PortState& state : states) {
    const Settings device = settings_in(is_switch, state);
    if (device == first) continue;
    const Values own = read_device(device, is_switch);
    std::erase_if(common,
                  [&](const auto& entry) { return find_in(own, entry.first) != entry.second; });
  }
  return common;
}

/// The control maps are never compared, because what a device returns in them is not specified. Of
/// the table, only the length or the first entry that differs is listed.
std::vector<Difference> compare(const Settings& wanted, const Settings& found) {
  if (wanted == found) return {};
  std::vector<Difference> differences;
  for (const Field& field : fields()) {
    const Parameter& parameter = field.parameter;
    if (field.holder == Field::Holder::message || parameter.kind == Parameter::Kind::table) {
      continue;
    }
    for (unsigned level = 0; level < (parameter.per_level ? kServiceLevels : 1); ++level) {
      const Value want = field.get(wanted, level);
      const Value have = field.get(found, level);
      if (want == have) continue;
      differences.push_back(
          {parameter.per_level ? parameter.name_for(level) : std::string(parameter.name), want.text,
           have.text});
    }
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

bool uses_credit_starvation(const SweepPlan& plan) {
  for (const Field& field : fields()) {
    if ((field.map_bit & (switch_field::kCreditMask | switch_field::kStarvation)) == 0) continue;
    for (const Value& value : plan.values_of(std::string(field.parameter.name))) {
      Settings settings;
      field.set(settings, value);
      if (settings.switches.uses_credit_starvation()) return true;
    }
  }
  return false;
}

class StandardProtocol : public PortProtocol {
 public:
  [[nodiscard]] Part part(const Device& device, std::size_t index) const override {
    if (device.is_switch) {
      return {attribute::kSwitchSetting, 0, kSwitchSettingSize, "SwitchCongestionSetting"};
    }
    if (index == 0) {
      return {attribute::kAdapterSetting, 0, kAdapterSettingSize, "CACongestionSetting"};
    }
    return {attribute::kTable, static_cast<unsigned>(index - 1), kTableBlockSize,
            "CongestionControlTable"};
  }

  [[nodiscard]] std::size_t part_count(const Device& device,
                                       const Abilities& abilities) const override {
    return device.is_switch ? 1 : 1 + info_in(abilities).table_blocks;
  }

  /// Table entries beyond the limit do not count, and neither do mask bits of ports that carry no
  /// traffic: port 0, and those that a switch does not have.
  [[nodiscard]] std::vector<Difference> differences(const Device& device, const PortState& wanted,
                                                    const PortState& found) const override {
    const auto seen = [&](const PortState& state) {
      Settings settings = settings_in(device.is_switch, state);
      if (device.is_switch) {
        settings.switches = settings.switches.for_ports_up_to(device.port_count);
      }
      return settings;
    };
    return compare(seen(wanted), seen(found));
  }

  [[nodiscard]] Values agreed_values(std::span<const PortState> switches,
                                     std::span<const PortState> adapters) const override {
    Values values = agreed(adapters, false);
    values.merge(agreed(switches, true));
    return values;
  }

  [[nodiscard]] Attribute abilities_attribute() const override {
    return attribute::kCongestionInfo;
  }

  [[nodiscard]] std::string describe(const AttributeData& /*abilities*/) const override {
    return "the standard attributes";
  }

  [[nodiscard]] Requirement requirement(const SweepPlan& plan) const override {
    std::size_t entries = 1;
    for (const auto& [name, table] : plan.basis.tables) {
      entries = std::max(entries, table.entries.size());
    }
    return [entries, starvation = uses_credit_starvation(plan)](
               bool is_switch, const Abilities& abilities) -> std::optional<std::string> {
      const CongestionInfo info = info_in(abilities);
      const std::size_t room = info.table_blocks * StoredTable::kBlockEntries;
      if (!is_switch && room < entries) {
        return fmt::format("a table of {} entries does not fit into the {} of", entries, room);
      }
      if (is_switch && starvation && !info.credit_starvation) {
        return "credit_mask and the credit_starvation parameters must be 0, since credit "
               "starvation is unsupported on";
      }
      return std::nullopt;
    };
  }

  /// Some devices give only the table blocks that their limit covers.
  [[nodiscard]] bool is_complete(const PortState& first_parts) const override {
    const StoredTable table = table_in(first_parts);
    return table.entries.size() > table.limit;
  }

  /// What a Get returns in the control maps is unspecified, so each Set gets its own.
  [[nodiscard]] std::vector<Write> writes(bool is_switch, const PortState& wanted,
                                          const PortState& known) const override {
    if (is_switch) {
      // Only the fields that differ, since a switch may refuse one that it does not implement.
      const SwitchSetting setting = settings_in(true, wanted).switches;
      const unsigned map = settings_in(true, known).switches.fields_unlike(setting);
      return map == 0 ? std::vector<Write>() : std::vector<Write>{{0, data_of(setting, map)}};
    }
    // The table goes first, so that no index ever points into an old one.
    std::vector<Write> changes = PortProtocol::writes(false, wanted, known);
    std::erase_if(changes, [](const Write& write) { return write.part == 0; });
    const AdapterSetting setting = decode_adapter_setting(Mad::holding(wanted.at(0)));
    if (setting != decode_adapter_setting(Mad::holding(known.at(0)))) {
      changes.push_back({0, data_of(setting, kAllLevels)});
    }
    return changes;
  }

  [[nodiscard]] bool is_blank(const PortState& adapter) const override {
    return settings_in(false, adapter) == Settings();
  }

  [[nodiscard]] Seconds recovery_time(const PortState& adapter) const override {
    unsigned slowest = 0;
    for (const LevelSetting& level : settings_in(false, adapter).adapters.levels) {
      if (level.ccti_increase > 0) slowest = std::max(slowest, level.ccti_timer);
    }
    return Seconds(kTimerTick) * slowest * table_in(adapter).limit;
  }
};

}  // namespace

const PortProtocol& protocol() {
  static const StandardProtocol instance;
  return instance;
}

ExpectedState state_of(const Settings& settings) {
  ExpectedState state{{data_of(settings.switches, switch_field::kAll)},
                      {data_of(settings.adapters, kAllLevels)}};
  const StoredTable table = StoredTable::from(settings.table);
  for (unsigned block = 0; block < table.blocks(); ++block) {
    Mad mad;
    table.encode(mad, block);
    state.adapters.push_back(mad.data());
  }
  return state;
}

Settings settings_in(bool is_switch, const PortState& state) {
  if (state.empty()) return {};
  const Mad first = Mad::holding(state.front());
  if (is_switch) return {.switches = decode_switch_setting(first)};
  return {.adapters = decode_adapter_setting(first), .table = table_in(state).effective()};
}

}  // namespace ibccsweep::standard
