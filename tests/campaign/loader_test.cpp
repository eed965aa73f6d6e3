#include "campaign/campaign.hpp"
#include "cc/standard/options.hpp"
#include "tests/campaign/fixture.hpp"

namespace ibccsweep {
namespace {

using testing::AllOf;
using testing::Contains;

constexpr const char* kModelSite = "site: {fabric: {kind: model, topology: two-switch.topo}}\n";

std::string axis(const std::string& name, const std::string& values) {
  Strings texts;
  for (const Value& value :
       campaign_from(fmt::format("sweep: {{{}: {}}}", name, values)).sweep.values_of(name)) {
    texts.push_back(value.text);
  }
  return join(texts, " ");
}

using standard::LevelSetting;
using standard::Settings;

Settings settings_at(const Campaign& campaign, std::uint64_t point) {
  return standard::to_settings(campaign.sweep.parameters(campaign.sweep.space.at(point)),
                               campaign.sweep.basis.tables);
}

std::string entries(std::size_t count, const char* entry) {
  return fmt::format("settings: {{cct: {{name: t, entries: '{}'}}}}",
                     join(Strings(count, entry), ","));
}

TEST(Loader, AConfigThatWeWroteKeepsItsServiceLevelsAsABase) {
  for (const auto& [levels, map] : {std::pair("[0]", 0x1U), {"[1, 3]", 0xaU}, {"all", 0xffffU}}) {
    const Settings written = settings_at(
        campaign_from(fmt::format("settings: {{service_levels: {}, ccti_timer: 9}}", levels)), 0);
    const std::string base = ConfigFile().with(cc_options(written.complete()));
    const Settings next = settings_at(campaign_from("sweep: {ccti_increase: [5]}", base), 0);
    EXPECT_EQ(next.level_map, map) << levels;
    for (unsigned level = 0; level < kServiceLevels; ++level) {
      EXPECT_EQ(next.adapters.levels.at(level).ccti_increase,
                standard::has_level(map, level) ? 5 : 0);
      EXPECT_EQ(next.adapters.levels.at(level).ccti_timer, standard::has_level(map, level) ? 9 : 0);
    }
    const Settings widened =
        settings_at(campaign_from("settings: {service_levels: [0, 7]}", base), 0);
    EXPECT_EQ(widened.adapters.levels.at(7).ccti_timer, 9) << levels;
  }
  const std::string off = ConfigFile().with(cc_options(Settings()));
  EXPECT_EQ(settings_at(campaign_from("sweep: {ccti_increase: [5]}", off), 0).level_map, 1);
}

TEST(Axes, IncludeTheEndsOfRanges) {
  EXPECT_EQ(axis("ccti_timer", "[1, {from: 50, to: 200, step: 50}]"), "1 50 100 150 200");
  EXPECT_EQ(axis("ccti_timer", "{from: 2, to: 32, times: 2}"), "2 4 8 16 32");
  EXPECT_EQ(axis("ccti_timer", "{from: 1, to: 6, times: 1.3}"), "1 2 3 4 5");
  EXPECT_EQ(axis("ccti_timer", "{from: 50us, to: 150us, step: 50us}"), "49 98 146");
  EXPECT_EQ(axis("var_x", "{from: -0.1, to: 0.3, step: 0.1}"), "-0.1 0 0.1 0.2 0.3");
  EXPECT_EQ(axis("var_x", "{from: 1, to: 1000, times: 10}"), "1 10 100 1000");
}

TEST(Axes, TakeEveryKindOfValue) {
  EXPECT_EQ(axis("threshold", "[0xc, '9']"), "12 9");
  EXPECT_EQ(axis("service_levels", "[0, [0, 1], all]"), "0 0-1 all");
  EXPECT_EQ(axis("port_control", "[QP, sl]"), "qp sl");
  EXPECT_EQ(axis("var_mpi", "[1.10, 1.1, '010']"), "1.10 1.1 010");
  EXPECT_EQ(axis("opensm_qos", "[true, false]"), "TRUE FALSE");
}

TEST(Axes, GoTogether) {
  const Campaign campaign = campaign_from(
      "sweep: {threshold: [1, 2], var_a: [x, y, z], marking_rate: [10, 20]}\ntogether: "
      "[[marking_rate, threshold]]");
  EXPECT_EQ(campaign.sweep.space.size(), 6);
  EXPECT_EQ(campaign.sweep.space.at(4), (Values{{"threshold", Value::of(2)},
                                                {"marking_rate", Value::of(20)},
                                                {"var_a", Value::word("y")}}));
}

TEST(Campaign, TakesOpenSmsNamesAnchorsAndAnyCase) {
  const Campaign campaign = campaign_from(
      "x-usual: &usual {CC_SW_Cong_Setting_Threshold: 3, packet_size: 2}\r\nSettings: {<<: *usual, "
      "packet_size: 4}\r\n");
  EXPECT_EQ(settings_at(campaign, 0).switches.threshold, 3);
  EXPECT_EQ(settings_at(campaign, 0).switches.packet_size, 4);
}

TEST(Campaign, SpellsRoutingEnginesAsOpenSmDoes) {
  const Campaign campaign = campaign_from("settings: {opensm_routing_engine: 'DOR,torus-2qos'}");
  EXPECT_EQ(campaign.sweep.fixed.at("opensm_routing_engine").text, "dor,torus-2QoS");
}

TEST(Campaign, AValueForOneLevelAddsThatLevel) {
  const Settings settings =
      settings_at(campaign_from("settings: {ccti_timer: 20, ccti_timer_sl3: 30}"), 0);
  EXPECT_EQ(settings.level_map, 0b1001);
  EXPECT_EQ(settings.adapters.levels[0], (LevelSetting{20, 1}));
  EXPECT_EQ(settings.adapters.levels[3], (LevelSetting{30, 1}));
  EXPECT_EQ(settings.adapters.levels[1], LevelSetting());
}

TEST(Campaign, InheritsFromABaseOnlyIfThatHasCcOn) {
  const std::string options =
      "cc_sw_cong_setting_threshold 0x7\ncc_ca_cong_setting_control_map 0x6\ncc_cct 1:0,1:5\n"
      "cc_ca_cong_setting_ccti_timer 1 40\ncc_ca_cong_setting_ccti_timer 2 80\n";
  EXPECT_EQ(settings_at(campaign_from("name: a", options), 0).switches.threshold, 15);

  const std::string on = "congestion_control TRUE\n" + options;
  const Settings inherited = settings_at(campaign_from("name: a", on), 0);
  EXPECT_EQ(inherited.switches.threshold, 7);
  EXPECT_EQ(inherited.table.text(), "1:0,1:5");
  EXPECT_EQ(inherited.adapters.levels[1].ccti_timer, 40);
  EXPECT_EQ(inherited.adapters.levels[2].ccti_timer, 80);
  EXPECT_EQ(
      settings_at(campaign_from("sweep: {ccti_timer: [5]}", on), 0).adapters.levels[2].ccti_timer,
      5);
  EXPECT_EQ(settings_at(campaign_from("settings: {service_levels: [0]}", on), 0).level_map, 1);
}

TEST(Campaign, InheritsWhatOpenSmMakesOfTheBase) {
  const std::string base = "congestion_control TRUE\ncc_sw_cong_setting_threshold 16\n";
  const Campaign inheriting = campaign_from("name: a", base);
  EXPECT_EQ(settings_at(inheriting, 0).switches.threshold, 0);
  EXPECT_THAT(inheriting.sweep.base.warnings(),
              ElementsAre(HasSubstr("threshold 16 does not fit its field, so it acts as 0")));
  EXPECT_EQ(settings_at(campaign_from("sweep: {threshold: [4]}", base), 0).switches.threshold, 4);
}

TEST(Campaign, RefusesWhatOpenSmWouldMangle) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {entries(128, "0:12345"), "cut after 1022"},
      {entries(129, "0:1"), "129 entries"},
      {entries(1, "0:1"), "sends zeros"},
      {entries(2, "4:1"), "shift 4 is out of range"},
      {entries(2, "0:16384"), "multiplier 16384 is out of range"},
      {"sweep: {threshold: [1, 8, 16]}", "threshold 16 is out of range (0-15)"},
      {"sweep: {threshold: {from: 1, to: 16, step: 2}}", "threshold 16"},
      {"settings: {credit_starvation_return_delay: '4:0'}", "shift 4"},
      {"settings: {marking_rate: 70000}", "keep its default"},
      {"settings: {packet_size: 512}", "credits, not bytes"},
      {"settings: {ccti_timer: 1s}", "67.1ms"},
      {"settings: {marking_rate: 010}", "octal"},
      {"settings: {opensm_sweep_interval: 010}", "octal"},

