#include "workload/qos_options.hpp"

#include <cstdlib>

namespace ibccsweep {
namespace {

/// Reads `count` numbers as OpenSM does: any one character parts two, and missing ones are 0.
std::vector<unsigned> numbers_as_opensm_reads(const std::string& list, std::size_t count) {
  std::vector<unsigned> numbers;
  for (std::size_t at = 0; numbers.size() < count;) {
    char* end = nullptr;
    numbers.push_back(static_cast<unsigned>(std::strtoul(&list[at], &end, 0)));
    at = std::min<std::size_t>(end - list.data() + 1, list.size());
  }
  return numbers;
}

std::vector<model::LaneWeight> arbitration_table(const std::string& list) {
  constexpr std::size_t kEntries = 15;
  const auto numbers = numbers_as_opensm_reads(list, 2 * kEntries);
  std::vector<model::LaneWeight> table;
  for (std::size_t i = 0; i < numbers.size(); i += 2) {
    table.push_back({numbers[i] % 15, numbers[i + 1] % 256});
  }
  return table;
}

/// `kind` is `ca` for adapters, or `swe` for the ports of switches.
model::PortLanes lanes_of(const ConfigFile& config, std::string_view kind) {
  const auto option = [&](std::string_view name, std::string opensm_default) {
    for (const std::string& key :
         {fmt::format("qos_{}_{}", kind, name), fmt::format("qos_{}", name)}) {
      const std::string value = config.meaning_of(key).value_or("(null)");
      if (value != "(null)" && !value.starts_with('-')) return value;
    }
    return opensm_default;
  };
  model::PortLanes lanes{
      .high = arbitration_table(option("vlarb_high", "0:4")),
      .low = arbitration_table(
          option("vlarb_low", "0:0,1:4,2:4,3:4,4:4,5:4,6:4,7:4,8:4,9:4,10:4,11:4,12:4,13:4,14:4")),
      .high_limit = numbers_as_opensm_reads(option("high_limit", "0"), 1)[0] % 256};
  std::ranges::transform(
      numbers_as_opensm_reads(option("sl2vl", "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,7"), 16),
      lanes.lane_of_level.begin(), [](unsigned lane) { return lane % 16; });
  return lanes;
}

}  // namespace

model::ServiceLevels service_levels_under(const ConfigFile& base, const Options& changes) {
  const ConfigFile config =
      changes.empty() ? base : ConfigFile(make_source("opensm.conf", base.with(changes)));
  // The values 1 to 5 of max_op_vls stand for 1, 2, 4, 8 and 15 lanes.
  const auto code = std::clamp<std::uint64_t>(config.number("max_op_vls", 5), 1, 5);
  model::ServiceLevels levels{.most_lanes = std::min(1U << (code - 1), 15U)};
  if (config.meaning_of("qos") == "TRUE") {
    levels.adapters = lanes_of(config, "ca");
    levels.switches = lanes_of(config, "swe");
  }
  return levels;
}

}  // namespace ibccsweep
