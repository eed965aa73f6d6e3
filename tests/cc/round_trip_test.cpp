// Seeded property tests: any settings survive each of their encodings.

#include <infiniband/mad.h>

#include "cc/parameter.hpp"
#include "cc/registry/registry.hpp"
#include "cc/standard/attributes.hpp"
#include "cc/standard/options.hpp"
#include "cc/standard/parts.hpp"
#include "fabric/mad/cc_ports.hpp"
#include "fabric/opensm/binary.hpp"
#include "fabric/opensm/managed.hpp"
#include "fabric/restore/journal.hpp"
#include "support/process/job.hpp"
#include "tests/helpers.hpp"
#include "tests/property.hpp"

namespace ibccsweep::standard {
namespace {

PortMask any_mask() {
  PortMask mask;
  for (unsigned count = pick(12); count > 0; --count) mask.set(pick(255));
  return pick(1) == 0 ? mask : ~mask;
}

Settings any_settings() {
  Settings settings{
      {any_mask(), any_mask(), pick(15), pick(255), pick(15), pick(65535), pick(65535)}, {pick(1)}};
  for (LevelSetting& level : settings.adapters.levels) {
    level = {pick(65535), pick(255), pick(255), pick(255)};
  }
  settings.switch_map = pick(switch_field::kAll);
  settings.level_map = pick(kAllLevels);
  for (unsigned count = pick(3) == 0 ? 0 : 2 + pick(126); count > 0; --count) {
    settings.table.entries.push_back({pick(3), pick(16383)});
  }
  while (settings.table.text().size() > CongestionTable::kMaxText) {
    settings.table.entries.pop_back();
  }
  return settings;
}

template <typename Property>
void for_any_settings(int cases, Property property) {
  for_all(cases, [&] { RC_ASSERT(property(any_settings())); });
}

Settings read_text(const std::string& text) {
  return read_cc_options(ConfigFile(make_source("f", text)), {});
}

TEST(RoundTrip, ThroughConfigText) {
  for_any_settings(300, [](const Settings& settings) {
    const Settings back = read_text(ConfigFile().with(cc_options(settings)));
    return back.complete() == settings.complete() && back.level_map == settings.level_map &&
           back.switches == settings.switches;
  });
}

TEST(RoundTrip, ThroughRealOpenSm) {
  const Scratch scratch;
  const Path opensm = find_opensm(std::nullopt);
  for_any_settings(40, [&](const Settings& settings) {
    const Path in = scratch.write("in.conf", ConfigFile().with(cc_options(settings.complete())));
    const Path out = scratch.path() / "out.conf";
    return capture({{opensm, "-F", in, "-c", out}}, Seconds(30)).ok() &&
           read_text(read_file(out)) == settings.complete();
  });
}

TEST(RoundTrip, ThroughParameterValues) {
  for_any_settings(300, [](const Settings& settings) {
    Values values = to_values(settings, "t");
    for (auto& [name, value] : values) {
      value = ibccsweep::find_parameter(name).value().parameter->parse(value.text);
    }
    return to_settings(values, {{"t", settings.table}}).complete() == settings.complete();
  });
}

TEST(StandardFields, AreOptionsThatAConfigKnowsAsCc) {
  for (const Parameter& parameter : parameters()) {
    EXPECT_TRUE(is_cc_option(parameter.option)) << parameter.option;
  }
}

TEST(RoundTrip, ThroughMads) {
  for_any_settings(300, [](const Settings& settings) {
    Mad for_switch;
    Mad for_adapter;
    encode(for_switch, settings.switches, settings.switch_map);
    encode(for_adapter, settings.adapters, settings.level_map);
    const StoredTable sent = StoredTable::from(settings.table);
    StoredTable received;
    for (unsigned block = 0; block < sent.blocks(); ++block) {
      Mad mad = Mad::request(Method::set, attribute::kTable, block);
      sent.encode(mad, block);
      received.decode(mad);
    }
    return Settings{decode_switch_setting(for_switch), decode_adapter_setting(for_adapter),
                    received.effective(), decode_switch_map(for_switch),
                    decode_level_map(for_adapter)} == settings;
  });
}

TEST(RoundTrip, LibibmadReadsOurMadsTheSameWay) {
  for_any_settings(100, [](const Settings& settings) {
    Mad mad;
    encode(mad, settings.switches, settings.switch_map);
    const SwitchSetting& sent = settings.switches;
    return mad.field(IB_CC_SWITCH_CONGESTION_SETTING_CONTROL_MAP_F) == settings.switch_map &&
           mad.field(IB_CC_SWITCH_CONGESTION_SETTING_THRESHOLD_F) == sent.threshold &&
           mad.field(IB_CC_SWITCH_CONGESTION_SETTING_PACKET_SIZE_F) == sent.packet_size &&
           mad.field(IB_CC_SWITCH_CONGESTION_SETTING_CS_THRESHOLD_F) == sent.starvation_threshold &&
           mad.field(IB_CC_SWITCH_CONGESTION_SETTING_CS_RETURN_DELAY_F) ==
               sent.starvation_return_delay &&
           mad.field(IB_CC_SWITCH_CONGESTION_SETTING_MARKING_RATE_F) == sent.marking_rate;
  });
}

TEST(RoundTrip, ThroughTheJournal) {
  const Scratch scratch;
  for_any_settings(30, [&](const Settings& settings) {
    const ExpectedState state = state_of(settings);
    Journal journal{.base_config = "caf\xe9 in Latin-1\n",
                    .mechanism = mechanism_named("standard")};
    journal.snapshot.ports = {{Guid{1}, {"s", true, Answer::given, state.switches}},
                              {Guid{~0ULL}, {"h", false, Answer::given, state.adapters}}};
    journal.save(scratch.path() / "j");
    const Journal back = Journal::load(scratch.path() / "j");
    const Settings adapter = settings_in(false, back.snapshot.ports.at(Guid{~0ULL}).state);
    return settings_in(true, back.snapshot.ports.at(Guid{1}).state).switches == settings.switches &&
           adapter.adapters == settings.adapters && adapter.table == settings.table &&
           back.base_config == journal.base_config && back.mechanism == journal.mechanism;
  });
}

}  // namespace
}  // namespace ibccsweep::standard
