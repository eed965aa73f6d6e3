#include "fabric/emulator/relay.hpp"

#include <endian.h>
#include <infiniband/mad.h>
#include <poll.h>

#include <algorithm>
#include <cerrno>

#include "support/error.hpp"
#include "support/process/process_tree.hpp"
#include "support/signals.hpp"
#include "support/value.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;
using Type = sim::Control::Type;

constexpr std::chrono::milliseconds kTick = 50ms;
/// After this long, a kernel reports a timeout to OpenSM, whose default is four tries of 200 ms.
constexpr std::chrono::milliseconds kManagerTimeout = 800ms;
/// Marks our own queries, in the part of the transaction id that holds a client's agent.
constexpr std::size_t kAgentOffset = 10;
constexpr unsigned kOurAgent = 0xfffe;

pollfd watch(const sim::Socket& socket, bool has_output) {
  return {socket.descriptor(), static_cast<short>(POLLIN | (has_output ? POLLOUT : 0)), 0};
}

Lid destination_of(const sim::Packet& packet) {
  return Lid{be16toh(static_cast<std::uint16_t>(packet.destination_lid))};
}

/// Whether it is a request that an injected fault may change. A subnet manager answers SMInfo.
bool is_for_a_device(const Mad& mad) {
  return (mad.is_subnet_class() || mad.mad_class() == MadClass::performance) &&
         (mad.method() == Method::get || mad.method() == Method::set) &&
         mad.attribute().id != attribute::kSmInfo.id;
}

/// Whether it is a request for a subnet manager. ibsim reports no timeout if that manager is
/// starting, stalled or exiting, and it discards every answer to a trap.
bool is_for_a_manager(const Mad& mad) {
  return mad.is_subnet_class() && mad.method() != Method::response &&
         (mad.method() == Method::trap || mad.attribute().id == attribute::kSmInfo.id);
}

/// Marks a request as timed out. ibsim's library has no timers, so a program would wait for ever.
sim::Packet timed_out(sim::Packet request) {
  request.status = htobe32(ETIMEDOUT);
  return request;
}

bool readable(const pollfd& watched) { return (watched.revents & (POLLIN | POLLHUP)) != 0; }

void remove_sysfs_copy(const Path& sysfs_copy) {
  std::error_code ignored;
  if (is_symlink(sysfs_copy, ignored)) return;
  discard(sysfs_copy / "sys" / "class" / "infiniband");
  discard(sysfs_copy / "sys" / "class" / "infiniband_mad");
  for (const Path& empty : {sysfs_copy / "sys" / "class", sysfs_copy / "sys", sysfs_copy}) {
    remove(empty, ignored);
  }
}

}  // namespace

bool Relay::AttachedProcess::alive() const { return process_birth(process) == birth; }

Relay::Relay(std::string front, std::string back, const Topology& topology,
             EmulatedDevices& devices)
    : front_name_(std::move(front)),
      back_name_(std::move(back)),
      devices_(devices),
      stand_in_(topology, devices),
      control_(front_name_ + ":ctl"),
      simulator_(back_name_ + ":relay") {
  for (const PortRef ref : topology.end_ports()) {
    dump_lids_.emplace(topology.port(ref).lid, topology.port(ref).guid);
  }
  dump_lids_.erase(Lid{});
}

Relay::~Relay() {
  for (const AttachedProcess& attached : attached_) remove_sysfs_copy(attached.sysfs_copy);
}

bool Relay::reach_simulator() const { return simulator_.connect(back_name_ + ":ctl"); }

bool Relay::step(std::span<const int> others) {
  std::vector<pollfd> watched{watch(control_, false)};
  for (const auto& client : clients_) {
    if (!client) continue;
    watched.push_back(watch(client->front, !client->to_client.empty()));
    watched.push_back(watch(client->back, !client->to_simulator.empty()));
  }
  for (const int other : others) watched.push_back({other, POLLIN, 0});
  ::poll(watched.data(), watched.size(), kTick.count());

  auto next = watched.begin() + 1;
  for (auto& client : clients_) {
    if (!client) continue;
    if (readable(*next++)) from_client(*client);
    if (readable(*next++)) from_simulator(*client);
    report_timeouts(*client);
    client->back.send_packets(client->to_simulator);
    client->front.send_packets(client->to_client);
  }
  if (readable(watched.front()) || passed(next_release_)) serve_control();
  return std::any_of(next, watched.end(), readable);
}

