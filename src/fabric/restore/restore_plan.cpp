#include "fabric/restore/restore_plan.hpp"

namespace ibccsweep {

Options options_to_undo(const Journal& journal) {
  if (!journal.files || !journal.swapped || journal.reads_back) return {};
  return journal.mechanism->restore.undo_options(journal.files->config.bytes.value_or(""));
}

CcConfig config_to_restore(const Mechanism& mechanism, const FabricSnapshot& snapshot) {
  std::vector<RestoreRules::HeldState> ports;
  for (const auto& [guid, entry] : snapshot.ports) {
    if (entry.answer == Answer::given && !entry.joined) {
      ports.push_back({entry.name, entry.is_switch, entry.state});
    }
  }
  return mechanism.restore.configure_like(ports);
}

std::vector<EndPort> ports_without_state(const FabricSnapshot& snapshot,
                                         std::vector<EndPort> present) {
  std::erase_if(present, [&](const EndPort& end) {
    const auto entry = snapshot.ports.find(end.guid);
    return entry != snapshot.ports.end() && entry->second.answer == Answer::given &&
           !entry->second.joined;
  });
  return present;
}

void adopt_newcomers(FabricSnapshot& snapshot, const FabricSnapshot& found,
                     const ExpectedState& original) {
  for (const auto& [guid, now] : found.ports) {
    auto& entry =
        snapshot.ports
            .try_emplace(guid,
                         FabricSnapshot::Entry{now.name, now.is_switch, Answer::given, {}, true})
            .first->second;
    if (now.answer == Answer::given || now.answer == Answer::refused) entry.answer = now.answer;
    entry.joined = entry.joined || now.answer == Answer::given;
    entry.state = original.of(now.is_switch);
  }
}

std::set<Guid> ports_owed(const FabricSnapshot& snapshot, const std::set<Guid>& restored) {
  std::set<Guid> owed;
  for (const auto& [guid, entry] : snapshot.ports) {
    if (entry.answer == Answer::given && !restored.contains(guid)) owed.insert(guid);
  }
  return owed;
}

Journal remainder_of(Journal journal, const std::set<Guid>& restored) {
  journal.whole = false;
  // One policy sets all ports, and it takes the site's files to apply it.
  if (journal.mechanism->is_set_by_manager_only()) return journal;
  journal.files.reset();
  std::erase_if(journal.snapshot.ports,
                [&](const auto& entry) { return restored.contains(entry.first); });
  return journal;
}

}  // namespace ibccsweep
