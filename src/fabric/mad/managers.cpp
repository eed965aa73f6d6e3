#include "fabric/mad/managers.hpp"

#include <infiniband/mad.h>

#include "fabric/mad/path_records.hpp"
#include "support/choices.hpp"
#include "support/signals.hpp"

namespace ibccsweep {
namespace {

constexpr Choices<ManagerState, 5> kStates{
    {"inactive", "discovering", "standby", "master", "unresponsive manager"}};

Manager manager_from(const EndPort& port, const Mad& info) {
  return {port, static_cast<ManagerState>(info.field(IB_SMINFO_STATE_F) & 3U),
          info.field(IB_SMINFO_PRIO_F), info.field(IB_SMINFO_ACT_F)};
}

/// A master hands the subnet over to a manager that outranks it.
bool outranks(const Manager& one, const Manager& other) {
  return one.priority != other.priority ? one.priority > other.priority
                                        : one.port.guid < other.port.guid;
}

/// OpenSM drops administration queries during its first sweep, except for a moment at its start. A
/// path query gets no answer even then, unless it waits until the sweep has given out LIDs. So if a
/// path query is answered, and then another query, the sweep is over.
bool has_swept(const MadPort& port, Lid master) {
  constexpr RetryPolicy kBrief{.milliseconds = 25, .tries = 1};
  const Request info = port.get({.lid = master}, attribute::kAdministrationInfo);
  // The path query is not the first, because OpenSM logs an error for one that comes too early.
  if (!port.ask(info, kBrief).ok()) return false;
  const Reply path =
      port.ask(path_query(master, master, master), {.milliseconds = 500, .tries = 1});
  return (path.ok() || path.is_refusal()) && port.ask(info, kBrief).ok();
}

}  // namespace

std::string Manager::text() const { return fmt::format("{} on {}", kStates[state], port.name()); }

std::vector<Manager> find_managers(const MadPort& port, const Subnet& subnet) {
  std::vector<Manager> managers;
  for (const EndPort& end : subnet.ports) {
    if (!end.runs_subnet_manager) continue;
    const Reply reply =
        port.ask(port.get(end.path, end.guid, attribute::kSmInfo), {.milliseconds = 1000});
    if (reply.ok()) {
      managers.push_back(manager_from(end, reply.mad));
      continue;
    }
    // The manager may have ended just now, and then its port will soon stop claiming to run one.
    pause_for(std::chrono::milliseconds(100));
    const Reply info = port.ask(port.get(end.path, end.guid, attribute::kPortInfo, end.ref.port));
    if (info.ok() && claims_subnet_manager(info.mad)) {
      managers.push_back({end, ManagerState::silent});
    }
  }
  return managers;
}

std::optional<Manager> foreign_master(const MadPort& port, const std::vector<Manager>& managers) {
  for (const Manager& manager : managers) {
    if (manager.state == ManagerState::master && manager.port.guid != port.local().guid) {
      return manager;
    }
  }
  return std::nullopt;
}

void refuse_foreign_master(const std::optional<Manager>& master) {
  if (master) {
    throw Error("the subnet is not ours to change: it is managed by the {}", master->text());
  }
}

OwnManager ask_own_manager(const MadPort& port, bool ask_if_ready) {
  const std::array requests{
      port.get(DirectedPath(), port.local().guid, attribute::kSmInfo),
      port.get(DirectedPath(), port.local().guid, attribute::kPortInfo, port.local().number)};
  const auto replies = port.exchange(requests, {.milliseconds = 200, .tries = 2});
  if (!replies[0].ok() || !replies[1].ok()) return {};

  OwnManager own{manager_from({.guid = port.local().guid}, replies[0].mad)};
  if (ask_if_ready && (own.is(ManagerState::master) || own.is(ManagerState::standby))) {
    own.subnet_ready = has_swept(port, static_cast<Lid>(replies[1].mad.field(IB_PORT_SMLID_F)));
  }
  return own;
}

std::optional<Manager> await_sweep(const MadPort& port, Deadline deadline,
                                   const std::function<void()>& check) {
  for (const Backoff backoff;; backoff.pause()) {
    check();
    const OwnManager own = ask_own_manager(port);
    if (own.is_ready_master()) return std::nullopt;
    if (own.self && own.is(ManagerState::standby) && (own.subnet_ready || passed(deadline))) {
      auto master = foreign_master(port, find_managers(port, discover(port)));
      if (master && (outranks(*master, *own.self) || passed(deadline))) return master;
    }
    if (!passed(deadline)) continue;
    if (!own.self) throw Error("no subnet manager came up on {}; see its log", port.local().name());
    throw Error(
        "the subnet manager is {} and has not finished a sweep; either it cannot route this fabric "
        "with these options, or subnet_manager.timeout is too short",
        kStates[own.self->state]);
  }
}

}  // namespace ibccsweep