void Relay::serve_control() {
  while (const auto call = control_.receive_control()) {
    const sim::Control& request = call->control;
    if (request.magic != sim::Control().magic) continue;  // ibsim would never answer it
    if (request.type == Type::connect) {
      queue_for_slot_.push_back(*call);
      continue;
    }
    sim::Control answer;
    auto* client = request.slot < sim::kSlots ? &clients_.at(request.slot) : nullptr;
    if (client != nullptr && *client && (*client)->address == call->address) {
      answer = request;
      if (request.type == Type::set_manager) (*client)->is_manager = request.data[0] != 0;
      if (request.type == Type::disconnect) {
        detach(request.slot);
      } else {
        answer = ask_simulator(request);
      }
    }
    (void)control_.send_control(answer, call->address);
  }

  if (!queue_for_slot_.empty() || passed(next_release_)) release_dead_clients();
  // ibsim has ten slots. An eleventh program waits its turn, where ibsim would make it fail.
  while (!queue_for_slot_.empty() &&
         !std::ranges::all_of(clients_, &std::optional<Client>::has_value)) {
    attach(queue_for_slot_.front());
    queue_for_slot_.pop_front();
  }
}

void Relay::attach(const sim::Socket::Call& call) {
  const auto birth = process_birth(call.process);
  if (!birth) return;
  const std::uint32_t its_id = call.control.data[0];

  sim::Control request = call.control;
  request.data[0] = ++serial_ & 0xffff;  // ibsim keeps 16 bits of it, and takes 0 for a free slot
  if (request.data[0] == 0) request.data[0] = ++serial_ & 0xffff;
  sim::Socket back(fmt::format("{}:in{}", back_name_, request.data[0]));
  const sim::Control answer = ask_simulator(request);

  if (answer.type != Type::error) {
    const std::uint32_t slot = answer.data[0];
    std::error_code ignored;
    const Path directory =
        std::filesystem::read_symlink(fmt::format("/proc/{}/cwd", call.process), ignored);
    const AttachedProcess attached{call.process, *birth, directory / fmt::format("sys-{}", its_id)};
    if (!directory.empty()) attached_.push_back(attached);

    clients_.at(slot).reset();
    const Client& client = clients_.at(slot).emplace(
        Client{attached, call.address, sim::Socket(fmt::format("{}:out{}", front_name_, slot)),
               std::move(back)});
    if (!client.back.connect(fmt::format("{}:out{}", back_name_, slot)) ||
        !client.front.connect(fmt::format("{}:in{}", front_name_, its_id))) {
      detach(slot);
    }
  }
  (void)control_.send_control(answer, call.address);
}

void Relay::detach(std::uint32_t slot) {
  auto& client = clients_.at(slot);
  // ibsim must be told that the manager is gone, or its port would go on claiming to run one.
  if (client && client->is_manager) ask_simulator({.slot = slot, .type = Type::set_manager});
  ask_simulator({.slot = slot, .type = Type::disconnect});
  client.reset();
}

void Relay::release_dead_clients() {
  for (std::uint32_t slot = 0; slot < sim::kSlots; ++slot) {
    if (const auto& client = clients_.at(slot); client && !client->attached.alive()) detach(slot);
  }
  std::erase_if(attached_, [](const AttachedProcess& attached) {
    if (attached.alive()) return false;
    remove_sysfs_copy(attached.sysfs_copy);
    return true;
  });
  next_release_ = after(kTick);
}

sim::Control Relay::ask_simulator(const sim::Control& request) {
  const Uninterruptible shield;
  if (simulator_.send_control(request)) {
    for (const Deadline deadline = after(60s); !passed(deadline);) {
      wait_readable(simulator_.descriptor(), after(1ms));
      if (const auto answer = simulator_.receive_control()) return answer->control;
      // ibsim does not answer while a client's socket is full, so those sockets are drained here.
      for (auto& client : clients_) {
        if (client) from_simulator(*client);
      }
    }
  }
  throw Error("ibsim no longer answers");
}

