#include "fabric/managers.hpp"

#include <infiniband/mad.h>

#include "support/choices.hpp"

namespace ibccsweep {
namespace {

constexpr Choices<ManagerState, 4> kStates{{"inactive", "discovering", "standby", "master"}};

ManagerState state_in(const Mad& info) { return static_cast<ManagerState>(info.field(IB_SMINFO_STATE_F) & 3U); }

}  // namespace

std::string Manager::text() const { return fmt::format("{} on {}", kStates[state], port.name()); }

std::vector<Manager> find_managers(const MadPort& port, const Subnet& subnet) {
  std::vector<Manager> managers;
  for (const EndPort& end : subnet.ports) {
    if (!end.runs_subnet_manager) continue;
    const Reply reply = port.ask(port.get(end.path, attribute::kSmInfo), {.milliseconds = 1000});
    if (reply.ok()) managers.push_back({end, state_in(reply.mad), reply.mad.field(IB_SMINFO_PRIO_F)});
  }
  return managers;
}

bool is_master_ready(const MadPort& port) {
  const std::array requests{port.get(DirectedPath(), attribute::kSmInfo),
                            port.get(DirectedPath(), attribute::kPortInfo, port.local().number)};
  const auto replies = port.exchange(requests, {.milliseconds = 50, .tries = 1});
  if (!replies[0].ok() || !replies[1].ok() || state_in(replies[0].mad) != ManagerState::master) return false;
  const auto own = static_cast<Lid>(replies[1].mad.field(IB_PORT_LID_F));
  return port.ask(port.get(own, attribute::kAdministrationInfo), {.milliseconds = 20, .tries = 1}).ok();
}

}  // namespace ibccsweep
