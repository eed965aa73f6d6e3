#include "operate/tune/storage_level.hpp"

#include "formats/routing.hpp"
#include "support/pattern.hpp"
#include "workload/qos_options.hpp"

namespace ibccsweep::tuning {
namespace {

using model::LaneWeight;
using model::PortLanes;

/// NVIDIA's ports have this many data lanes at most, and as many entries in an arbitration table.
constexpr unsigned kMostLanes = 8;

/// Each lane gets a turn of one full packet, which is how the model runs a fabric without QoS.
PortLanes equal_lanes(unsigned lanes) {
  constexpr unsigned kCreditsOfPacket = 64;
  PortLanes equal;
  for (unsigned level = 0; level < equal.lane_of_level.size(); ++level) {
    equal.lane_of_level.at(level) = level % lanes;
    if (level < lanes) equal.low.push_back({level, kCreditsOfPacket});
  }
  return equal;
}

std::vector<LaneWeight> without_idle_entries(std::vector<LaneWeight> table) {
  table.resize(std::min<std::size_t>(table.size(), kMostLanes));
  std::erase_if(table, [](const LaneWeight& entry) { return entry.weight == 0; });
  return table;
}

/// Returns the tables with `level` on a lane that no taken SL uses, and that gets its turn to send.
std::optional<PortLanes> with_own_lane(PortLanes tables, unsigned level,
                                       const std::set<unsigned>& taken, unsigned lanes) {
  std::set<unsigned> busy;
  for (const unsigned other : taken) busy.insert(tables.lane_of_level.at(other) % lanes);
  unsigned& lane = tables.lane_of_level.at(level);
  if (lane == PortLanes::kDropped || busy.contains(lane % lanes)) {
    for (lane = 0; busy.contains(lane);) ++lane;
    if (lane >= lanes) return std::nullopt;
  }
  const auto weight_of = [&](const std::vector<LaneWeight>& table, unsigned wanted) {
    unsigned sum = 0;
    for (const LaneWeight& entry : without_idle_entries(table)) {
      sum += entry.lane % lanes == wanted % lanes ? entry.weight : 0;
    }
    return std::min(sum, 255U);
  };
  if (weight_of(tables.low, lane) + weight_of(tables.high, lane) > 0) return tables;
  const unsigned of_jobs = tables.lane_of_level[0];
  auto& table = weight_of(tables.low, of_jobs) > 0 ? tables.low : tables.high;
  table = without_idle_entries(table);
  table.push_back({lane, weight_of(table, of_jobs)});
  return table.size() <= kMostLanes ? std::optional(tables) : std::nullopt;
}

/// The values of the options `sl2vl`, `vlarb_high` and `vlarb_low`.
std::map<std::string, std::string> texts_of(const PortLanes& tables) {
  const auto arbitration = [](const std::vector<LaneWeight>& table) {
    Strings entries;
    for (const auto [lane, weight] : table) entries.push_back(fmt::format("{}:{}", lane, weight));
    return entries.empty() ? "0:0" : join(entries, ",");
  };
  Strings lanes;
  for (const unsigned lane : tables.lane_of_level) lanes.push_back(std::to_string(lane));
  return {{"sl2vl", join(lanes, ",")},
          {"vlarb_high", arbitration(tables.high)},
          {"vlarb_low", arbitration(tables.low)}};
}

/// Options that lie in the file while `qos` is off would come to life with it, so they are set too.
Options options_to_turn_qos_on(const ConfigFile& base, const PortLanes& tables) {
  Options options{{"qos", "TRUE"}};
  for (const auto& [name, text] : texts_of(tables)) {
    options.push_back({"qos_" + name, text});
    for (const char* kind : {"ca", "swe", "sw0", "rtr"}) {
      const std::string key = fmt::format("qos_{}_{}", kind, name);
      if (base.meaning_of(key).value_or("(null)") != "(null)") options.push_back({key, text});
    }
  }
  return options;
}

void add_differences(std::string_view kind, const PortLanes& before, const PortLanes& after,
                     Options& options) {
  for (const auto& [name, text] : texts_of(after)) {
    if (text != texts_of(before).at(name)) {
      options.push_back({fmt::format("qos_{}_{}", kind, name), text});
    }
  }
}

}  // namespace

StorageLevel StorageLevel::plan(const ConfigFile& base, const std::string& site_policy,
                                const std::vector<Guid>& storage_ports, std::set<unsigned> taken) {
  const std::string engines = lower(base.meaning_of("routing_engine").value_or(""));
  // Dragonfly+ moves a packet to the next lane where it turns.
  if (engine_with_path_levels(base, {}) || engines.find("dfp") != std::string::npos) {
    throw Error("routing_engine {} needs the SLs or lanes to avoid deadlock.", printable(engines));
  }
  for (const Guid port : storage_ports) {
    if (Pattern(fmt::format("(?im)^[^#\\n]*0x0*{:x}\\b", raw(port))).search(site_policy)) {
      throw Error("the site's QoS policy has a rule for the storage port {} already.",
                  format_guid(port));
    }
  }
  taken.insert(0);
  taken.merge(levels_named_in(site_policy));
  std::erase_if(taken, [](unsigned level) { return level > 15; });
  const model::ServiceLevels now = service_levels_under(base, {});
  const unsigned lanes = std::min(now.most_lanes, kMostLanes);
  const PortLanes adapters = now.adapters.value_or(equal_lanes(lanes));
  const PortLanes switches = now.switches.value_or(adapters);
  const std::uint64_t adaptive = base.number("ar_sl_mask", 0xffff);

  std::optional<StorageLevel> best;
  for (unsigned level = 1; level < adapters.lane_of_level.size(); ++level) {
    const auto for_adapters = with_own_lane(adapters, level, taken, lanes);
    const auto for_switches = with_own_lane(switches, level, taken, lanes);
    const bool is_routed_alike = ((adaptive >> level) & 1U) == (adaptive & 1U);
    if (taken.contains(level) || !for_adapters || !for_switches || !is_routed_alike) continue;
    StorageLevel plan{level, {}, StorageRule{level, storage_ports}.added_to(site_policy)};
    if (now.adapters) {
      add_differences("ca", adapters, *for_adapters, plan.options);
      add_differences("swe", switches, *for_switches, plan.options);
    } else {
      plan.options = options_to_turn_qos_on(base, *for_adapters);
    }
    if (!best || plan.options.size() < best->options.size()) best = std::move(plan);
  }
  if (!best) {
    throw Error("no SL is free that has a virtual lane to itself, and is routed like SL 0.");
  }
  return *best;
}

}  // namespace ibccsweep::tuning
