#pragma once

#include <array>
#include <bitset>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fabric/emulator/device.hpp"
#include "fabric/emulator/sim_socket.hpp"
#include "fabric/emulator/stand_in.hpp"
#include "support/time.hpp"

namespace ibccsweep {

/// Stands between programs and ibsim, answers their CC MADs, and passes everything else on.
/// ibsim itself takes CC MADs for subnet MADs, and lets them overwrite its P_Key tables.
///
/// To learn where a CC MAD would arrive, the relay sends ibsim a NodeInfo query to the same LID.
/// So CC MADs follow the real routes, and are lost wherever other MADs are. Once a device has
/// been given a fault that needs it, subnet and performance MADs take the same detour.
class Relay {
 public:
  /// Programs attach under `front`; ibsim listens, or soon will, under `back`.
  Relay(std::string front, std::string back, const Topology& topology, EmulatedDevices& devices);
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay();

  /// False while ibsim is still reading its topology.
  [[nodiscard]] bool reach_simulator() const;

  /// Waits briefly for traffic, or for one of `others` to become readable, and passes it on.
  /// Returns whether one of `others` did.
  bool step(std::span<const int> others);

 private:
  /// A process that attached, and the `sys-<pid>` tree that ibsim's library made for it.
  struct AttachedProcess {
    pid_t process = 0;
    std::string birth;
    Path sysfs_copy;

    [[nodiscard]] bool alive() const;
  };

  /// A request that waits to learn which device it is for.
  struct Held {
    sim::Packet packet;
    std::size_t waiting = 0;  ///< see EmulatedDevice::Arrival
  };

  /// A request from one subnet manager to another.
  struct Unanswered {
    sim::Packet packet;
    Deadline deadline;
  };

  struct Client {
    AttachedProcess attached;
    std::string address;
    sim::Socket front;
    sim::Socket back;
    std::deque<sim::Packet> to_client;
    std::deque<sim::Packet> to_simulator;
    std::map<std::uint32_t, Held> held;                       ///< by the transaction of their query
    std::map<std::uint32_t, const EmulatedDevice*> to_amend;  ///< by the client's transaction
    std::map<std::uint32_t, Unanswered> unanswered;           ///< by the client's transaction
    std::bitset<256> classes;                                 ///< in which it has sent requests
    bool is_manager = false;
  };

  void serve_control();
  void attach(const sim::Socket::Call& call);
  void detach(std::uint32_t slot);
  void release_dead_clients();
  sim::Control ask_simulator(const sim::Control& request);

  void from_client(Client& client);
  void from_simulator(Client& client);
  void ask_where_it_arrives(Client& client, const sim::Packet& packet);
  /// Hands the request to the device at `port`. Without a port, the request times out.
  void deliver(Client& client, Held request, std::optional<Guid> port);
  static void report_timeouts(Client& client);

  std::string front_name_;
  std::string back_name_;
  EmulatedDevices& devices_;
  ManagerStandIn stand_in_;
  /// Until a subnet manager has loaded routes, CC MADs go by the dump's LIDs.
  std::map<Lid, Guid> dump_lids_;

  sim::Socket control_;
  sim::Socket simulator_;
  std::array<std::optional<Client>, sim::kSlots> clients_;
  std::deque<sim::Socket::Call> queue_for_slot_;
  std::vector<AttachedProcess> attached_;
  std::uint32_t serial_ = 0;
  Deadline next_release_;
};

}  // namespace ibccsweep