      {"settings: {opensm_qos: yes}", "as FALSE"},
      {"settings: {opensm_routing_engin: ftree}", "did you mean \"routing_engine\""},
      {"settings: {opensm_routing_engine: fttree}", "did you mean \"ftree\""},
      {R"(settings: {opensm_log_prefix: "a\nqos TRUE"})", "line break"},
      {"settings: {opensm_log_prefix: " + std::string(1020, 'x') + "}", "cut after 1022"},
      {"site: {fabric: {kind: hardware}, subnet_manager: {base_config: nowhere.conf}}",
       "cannot read"},
  };
  for (const auto& [text, cause] : cases) {
    const std::string file = "version: 1\n" + text;
    EXPECT_THAT(refusal([&] { return campaign_from(file); }),
                AllOf(HasSubstr("c.yaml:2:"), HasSubstr(cause)));
  }
}

TEST(Campaign, RefusesOtherMistakesAtTheirLine) {
  const std::string command = "workloads: [{name: w, command: [a], ";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"sweeps: {}", "did you mean \"sweep\""},
      {"sweep: {treshold: [1]}", "did you mean \"threshold\""},
      {"sweep: {threshold: [1], threshold: [2]}", "duplicate key"},
      {"sweep: {threshold: [1], cc_sw_cong_setting_threshold: [2]}", "duplicate parameter"},
      {"sweep: {threshold: [1, 0x1]}", "comes twice"},
      {"sweep: {threshold: []}", "has no values"},

      {"sweep: {var_n: {from: 1, to: 1e15}}", "the limit is 1,000,000 on an axis"},
      {"sweep: {var_n: {from: 1, to: 9, step: 0}}", "step must be above 0"},
      {"sweep: {cct: [{name: linear, entries: '0:0,0:1'}]}", "another table"},
      {"sweep: {cct: [{name: a, curve: linear, max_delay: 1us}]}", "needs link"},
      {"settings: {opensm_m_key: 5}", "secret"},
      {"settings: {opensm_congestion_control: FALSE}", "cc-off baseline"},
      {"together: [[threshold, packet_size]]", "not an axis"},
      {"where: treshold > 1", "did you mean"},
      {"repeats: 0", "out of range"},
      {"workloads: [{name: w, command: a b}]", "list of arguments"},
      {"workloads: [{name: w, command: ['{{nope}}']}]", "unknown placeholder"},
      {"workloads: [{name: marking, command: [a], metrics: {rate: '(a)'}}]", "collides"},
      {command + "timeout: 30}]", "has no unit"},
      {command + "metrics: {m: 'a'}}]", "needs a group"},
      {command + "metrics: {m: '(a'}}]", "bad regular expression"},
      {command + "alongside: w}]", "alongside"},
      {command + "pattern: incast}]", "exactly one"},
      {"workloads: [{name: w, flows: {g: {from: h1, to: h9}}}]", "no node called \"h9\""},
      {"objective: {maximize: nothing_gbps}", "unknown name"},
      {"search: {method: adaptive, budget: 5}", "needs an objective"},
      {"version: 2", "version 2"},
      {"name: [a", "bad YAML"},
      {"name: " + std::string(100, '['), "bad YAML|nested deeper"},
  };
  for (const auto& [text, cause] : cases) {
    const std::string file = kModelSite + text;
    const std::string message = refusal([&] { return campaign_from(file); });
    EXPECT_THAT(message, HasSubstr("c.yaml:2")) << text;
    EXPECT_TRUE(Pattern(cause).search(message)) << message;
  }
}

