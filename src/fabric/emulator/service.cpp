#include "fabric/emulator/service.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <csignal>

#include "fabric/emulator/console.hpp"
#include "fabric/emulator/ibsim_files.hpp"
#include "fabric/emulator/relay.hpp"
#include "fabric/mad/mad_protocol.hpp"
#include "support/error.hpp"
#include "support/log.hpp"
#include "support/number.hpp"
#include "support/process/channel.hpp"
#include "support/process/child.hpp"
#include "support/process/process_tree.hpp"
#include "support/process/programs.hpp"
#include "support/signals.hpp"
#include "topology/dump.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

Command simulator_command(const EmulatorFiles& files, const Topology& topology,
                          const std::string& name) {
  std::size_t ports = 0;
  for (const Node& node : topology.nodes) ports += node.ports.size();
  // Every switch gets a table with room for this many LIDs, which on a large fabric is much of
  // ibsim's memory. A small fabric gets room for all unicast LIDs.
  std::size_t lids = std::size_t{1} << 14;
  for (const PortRef ref : topology.end_ports()) {
    const Port& port = topology.port(ref);
    lids = std::max(lids, std::bit_ceil(std::size_t{raw(port.lid)} + (1U << port.lmc)));
  }
  constexpr std::size_t kAllLids = kHighestLid + 1;
  const bool large = topology.nodes.size() > 4096 && topology.nodes.size() < lids;
  return {
      .arguments = {find_ibsim(), "--start", "--Nodes", std::to_string(topology.nodes.size() + 1),
                    "--Switches",
                    std::to_string(topology.count_end_ports(NodeType::switch_node) + 1), "--Ports",
                    std::to_string(ports + 1), "--Linearcap",
                    std::to_string(large ? std::min(lids, kAllLids) : kAllLids), files.topology()},
      .environment = {{"IBSIM_SOCKNAME", name}, {"LD_PRELOAD", std::nullopt}},
      .directory = files.directory,
      .death_signal = SIGKILL};
}

class Service {
 public:
  Service(EmulatorFiles files, const std::string& name, const Strings& refusing)
      : files_(std::move(files)),
        topology_(read_dump(load_source(files_.topology()))),
        relay_(name, name + "-ibsim", topology_, devices_),
        simulator_console_(Channel::create()),
        simulator_(start_simulator(name + "-ibsim")) {
    for (const PortRef ref : topology_.end_ports()) {
      devices_.by_port.emplace(topology_.port(ref).guid,
                               EmulatedDevice{CcAgent(topology_.nodes[ref.node])});
    }
    for (const std::string& guid : refusing) {
      const auto device = devices_.by_port.find(Guid{to_unsigned(guid, 16).value_or(0)});
      if (device != devices_.by_port.end()) {
        device->second.cc.set_behaviour(CcAgent::Behaviour::refusing);
      }
    }

    if (::mkfifo(files_.console().c_str(), 0600) != 0) {
      throw_errno("cannot create the emulator's console");
    }
    // The FIFO is opened for writing too, so that it never reports the end of the file.
    console_ = open_file(files_.console(), O_RDWR | O_NONBLOCK);
    for (const Backoff backoff; !relay_.reach_simulator(); backoff.pause()) check_simulator();
  }

  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  /// Ends the processes that use the fabric, because they would hang for ever without ibsim.
  ~Service() {
    try {
      users().end(Seconds(0));
    } catch (const std::exception& error) {
      log::error("emulator: {}", error.what());
    }
  }

  void serve(const Channel& parent) {
    const std::array watched{parent.descriptor(), console_.get()};
    while (stop_signal() == 0) {
      if (relay_.step(watched)) {
        if (wait_readable(parent.descriptor(), Clock::now())) break;
        read_console();
      }
      if (passed(next_check_)) check_simulator();
    }
    let_runs_finish();
    let_users_leave();
  }

 private:
  [[nodiscard]] ProcessTree users() const {
    return {fmt::format("{}={}", kEmulatedVariable, files_.directory.string()) + '\0'};
  }

  Child start_simulator(const std::string& name) {
    const Descriptor output = open_file(files_.log(), O_WRONLY | O_CREAT | O_APPEND);
    Command command = simulator_command(files_, topology_, name);
    command.input = simulator_console_.second.descriptor();
    command.output = command.errors = output.get();
    return Child(command);
  }

  void check_simulator() {
    next_check_ = after(100ms);
    if (const auto status = simulator_.status()) {
      throw Error("ibsim {}: {}", status->text(), last_line(read_file(files_.log())));
    }
  }

  void read_console() {
    std::array<char, 4096> buffer{};
    const ssize_t count = ::read(console_.get(), buffer.data(), buffer.size());
    unread_.append(buffer.data(), std::max<ssize_t>(count, 0));
    for (auto end = unread_.find('\n'); end != std::string::npos; end = unread_.find('\n')) {
      const std::string line = unread_.substr(0, end);
      unread_.erase(0, end + 1);
      try {
        write_all(simulator_console_.first.descriptor(),
                  run_console_line(line, topology_, devices_), "ibsim's console");
      } catch (const InputError& error) {
        log::warning("emulator console: {}", error.what());
      }
    }
  }

  /// A run, and after it its guardian, holds the fabric's lock until everything is put back.
  void let_runs_finish() {
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(files_.state(), ignored)) {
      if (entry.path().extension() != ".lock") continue;
      const Descriptor lock = open_file(entry.path(), O_RDONLY);
      if (::flock(lock.get(), LOCK_SH | LOCK_NB) == 0) continue;

      const std::string holder = read_file(entry.path());
      const auto id = static_cast<pid_t>(to_unsigned(split(holder, '\n').front()).value_or(0));
      if (contains(users().members(), id)) ::kill(id, SIGTERM);
      while (::flock(lock.get(), LOCK_SH | LOCK_NB) != 0) relay_.step({});
    }
  }

  /// OpenSM needs the fabric in order to exit cleanly.
  void let_users_leave() {
    const ProcessTree tree = users();
    for (const pid_t id : tree.members()) ::kill(id, SIGTERM);
    for (const Deadline deadline = after(3s); !passed(deadline) && !tree.members().empty();) {
      relay_.step({});
    }
  }

  EmulatorFiles files_;
  Topology topology_;
  EmulatedDevices devices_;
  Relay relay_;
  std::pair<Channel, Channel> simulator_console_;
  Child simulator_;
  Descriptor console_;
  std::string unread_;
  Deadline next_check_;
};

}  // namespace

void serve_emulator(const EmulatorFiles& files, const std::string& socket_name,
                    const Strings& refusing) {
  const Uninterruptible shield;
  const Channel parent = Channel::inherited();
  bool ready = false;
  try {
    if (!parent.receive()) return discard(files.directory);
    Service service(files, socket_name, refusing);
    ready = true;
    if (parent.send("")) service.serve(parent);
  } catch (const std::exception& error) {
    if (ready || !parent.send(error.what())) log::error("emulator: {}", error.what());
  }
  discard(files.directory);
}

}  // namespace ibccsweep
