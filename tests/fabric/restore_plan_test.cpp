#include "fabric/restore/restore_plan.hpp"

#include "cc/registry/registry.hpp"
#include "tests/helpers.hpp"
#include "tests/property.hpp"

namespace ibccsweep {
namespace {

PortState state_marked(std::uint8_t mark) { return {AttributeData{mark}}; }

FabricSnapshot::Entry entry_with(Answer answer, std::uint8_t mark = 0) {
  return {"n", false, answer, answer == Answer::given ? state_marked(mark) : PortState()};
}

std::vector<EndPort> ports_numbered(const std::vector<std::uint64_t>& guids) {
  std::vector<EndPort> ports(guids.size());
  for (std::size_t i = 0; i < guids.size(); ++i) ports[i].guid = Guid{guids[i]};
  return ports;
}

TEST(RestorePlan, GivesAPortThatJoinedWhatTheSitesConfigWould) {
  FabricSnapshot snapshot{
      {{Guid{1}, entry_with(Answer::given, 7)}, {Guid{2}, entry_with(Answer::silent)}}};
  const auto unknown = ports_without_state(snapshot, ports_numbered({1, 2, 3}));
  ASSERT_EQ(unknown.size(), 2);
  EXPECT_EQ(unknown[0].guid, Guid{2});

  // Both hold a trial's settings by now.
  const FabricSnapshot found{
      {{Guid{2}, entry_with(Answer::given, 99)}, {Guid{3}, entry_with(Answer::given, 99)}}};
  adopt_newcomers(snapshot, found, {state_marked(4), state_marked(5)});
  EXPECT_EQ(snapshot.ports.at(Guid{1}).state, state_marked(7));
  EXPECT_EQ(snapshot.ports.at(Guid{2}).state, state_marked(5));
  EXPECT_EQ(snapshot.ports.at(Guid{3}).state, state_marked(5));
  EXPECT_THAT(ports_owed(snapshot, {Guid{3}}), ElementsAre(Guid{1}, Guid{2}));
}

TEST(RestorePlan, OwesNothingToAPortWithoutCc) {
  FabricSnapshot snapshot{{{Guid{1}, entry_with(Answer::refused)}}};
  adopt_newcomers(snapshot, {{{Guid{2}, entry_with(Answer::refused)}}},
                  {state_marked(4), state_marked(5)});
  EXPECT_THAT(ports_owed(snapshot, {}), IsEmpty());
}

TEST(RestorePlan, WritesEachPortOnceOverAnyNumberOfAttempts) {
  for_all(200, [] {
    Journal journal{.files = SiteFiles(), .mechanism = mechanism_named("standard")};
    for (unsigned guid = pick(1, 20); guid > 0; --guid) {
      journal.snapshot.ports[Guid{guid}] = entry_with(
          pick(0, 4) > 0 ? Answer::given : Answer::refused, static_cast<std::uint8_t>(guid));
    }
    const FabricSnapshot original = journal.snapshot;

    std::map<Guid, PortState> written;
    while (!ports_owed(journal.snapshot, {}).empty()) {
      std::set<Guid> reached;
      for (const Guid guid : ports_owed(journal.snapshot, {})) {
        if (pick(0, 1) == 0) continue;
        RC_ASSERT(written.emplace(guid, journal.snapshot.ports.at(guid).state).second);
        reached.insert(guid);
      }
      journal = remainder_of(journal, reached);
      RC_ASSERT(!journal.files && !journal.whole);
    }
    for (const auto& [guid, entry] : original.ports) {
      RC_ASSERT(find_in(written, guid).value_or(PortState()) == entry.state);
    }
  });
}

TEST(RestorePlan, TurnsAPolicyOffOnlyIfTheSitesFileWouldIgnoreIt) {
  const auto undo = [](const char* mechanism, const char* config, bool swapped) {
    Journal journal{
        .files = SiteFiles(), .swapped = swapped, .mechanism = mechanism_named(mechanism)};
    journal.reads_back = journal.mechanism->can_read_back();
    journal.files->config.bytes = config;
    return ConfigFile().with(options_to_undo(journal));
  };
  EXPECT_THAT(undo("policy", "mlnx_congestion_control 0\n", true),
              HasSubstr("mlnx_congestion_control 1"));
  EXPECT_THAT(undo("policy", "qos TRUE\n", true), HasSubstr("mlnx_congestion_control 1"));
  EXPECT_THAT(undo("policy", "mlnx_congestion_control 2\n", true), Not(HasSubstr("congestion")));
  EXPECT_THAT(undo("policy", "mlnx_congestion_control 0\n", false), Not(HasSubstr("congestion")));
  EXPECT_THAT(undo("standard", "congestion_control FALSE\n", true), Not(HasSubstr("congestion")));
}

}  // namespace
}  // namespace ibccsweep
