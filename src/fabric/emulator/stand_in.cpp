#include "fabric/emulator/stand_in.hpp"

#include <infiniband/mad.h>

#include "cc/registry/registry.hpp"
#include "fabric/opensm/binary.hpp"
#include "support/log.hpp"
#include "support/pattern.hpp"

namespace ibccsweep {

ManagerStandIn::ManagerStandIn(const Topology& topology, EmulatedDevices& devices)
    : devices_(devices) {
  for (const PortRef ref : topology.end_ports()) {
    nodes_.emplace(topology.port(ref).guid, &topology.nodes[ref.node]);
  }
}

void ManagerStandIn::observe(pid_t manager, const Mad& answer) {
  // A full sweep asks each port for its NodeInfo, and the manager's own port first.
  if (answer.attribute() != Attribute{MadClass::subnet_by_path, attribute::kNodeInfo.id}) return;
  if (answer.path().empty()) {
    read_config_of(manager);
    set_in_this_sweep_.clear();
  }
  const Guid port{answer.wide_field(IB_NODE_PORT_GUID_F)};
  const auto device = devices_.by_port.find(port);
  if (device == devices_.by_port.end() || !set_in_this_sweep_.insert(port).second) return;

  CcAgent& agent = device->second.cc;
  for (const Imitation::StandIn& set : setters_[manager]) {
    set(*nodes_.at(port), [&](Mad request) {
      request.set_key(agent.key());
      return agent.answer(request);
    });
  }
}

void ManagerStandIn::read_config_of(pid_t manager) {
  static const Pattern option(R"(\x00(?:-F\x00?|--?config[\x00=])([^\x00]+))");
  const Path process = fmt::format("/proc/{}", manager);
  const std::string arguments = try_read_file(process / "cmdline").value_or("");
  const auto named = option.search(arguments);
  auto& setters = setters_[manager];
  setters.clear();
  if (!named) return;
  try {
    const ConfigFile config(load_source(process / "cwd" / named->at(1)));
    for (const Mechanism* mechanism : mechanisms()) {
      if (mechanism->imitation.stand_in == nullptr) continue;
      if (auto set = mechanism->imitation.stand_in(config)) setters.push_back(std::move(set));
    }
    // The real thing needs no stand-in.
    if (!setters.empty() && dialect_of_binary(process / "exe") == &kNvidiaOpenSm) setters.clear();
  } catch (const Error& error) {
    log::debug("the stand-in for NVIDIA's OpenSM sets nothing: {}", error.what());
  }
}

}  // namespace ibccsweep
