#include "cc/dcqcn/attributes.hpp"

#include <algorithm>

namespace ibccsweep::dcqcn {
namespace {

constexpr std::size_t kPartsOfOnePort = 3;
constexpr std::uint8_t kSizesInKilobytes = 0x40;  // in the profiles' first byte
constexpr std::size_t kStepOffset = 11;           // in the switch's general settings
constexpr std::uint32_t kKilobyte = 1024;

struct Layout {
  std::uint16_t id;
  std::size_t size;
  std::string_view name;
};

/// By Holder.
constexpr auto kLayouts = std::to_array<Layout>({{0xff20, 4, "the adapter's settings (0xFF20)"},
                                                 {0xff21, 60, "the reaction point (0xFF21)"},
                                                 {0xff22, 8, "the notification point (0xFF22)"},
                                                 {0xff08, 12, "the switch's settings (0xFF08)"},
                                                 {0xff09, 28, "the profiles (0xFF09)"},
                                                 {0xff10, 4, "the SL map (0xFF10)"}});

bool is_size(const Field& field) { return field.keyword == "min" || field.keyword == "max"; }

std::uint64_t mask_of(const Place& place) {
  return ((std::uint64_t{1} << place.bits) - 1) << place.shift;
}

}  // namespace

Capabilities Capabilities::decode(const AttributeData& data) {
  return {(data[0] & 0x80) != 0, (data[0] & 0x40) != 0, (data[15] & 0x08) != 0};
}

AttributeData Capabilities::encode() const {
  AttributeData data{static_cast<std::uint8_t>((has_dcqcn ? 0x80 : 0) | (has_ppcc ? 0x40 : 0))};
  data[15] = static_cast<std::uint8_t>((has_ppcc ? 0x04 : 0) | (takes_kilobytes ? 0x08 : 0));
  return data;
}

PortProtocol::Part part_of(Holder holder, unsigned switch_port) {
  const auto& [id, size, name] = kLayouts.at(raw(holder));
  return {{MadClass::congestion, id},
          holder >= Holder::profiles ? switch_port : 0,
          size,
          name,
          holder == Holder::profiles ? 1U : 0};
}

std::optional<Holder> holder_of(Attribute attribute) {
  const auto* found = std::ranges::find(kLayouts, attribute.id, &Layout::id);
  return found != kLayouts.end() ? std::optional(static_cast<Holder>(found - kLayouts.begin()))
                                 : std::nullopt;
}

Holder holder_at(bool is_switch, std::size_t index) {
  if (!is_switch) return static_cast<Holder>(index);
  if (index == 0) return Holder::switches;
  return index % 2 == 1 ? Holder::profiles : Holder::level_map;
}

void encode(const Settings& settings, Holder holder, AttributeData& data, bool in_kilobytes) {
  Settings all;
  decode(data, holder, all);
  for (const Field& field : fields()) {
    if (settings[field]) all[field] = settings[field];
    in_kilobytes =
        in_kilobytes || (field.holder == holder && is_size(field) && all[field] > kMostMarkBytes);
  }
  if (holder == Holder::profiles) {
    data[0] = (data[0] & ~kSizesInKilobytes) | (in_kilobytes ? kSizesInKilobytes : 0);
  }

  Mad mad = Mad::holding(data);
  for (const Field& field : fields()) {
    if (field.holder != holder) continue;
    const auto& [offset, bytes, bits, shift] = field.place;
    const std::uint64_t value =
        all[field].value_or(0) / (in_kilobytes && is_size(field) ? kKilobyte : 1);
    const auto word = mad.get<std::uint64_t>(Mad::kData + offset, bytes);
    mad.put(Mad::kData + offset, bytes,
            (word & ~mask_of(field.place)) | (value << shift & mask_of(field.place)));
  }
  data = mad.data();
}

void decode(const AttributeData& data, Holder holder, Settings& settings) {
  const Mad mad = Mad::holding(data);
  const std::uint32_t unit =
      holder == Holder::profiles && (data[0] & kSizesInKilobytes) != 0 ? kKilobyte : 1;
  for (const Field& field : fields()) {
    if (field.holder != holder) continue;
    const auto word = mad.get<std::uint64_t>(Mad::kData + field.place.offset, field.place.bytes);
    settings[field] =
        static_cast<std::uint32_t>((word & mask_of(field.place)) >> field.place.shift) *
        (is_size(field) ? unit : 1);
  }
}

std::uint32_t size_step(const PortState& state) {
  const bool in_kilobytes = state.size() > 1 && (state[1][0] & kSizesInKilobytes) != 0;
  return std::max(state.at(0)[kStepOffset] * kKilobyte, in_kilobytes ? kKilobyte : 1);
}

// An expected state has an even number of parts, and one that was read an odd number. It is a row
// of blocks: the common settings, the typical ones, and then each of the choices. A block has the
// three parts of one port, and a fourth with a 1 for each field that is unknown.

ExpectedState state_of(const Demand& demand) {
  ExpectedState state;
  const auto add_block = [&](const Settings& settings) {
    for (const bool is_switch : {true, false}) {
      PortState& parts = is_switch ? state.switches : state.adapters;
      for (std::size_t index = 0; index < kPartsOfOnePort; ++index) {
        encode(settings, holder_at(is_switch, index), parts.emplace_back());
      }
      std::ranges::transform(fields(), parts.emplace_back().begin(),
                             [&](const Field& field) { return settings[field] ? 0 : 1; });
    }
  };
  add_block(demand.common);
  if (demand.typical != demand.common) add_block(demand.typical);
  for (const Settings& choice : demand.choices) add_block(choice);
  return state;
}

Demand demand_in(bool is_switch, const PortState& state) {
  if (state.size() % 2 == 1) {
    const Settings held = settings_in(is_switch, state).front();
    return {held, held};
  }
  std::vector<Settings> blocks;
  for (std::size_t at = 0; at + kPartsOfOnePort < state.size(); at += kPartsOfOnePort + 1) {
    Settings& block = blocks.emplace_back();
    for (std::size_t index = 0; index < kPartsOfOnePort; ++index) {
      decode(state[at + index], holder_at(is_switch, index), block);
    }
    for (std::size_t i = 0; i < fields().size(); ++i) {
      if (state[at + kPartsOfOnePort].at(i) != 0) block[fields()[i]].reset();
    }
  }
  if (blocks.size() < 2) return {blocks.at(0), blocks.at(0)};
  return {blocks[0], blocks[1], {blocks.begin() + 2, blocks.end()}};
}

std::vector<Settings> settings_in(bool is_switch, const PortState& state) {
  if (state.empty()) return {};
  if (state.size() % 2 == 0) return {demand_in(is_switch, state).common};
  std::vector<Settings> ports;
  Settings settings;
  decode(state[0], holder_at(is_switch, 0), settings);
  for (std::size_t index = 1; index + 1 < state.size(); index += 2) {
    decode(state[index], holder_at(is_switch, index), settings);
    decode(state[index + 1], holder_at(is_switch, index + 1), settings);
    ports.push_back(settings);
  }
  if (ports.empty()) ports.push_back(settings);
  return ports;
}

}  // namespace ibccsweep::dcqcn
