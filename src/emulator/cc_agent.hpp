#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>

#include "fabric/cc_attributes.hpp"
#include "topology/topology.hpp"

namespace ibccsweep {

/// The congestion control agent of one emulated switch or adapter port.
class CcAgent {
 public:
  enum class Mood : std::uint8_t { answering, refusing, silent };

  explicit CcAgent(const Node& node);

  /// Nothing where a device stays silent: when told to, and for a wrong key.
  std::optional<Mad> answer(const Mad& request);

  void set_mood(Mood mood) { mood_ = mood; }
  void set_capacity(unsigned blocks) { table_.entries.resize(blocks * StoredTable::kBlockEntries); }
  void log_events(unsigned count);
  /// Forgets its settings, as a device does when it restarts.
  void reset();

 private:
  /// Four bytes for each of 48 ports. Stored as they come; nothing acts on them.
  using PortBlock = std::array<std::uint8_t, Mad::kSize - Mad::kData>;

  /// Each returns the status.
  unsigned set(const Mad& request);
  unsigned get(Mad& response);
  [[nodiscard]] bool has(Attribute attribute) const;

  bool is_switch_;
  Mood mood_;
  SwitchSetting switch_setting_;
  AdapterSetting adapter_setting_;
  StoredTable table_;
  std::map<unsigned, PortBlock> port_blocks_;
  unsigned events_ = 0;

  struct Key {
    std::uint64_t value = 0;
    bool protects_reads = false;
    unsigned lease = 0;
    unsigned violations = 0;
  } key_;
};

/// By port GUID.
using CcAgents = std::map<Guid, CcAgent>;

}  // namespace ibccsweep