void Relay::from_client(Client& client) {
  for (const sim::Packet& packet : client.front.receive_packets()) {
    const Mad& mad = packet.mad;
    client.classes.set(raw(mad.mad_class()));
    if (mad.is_subnet_class() && mad.method() == Method::set) dump_lids_.clear();
    if (client.is_manager && is_for_a_manager(mad)) {
      client.unanswered[mad.transaction()] = {packet, after(kManagerTimeout)};
    }

    const bool is_cc = mad.mad_class() == MadClass::congestion;
    if (is_cc && !dump_lids_.empty()) {
      deliver(client, {packet}, find_in(dump_lids_, destination_of(packet)));
    } else if (is_cc || (devices_.see_all_mads && is_for_a_device(mad))) {
      ask_where_it_arrives(client, packet);
    } else {
      client.to_simulator.push_back(packet);
    }
  }
}

void Relay::ask_where_it_arrives(Client& client, const sim::Packet& packet) {
  Held request{packet};
  if (devices_.see_all_mads) {
    request.waiting = std::ranges::count_if(client.held, [&](const auto& entry) {
      const sim::Packet& other = entry.second.packet;
      return other.destination_lid == packet.destination_lid && !other.mad.is_subnet_class();
    });
  }
  client.held.emplace(++serial_, request);

  sim::Packet& query = client.to_simulator.emplace_back(packet);
  query.mad = Mad::request(Method::get, attribute::kNodeInfo);
  if (packet.mad.mad_class() == MadClass::subnet_by_path) {
    const auto path = packet.mad.path();
    query.mad.direct({path.begin(), path.end()});
  }
  query.mad.put(kAgentOffset, 2, kOurAgent);
  query.mad.set_transaction(serial_);
}

void Relay::from_simulator(Client& client) {
  for (sim::Packet& packet : client.back.receive_packets()) {
    Mad& mad = packet.mad;
    if (mad.get(kAgentOffset, 2) == kOurAgent) {
      const auto request = client.held.extract(mad.transaction());
      if (!request) continue;
      const Guid guid{mad.wide_field(IB_NODE_PORT_GUID_F)};
      deliver(client, request.mapped(), packet.status == 0 ? std::optional(guid) : std::nullopt);
    } else if (client.is_manager || client.classes.test(raw(mad.mad_class()))) {
      // Any other MAD was meant for the slot's last client, and would crash this one.
      if (const auto device = client.to_amend.extract(mad.transaction())) {
        device.mapped()->amend(mad);
      }
      if (mad.is_subnet_class() && (mad.method() == Method::response || packet.status != 0)) {
        client.unanswered.erase(mad.transaction());
      }
      if (client.is_manager && packet.status == 0 && mad.method() == Method::response) {
        stand_in_.observe(client.attached.process, mad);
      }
      client.to_client.push_back(packet);
    }
  }
}

void Relay::deliver(Client& client, Held request, std::optional<Guid> port) {
  sim::Packet& packet = request.packet;
  const auto device = port ? devices_.by_port.find(*port) : devices_.by_port.end();
  EmulatedDevice::Handling handling;
  if (device != devices_.by_port.end()) {
    handling = device->second.handle(
        packet.mad, {destination_of(packet), be32toh(packet.destination_qp), request.waiting});
  }
  if (handling.is_for_ibsim) {
    client.to_amend[packet.mad.transaction()] = &device->second;
    return client.to_simulator.push_back(packet);
  }
  if (!handling.answer) return client.to_client.push_back(timed_out(packet));
  packet.mad = *handling.answer;
  std::swap(packet.destination_lid, packet.source_lid);
  std::swap(packet.destination_qp, packet.source_qp);
  client.to_client.push_back(packet);
}

void Relay::report_timeouts(Client& client) {
  std::erase_if(client.unanswered, [&](const auto& entry) {
    const auto& [request, deadline] = entry.second;
    if (!passed(deadline)) return false;
    client.to_client.push_back(timed_out(request));
    return true;
  });
}

}  // namespace ibccsweep
