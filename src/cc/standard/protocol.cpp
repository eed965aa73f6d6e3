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

bool uses_credit_starvation(const SweepPlan& plan) {
  return std::ranges::any_of(fields(), [&](const Field& field) {
    if ((field.map_bit & (switch_field::kCreditMask | switch_field::kStarvation)) == 0) {
      return false;
    }
    return std::ranges::any_of(plan.values_of(std::string(field.parameter.name)),
                               [&](const Value& value) {
                                 Settings settings;
                                 field.set(settings, value);
                                 return settings.switches.uses_credit_starvation();
                               });
  });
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
    if (!device.is_switch) {
      return adapter_differences(settings_in(false, wanted), settings_in(false, found));
    }
    const auto seen = [&](const PortState& state) {
      return Settings{settings_in(true, state).switches.for_ports_up_to(device.port_count)};
    };
    return switch_differences(seen(wanted), seen(found));
  }

  [[nodiscard]] Values agreed_values(std::span<const PortState> switches,
                                     std::span<const PortState> adapters) const override {
    const auto decoded = [](bool is_switch, std::span<const PortState> states) {
      std::vector<Settings> all;
      for (const PortState& state : states) all.push_back(settings_in(is_switch, state));
      return all;
    };
    return standard::agreed_values(decoded(true, switches), decoded(false, adapters));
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
