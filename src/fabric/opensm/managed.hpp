#pragma once

#include <optional>

#include "fabric/opensm/subnet_manager.hpp"
#include "support/process/child.hpp"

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

  void install(const Options& changes, const SideFiles& files) override;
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

}  // namespace ibccsweep
