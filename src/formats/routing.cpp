#include "formats/routing.hpp"

#include "topology/generation.hpp"

namespace ibccsweep {
namespace {

RoutingFinding static_because(std::string_view reason) {
  return {false, fmt::format("Routes are static, because {}.", reason)};
}

RoutingFinding adaptive_because(std::string_view reason) {
  return {true, fmt::format("Routing is adaptive, because {}.", reason)};
}

/// What keeps routes static whatever the engine is. The options are those of NVIDIA's OpenSM.
std::optional<std::string> what_pins_routes(const Topology& topology, const ConfigFile& config) {
  constexpr unsigned kReliableConnections = 0x2;
  if (config.number("ar_mode", 3) == 0) return "ar_mode is 0";
  if ((config.number("ar_sl_mask", 1) & 1U) == 0) return "ar_sl_mask leaves out SL 0";
  if ((config.number("ar_transport_mask", kReliableConnections) & kReliableConnections) == 0) {
    return "ar_transport_mask leaves out reliable connections";
  }
  const auto generations = switch_generations(topology);
  if (generations.size() == 1 && generations.contains(CcGeneration::standard)) {
    return "the switches are older than EDR";
  }
  return std::nullopt;
}

const Dialect& reader_of(const Topology& topology, const ConfigFile& config,
                         const Dialect* opensm) {
  if (config.dialect() != nullptr) return *config.dialect();
  for (const Option& option : config.options()) {
    if (const Dialect* only = option_type(option.key).value_or(OptionType()).only) return *only;
  }
  return opensm != nullptr ? *opensm : dialect_for(topology);
}

RoutingFinding routing_of_engine(const Topology& topology, const ConfigFile& config,
                                 const Dialect* opensm) {
  const std::string engines = config.meaning_of("routing_engine").value_or("");
  const auto names = words(engines, ", \t");
  if (names.empty() || engines == "(null)") {
    return reader_of(topology, config, opensm).routes_adaptively_by_default
               ? adaptive_because(
                     "NVIDIA's OpenSM uses ar_updn unless routing_engine names another")
               : static_because("no routing_engine is set, and upstream OpenSM then uses minhop");
  }
  const std::string engine = "routing_engine is " + printable(names.front());
  if (names.front().starts_with("ar_") || names.front().starts_with("dfp")) {
    return adaptive_because(engine);
  }
  // Modes 1 and 2 turn it on beside any engine, and mode 3 leaves that to the engine.
  const std::uint64_t mode = config.number("ar_mode", 3);
  if ((mode == 1 || mode == 2) &&
      config.meaning_of("adv_routing_engine").value_or("").starts_with("ar_")) {
    return adaptive_because("ar_mode and adv_routing_engine turn it on");
  }
  return static_because(engine);
}

}  // namespace

const Dialect& dialect_for(const Topology& topology) {
  return switch_generations(topology).contains(CcGeneration::dcqcn) ? kNvidiaOpenSm
                                                                    : kUpstreamOpenSm;
}

RoutingFinding find_routing(const Topology& topology, const ConfigFile& config,
                            const Dialect* opensm) {
  const RoutingFinding found = routing_of_engine(topology, config, opensm);
  const auto reason = found.is_adaptive ? what_pins_routes(topology, config) : std::nullopt;
  return reason ? static_because(*reason) : found;
}

std::optional<std::string> engine_with_path_levels(const ConfigFile& base, const Options& changes) {
  std::string engines = base.meaning_of("routing_engine").value_or("");
  for (const Option& option : changes) {
    if (option.key == "routing_engine") engines = option.value;
  }
  for (const auto engine : words(engines, ", \t")) {
    if (contains(std::array<std::string_view, 4>{"lash", "dfsssp", "nue", kTorusEngine},
                 lower(engine))) {
      return std::string(engine);
    }
  }
  return std::nullopt;
}

}  // namespace ibccsweep