TEST(Campaign, RefusesAnAliasBombAtOnce) {
  std::string text = "x-0: &a0 [1, 1, 1, 1, 1, 1, 1, 1]\n";
  for (int i = 1; i < 20; ++i) {
    text += fmt::format("x-{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}]\n", i, i - 1);
  }
  EXPECT_THAT(refusal([&] { return campaign_from(text); }), HasSubstr("aliases expanded"));
}

TEST(Campaign, LetsExpressionsShortenFlowMetricsWhereUnique) {
  const std::string flows = "flows: {victim: {from: h1, to: h4}}}";
  const std::string goal = "]\nobjective: {maximize: victim_gbps / baseline_victim_gbps}";
  EXPECT_EQ(campaign_from(kModelSite + ("workloads: [{name: a, " + flows + goal))
                .goals.aliases.at("victim_gbps"),
            "a_victim_gbps");
  EXPECT_THAT(refusal([&] {
                return campaign_from(kModelSite + ("workloads: [{name: a, " + flows +
                                                   ", {name: b, " + flows + goal));
              }),
              HasSubstr("write a_victim_gbps or b_victim_gbps"));
}

TEST(Warnings, NameSettingsThatCanDoNothing) {
  const auto warnings = [](const std::string& text) {
    return campaign_warnings(campaign_from(kModelSite + text));
  };
  EXPECT_THAT(warnings("sweep: {threshold: [1, 15]}"), IsEmpty());
  EXPECT_THAT(warnings("sweep: {threshold: [0, 15]}"),
              ElementsAre(HasSubstr("c.yaml:2:20: threshold 0")));
  EXPECT_THAT(warnings("settings: {ccti_increase: 0}"), ElementsAre(HasSubstr("ccti_increase 0")));
  EXPECT_THAT(warnings("settings: {switch_control_map: 0xf, marking_rate: 3}"),
              ElementsAre(HasSubstr("leaves out marking_rate")));
  EXPECT_THAT(warnings("workloads: [{name: w, flows: {g: {from: h1, to: h2, sl: 3}}}]"),
              Contains(HasSubstr("leaves SL 3 without CC")));
}

TEST(Manual, ListsEveryParameterAsTheTableHasIt) {
  const std::string page = read_file(project_file("docs/parameters.md"));
  for (const Parameter& parameter : standard::parameters()) {
    EXPECT_THAT(page, HasSubstr(fmt::format("| `{}` | {} | `{}` |", parameter.fallback,
                                            parameter.help, parameter.option)));
  }
}

}  // namespace
}  // namespace ibccsweep
