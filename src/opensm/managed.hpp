#pragma once

#include <optional>

#include "opensm/subnet_manager.hpp"
#include "process/child.hpp"

namespace ibccsweep {

/// OpenSM as our child, with its config, log and caches in a private directory. It dies with us.
class ManagedOpenSm : public SubnetManager {
 public:
  struct Setup {
    Path binary;
    std::string port_guid;
    Path directory;  ///< created here, and removed with the object
    EnvironmentChanges environment;
    bool emulated = false;
  };

  ManagedOpenSm(Setup setup, ConfigFile base);
  ~ManagedOpenSm() override;

  void install(const Options& changes) override;
  void restart(const std::function<void()>& meanwhile) override;
  void reload() override;
  void check() const override;
  [[nodiscard]] std::string log_tail() const override;
  [[nodiscard]] std::optional<std::string> routing_engine() const override;

  /// The options that are ours to set, whatever the base file or the campaign says.
  static bool reserves(std::string_view option);

 private:
  void stop();

  Setup setup_;
  ConfigFile base_;
  std::optional<Child> process_;
};

/// `binary` from a site file, or else the `opensm` that is installed or unpacked for us.
/// Throws InputError.
Path find_opensm(const std::optional<std::string>& binary);

/// Such as `OpenSM 3.3.23`; empty if it does not say.
std::string opensm_version(const Path& binary);

}  // namespace ibccsweep
