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
  /// With 0 it accepts them again.
  void refuse_sets(unsigned status) { set_status_ = status; }
  /// From now on it ignores every MAD without this key.
  void require_key(std::uint64_t key) { key_ = {key, true}; }
  /// From now on it returns mask bits only for the ports that it has.
  void shorten_masks() { short_masks_ = true; }
  /// From now on it says that it lacks credit starvation, and refuses Sets that turn that on.
  void drop_credit_starvation() { credit_starvation_ = false; }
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
  unsigned port_count_;
  unsigned set_status_ = 0;
  bool short_masks_ = false;
  bool credit_starvation_ = is_switch_;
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

}  // namespace ibccsweep
