#pragma once

#include "formats/provenance.hpp"
#include "formats/qos_policy.hpp"
#include "operate/wanted_cc.hpp"

namespace ibccsweep {

/// A config that is not the live one, with the files that belong to it: one to deploy, or to
/// compare the ports with.
class OfferedConfig {
 public:
  /// Throws InputError if it is no opensm.conf, is cut off, or lacks a file of its own.
  OfferedConfig(const Path& path, const Mechanism& otherwise);

  [[nodiscard]] const ConfigFile& config() const { return config_; }
  [[nodiscard]] const Provenance& provenance() const { return provenance_; }
  [[nodiscard]] const WantedCc& wanted() const { return wanted_; }
  /// The file that belongs to it for a SideFile::target. Throws InputError.
  [[nodiscard]] SideFile side_file(const std::string& target) const;

  /// Which of its files is no longer what `tune` or `best` wrote, in a sentence; or nothing.
  [[nodiscard]] std::optional<std::string> describe_edit() const;

  /// Throws InputError unless it says in full, and beyond doubt, what CC the fabric is to have.
  void require_whole_cc() const;

  /// The rule of its QoS policy by which storage has an SL of its own, if `tune` has written one.
  [[nodiscard]] std::optional<StorageRule> storage_rule() const;
  /// Whether it is a config of `tune` that only gives storage its SL, and has OpenSM send no CC.
  [[nodiscard]] bool leaves_cc_alone() const;

 private:
  [[nodiscard]] std::optional<Path> place_of(const std::string& target) const;

  /// Nothing unless the config turns the mechanism on, and that has a policy.
  [[nodiscard]] std::optional<Path> place_of_policy(const Mechanism& mechanism) const;

  ConfigFile config_;
  Provenance provenance_;
  WantedCc wanted_;
};

}  // namespace ibccsweep
