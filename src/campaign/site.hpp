#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "model/assumptions.hpp"
#include "support/choices.hpp"
#include "topology/host_index.hpp"
#include "topology/routes.hpp"
#include "workload/flows/limits.hpp"
#include "workload/flows/options.hpp"
#include "workload/launch/launcher.hpp"

namespace ibccsweep {

enum class FabricKind : std::uint8_t { hardware, emulated, model };
enum class ApplyMethod : std::uint8_t { reload, restart, direct };
enum class Control : std::uint8_t { managed, commands };

enum class ReadBackMethod : std::uint8_t { mads, ibdiagnet, none };

inline constexpr Choices<ReadBackMethod, 3> kReadBackMethods{{"mads", "ibdiagnet", "none"}};
inline constexpr Choices<FabricKind, 3> kFabricKinds{{"hardware", "emulated", "model"}};
inline constexpr Choices<ApplyMethod, 3> kApplyMethods{{"reload", "restart", "direct"}};
inline constexpr Choices<Control, 2> kControls{{"managed", "commands"}};

/// How the devices of an emulated fabric differ from what the packet model assumes. Only the
/// simulation that stands for the fabric's traffic may look at this.
struct HiddenDevices {
  std::function<Assumptions(Assumptions)> change;
  double noise = 0;  ///< the standard deviation of each figure, as a share of it
  bool switches_mark = true;
};

/// One fabric and how to drive it. docs/sites.md describes each key.
struct Site {
  struct Fabric {
    FabricKind kind = FabricKind::hardware;
    std::string device;  ///< empty, or a port of 0, means the first active one
    unsigned port = 0;
    std::shared_ptr<const Topology> topology;
    Assumptions model{.longest_window = Assumptions::kUsualLongestWindow};
    std::shared_ptr<const Routes> routes;  ///< null if OpenSM is to make them
    Strings exempt;
    bool shared = false;
    std::optional<HiddenDevices> hidden_devices;

    /// Whether this host is attached to it. Such a fabric has its own hosts and keys, is found by
    /// discovery, and outlasts a run. Any other is made from `topology` for one run.
    [[nodiscard]] bool is_attached() const { return kind == FabricKind::hardware; }
    /// Whether it has devices that answer MADs, real or emulated.
    [[nodiscard]] bool has_devices() const { return kind != FabricKind::model; }
    /// Whether a run starts an emulator of its own for it.
    [[nodiscard]] bool needs_emulator() const { return kind == FabricKind::emulated; }
  };

  struct SubnetManager {
    std::optional<std::string> binary;
    ApplyMethod apply = ApplyMethod::reload;
    Control control = Control::managed;
    std::optional<Path> base_config;  ///< under Control::commands, the live file
    Strings reload;
    Strings restart;
    Path directory;  ///< of the site file, where those two commands run
    Seconds timeout{60};
    bool allow_standby = false;
    ReadBackMethod read_back = ReadBackMethod::mads;
    /// For ReadBackMethod::ibdiagnet. The command runs in a trial's directory, and writes the file.
    Strings dump_command{"ibdiagnet", "--congestion_control", "--output_path", "ibdiagnet"};
    Path dump_file = "ibdiagnet/ibdiagnet2.db_csv";
  };

  struct Sender {
    Traffic kind = Traffic::verbs;
    PortChoice port;
    unsigned control_port = TrafficOptions::kDefaultControlPort;
  };

  Fabric fabric;
  SubnetManager subnet_manager;
  Launcher launcher;
  Sender traffic;
  Strings hosts;  ///< without the excluded ones
  Strings excluded;
  Strings storage;  ///< Workloads may name these servers beside `hosts`.
  GivenPorts ports;
  bool rehearsal = false;
  /// A `rehearsal` within `emulate` that has flows. `fabric.topology` is then the emulator's.
  bool rehearses_flows = false;

  /// Whether flows go through the packet model, and not through the site's traffic program.
  [[nodiscard]] bool simulates_flows() const { return !fabric.is_attached() || rehearses_flows; }
};

}  // namespace ibccsweep
