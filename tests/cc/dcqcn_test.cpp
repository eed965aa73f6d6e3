// DCQCN's encodings: the policy file, the vendor attributes and ibdiagnet's dump.

#include "cc/dcqcn/attributes.hpp"
#include "cc/dcqcn/parts.hpp"
#include "cc/dcqcn/policy_file.hpp"
#include "support/process/diff.hpp"
#include "tests/campaign/fixture.hpp"
#include "tests/property.hpp"

namespace ibccsweep::dcqcn {
namespace {

PolicyFile policy_of(std::string_view text) { return PolicyFile(make_source("policy", text)); }

Settings any_policy_settings() {
  Settings settings;
  for (const Field& field : fields()) {
    settings[field] = field.parameter == nullptr
                          ? pick(1, kProfiles)
                          : pick(std::min(field.parameter->max, kMostMarkBytes));
  }
  return settings;
}

Settings default_settings() { return policy_of(PolicyFile::text_for({})).settings(); }

TEST(DcqcnPolicy, GivesBackAnySettings) {
  for_all(200, [] {
    const Settings settings = any_policy_settings();
    RC_ASSERT(policy_of(PolicyFile::text_for(settings)).settings() == settings);
  });
}

TEST(DcqcnPolicy, ChangesOnlyTheLinesOfOneParameter) {
  for_all(200, [] {
    Settings settings = any_policy_settings();
    const std::string before =
        "# mine\nodd_start\n  min: 3\nodd_end\n" + PolicyFile::text_for(settings);
    const Parameter& parameter = parameters()[pick(static_cast<unsigned>(parameters().size()) - 1)];
    const unsigned value = pick(std::min(parameter.max, kMostMarkBytes));
    std::size_t changes = 0;
    for (const Field& field : fields()) {
      if (field.parameter == &parameter && std::exchange(settings[field], value) != value) {
        ++changes;
      }
    }
    const std::string after =
        policy_of(before).with({{std::string(parameter.name), Value::of(value)}});
    RC_ASSERT(policy_of(after).settings() == settings);
    RC_ASSERT(words(changed_lines(before, after), "\n").size() == 2 * changes);
  });
}

TEST(DcqcnPolicy, KeepsCommentsAndSpacingAndAddsWhatIsMissing) {
  const std::string text = policy_of("ca_config_start \n\tRPG_GD:11  # ours\nca_config_end\n")
                               .with({{"rpg_gd", Value::of(9)},
                                      {"rpg_threshold", Value::of(4)},
                                      {"mark_min", Value::of(7)}});
  EXPECT_THAT(text, testing::StartsWith("ca_config_start \n\tRPG_GD:9  # ours\n"));
  const Settings settings = policy_of(text).settings();
  EXPECT_EQ(settings.get("rpg_threshold"), 4);
  EXPECT_EQ(settings.get("profile3_min"), 7);
}

ExpectedState expected_under_policy(const std::string& policy) {
  return mechanism().writer.configure({}, {.policy = policy}).expected.value_or(ExpectedState());
}

TEST(DcqcnPolicy, HoldsAPortToTheValueOfSomeGroupAndSaysSo) {
  const std::string all = PolicyFile::text_for({});
  const std::string storage = all.substr(0, all.find("switch_config_start"));
  const ExpectedState expected = expected_under_policy(
      replace_all(replace_all(storage, "ALL_CAS", "storage"), "rpg_gd: 11", "rpg_gd: 9") + all);
  const auto differences_with = [&](unsigned gd) {
    Settings held = default_settings();
    held["rpg_gd"] = gd;
    return protocol().differences({}, expected.adapters, state_of(held).adapters);
  };
  EXPECT_THAT(differences_with(9), IsEmpty());
  EXPECT_THAT(differences_with(11), IsEmpty());
  EXPECT_EQ(differences_with(10).at(0).wanted, "11 or 9");
  EXPECT_EQ(demand_in(false, expected.adapters).typical.get("rpg_gd"), 11);
  EXPECT_TRUE(expected.is_conclusive(true));
  EXPECT_FALSE(expected.is_conclusive(false));
  EXPECT_THAT(expected.gaps.at(0).sentence, HasSubstr("groups differ in rpg_gd."));
}

TEST(DcqcnPolicy, NamesAllThatIsNotCompared) {
  const std::string all = PolicyFile::text_for({});
  EXPECT_THAT(expected_under_policy(all).gaps, IsEmpty());
  for (const char* sets : {"vl_profiles: Other", "vl_profiles: Other, Profiles1"}) {
    EXPECT_FALSE(expected_under_policy(replace_all(all, "vl_profiles: Profiles1", sets))
                     .is_conclusive(true));
  }
  for (const auto& [policy, named] : std::map<std::string, std::string>{
           {all + "ca_algo_import_start\nca_algo_import_end\n", "PPCC"},
           {replace_all(all, "ca_config_end", "cc_type: 1\nca_config_end"), "PPCC"},
           {replace_all(all, "rpg_gd", "rpg_gdd"), "rpg_gdd"},
           {all.substr(all.find("switch_config_start")), "leaves out enable_notify"},
           {replace_all(all, "ALL_CAS", "storage"), "Only some of the policy's groups"}}) {
    const ExpectedState expected = expected_under_policy(policy);
    EXPECT_FALSE(expected.is_conclusive(false)) << named;
    EXPECT_THAT(expected.gaps.at(0).sentence, HasSubstr(named));
  }
}

TEST(DcqcnPolicy, KeepsItsLineBreaksAndByteOrderMark) {
  EXPECT_EQ(policy_of("\xEF\xBB\xBF"
                      "ca_config_start\r\nrpg_gd: 1\r\nca_config_end")
                .with({{"rpg_gd", Value::of(9)}}),
            "\xEF\xBB\xBF"
            "ca_config_start\r\nrpg_gd: 9\r\nca_config_end");
}

TEST(DcqcnPolicy, HasNoOneValueWhereGroupsDiffer) {
  const auto block = [](int gd) {
    return fmt::format("ca_config_start\nrpg_gd: {}\nrpg_threshold: 2\nca_config_end\n", gd);
  };
  const Values values = policy_of(block(10) + block(11)).settings().values();
  EXPECT_FALSE(values.contains("rpg_gd"));
  EXPECT_EQ(values.at("rpg_threshold"), Value::of(2));
}

TEST(DcqcnPolicy, RefusesFaultsWithTheirLine) {
  for (const auto& [text, message] : std::map<std::string, std::string>{
           {"ca_config_start\nrpg_gd: 16\nca_config_end\n", "policy:2:9: rpg_gd"},
           {"ca_config_start\nrpg_gd: 011\nca_config_end\n", "policy:2:9:"},
           {"ca_config_start\nrpg_gd: 1\n", "policy:1:1: this block has no ca_config_end"},
           {"ca_config_start\nrpg_gd: 1\nrpg_gd: 2\nca_config_end\n", "also set on line 2"},
           {"sl_config_start\nsl_profiles: 1,2\nsl_config_end\n", "this has 2"},
           {"ca_config_start\n\u00a0rpg_gd: 1\nca_config_end\n",
            "policy:2:1: this keyword has a char"},
           {"\u00a0ca_config_start\nrpg_gd: 1\n\u00a0ca_config_end\n", "not ASCII"},
           {"ca_config_start\nrpg gd: 1\nca_config_end\n", "a keyword is one word"},
           {"sm_priority 3\n", "policy:1:1: this line is in no block"}}) {
    EXPECT_THAT(refusal([&policy = text] { return policy_of(policy); }), HasSubstr(message));
  }
}

TEST(DcqcnAttributes, GiveBackAnySettings) {
  for_all(200, [] {
    const Settings settings = any_policy_settings();
    Settings found;
    for (unsigned holder = 0; holder <= raw(Holder::level_map); ++holder) {
      AttributeData data{};
      encode(settings, static_cast<Holder>(holder), data);
      decode(data, static_cast<Holder>(holder), found);
    }
    RC_ASSERT(found == settings);
  });
}

/// The bytes that one field's value sets, as `attribute: offset=byte ...`.
std::string bytes_of(std::string_view name, std::uint32_t value) {
  Settings settings;
  settings[name] = value;
  const Holder holder = std::ranges::find(fields(), name, &Field::name)->holder;
  AttributeData data{};
  encode(settings, holder, data);
  std::string text = fmt::format("{:x}:", part_of(holder).attribute.id);
  for (std::size_t offset = 0; offset < data.size(); ++offset) {
    if (data.at(offset) != 0) text += fmt::format(" {}={:02x}", offset, data.at(offset));
  }
  return text;
}

// Written out from the layouts in NVIDIA's open headers, and not from our table.
TEST(DcqcnAttributes, PutEachFieldWhereNvidiasHeadersDo) {
  for (const auto& [name, place] :
       std::map<std::string, std::string>{{"enable_notify", "ff20: 0=80"},
                                          {"enable_react", "ff20: 0=40"},
                                          {"enable_clamp_tgt_rate", "ff21: 0=80"},
                                          {"enable_clamp_tgt_rate_after_time_inc", "ff21: 0=40"},
                                          {"rpg_time_reset", "ff21: 7=01"},
                                          {"rpg_byte_reset", "ff21: 11=01"},
                                          {"rpg_threshold", "ff21: 15=01"},
                                          {"rpg_max_rate", "ff21: 19=01"},
                                          {"rpg_ai_rate", "ff21: 23=01"},
                                          {"rpg_hai_rate", "ff21: 27=01"},
                                          {"rpg_gd", "ff21: 31=01"},
                                          {"rpg_min_dec_fac", "ff21: 35=01"},
                                          {"rpg_min_rate", "ff21: 39=01"},
                                          {"rate_to_set_on_first_cnp", "ff21: 43=01"},
                                          {"dce_tcp_g", "ff21: 47=01"},
                                          {"dce_tcp_rtt", "ff21: 51=01"},
                                          {"rate_reduce_monitor_period", "ff21: 55=01"},
                                          {"initial_alpha_value", "ff21: 59=01"},
                                          {"min_time_between_cnps", "ff22: 3=01"},
                                          {"cnp_sl_mode", "ff22: 5=01"},
                                          {"cnp_sl", "ff22: 7=01"},
                                          {"enable", "ff08: 0=01"},
                                          {"aqs_weight", "ff08: 2=01"},
                                          {"aqs_time", "ff08: 3=01"},
                                          {"mode", "ff09: 0=80"},
                                          {"profile1_min", "ff09: 7=01"},
                                          {"profile1_max", "ff09: 11=01"},
                                          {"profile1_percent", "ff09: 8=01"},
                                          {"profile2_min", "ff09: 15=01"},
                                          {"profile3_max", "ff09: 27=01"},
                                          {"sl_profile_0", "ff10: 0=40"},
                                          {"sl_profile_15", "ff10: 3=01"}}) {
    EXPECT_EQ(bytes_of(name, 1), place) << name;
  }
  EXPECT_EQ(bytes_of("profile1_max", 2 << 20), "ff09: 0=40 10=08");  // 2048 kilobytes
}

/// As it is read from a port; a switch has one link.
PortState held_state(bool is_switch, const Settings& settings) {
  PortState state = state_of(settings).of(is_switch);
  state.pop_back();
  return state;
}

TEST(DcqcnProtocol, NamesTheFieldAndTheSwitchPortThatDiffer) {
  Settings odd = default_settings();
  odd["profile2_percent"] = 7;
  PortState found = held_state(true, default_settings());
  found.insert(found.end(), {held_state(true, odd)[1], found[2]});
  const std::array links{3U, 8U};
  const auto differences =
      protocol().differences({true, 36, links}, state_of(default_settings()).switches, found);
  ASSERT_EQ(differences.size(), 1);
  EXPECT_EQ(differences[0].field, "profile2_percent of port 8");
  EXPECT_EQ(differences[0].wanted + ' ' + differences[0].found, "100 7");
  EXPECT_FALSE(protocol().allows_sets());
}

TEST(DcqcnRestore, NeedsPortsThatOnePolicyCanSet) {
  Settings first = default_settings();
  Settings second = first;
  second["rpg_gd"] = 10;
  const auto held = [&] {
    return settings_held_by(std::vector<RestoreRules::HeldState>{
        {"h1", false, held_state(false, first)}, {"h2", false, held_state(false, second)}});
  };
  EXPECT_THAT(refusal(held), HasSubstr("rpg_gd is 10 on h2, and 11 on h1"));

  for (Settings* settings : {&first, &second}) {
    (*settings)["enable_react"] = (*settings)["enable_notify"] = 0;
  }
  EXPECT_FALSE(held()["rpg_gd"]);  // it has no effect now
  EXPECT_EQ(held()["rpg_ai_rate"], 5);
}

std::map<Guid, PortProtocol::Dumped> read_sample(std::string_view from = "",
                                                 std::string_view to = "") {
  const std::string text = read_file(project_file("tests/fuzz/samples/ibdiagnet2.db_csv"));
  return read_db_csv(make_source("dump", from.empty() ? text : replace_all(text, from, to)),
                     [](Guid, unsigned port) { return port == 1; });
}

TEST(IbdiagnetDump, GivesTheStateOfEachPort) {
  const auto ports = read_sample();
  ASSERT_EQ(ports.size(), 2);
  const Settings adapter = settings_in(false, ports.at(Guid{0x100003}).state).at(0);
  EXPECT_EQ(adapter.get("rate_reduce_monitor_period"), 77);
  EXPECT_EQ(adapter.get("enable_clamp_tgt_rate"), 0);
  EXPECT_EQ(adapter.get("enable_clamp_tgt_rate_after_time_inc"), 1);
  EXPECT_EQ(settings_in(true, ports.at(Guid{0x200000}).state).at(0).get("profile3_max"), 409602);
  EXPECT_THAT(ports.at(Guid{0x200000}).linked_ports, ElementsAre(1));
  EXPECT_EQ(read_sample("\n", ",,\r\n").at(Guid{0x100003}).state, ports.at(Guid{0x100003}).state);
}

TEST(IbdiagnetDump, ReadsTheSameAfterASpreadsheet) {
  const auto wanted = read_sample().at(Guid{0x200000}).state;
  for (const char* separator : {";", "\t", "\",\""}) {
    EXPECT_EQ(read_sample(",", separator).at(Guid{0x200000}).state, wanted) << separator;
  }
}

TEST(IbdiagnetDump, RefusesWhatWouldGiveAWrongValue) {
  EXPECT_THAT(refusal([] { return read_sample("51200", "51,200"); }),
              HasSubstr("14 values for 13 columns"));
  EXPECT_THAT(refusal([] { return read_sample("51200", "4294967296"); }),
              HasSubstr("profile1_min"));
  EXPECT_THAT(refusal([] { return read_sample("_NP_", "_RP_"); }), HasSubstr("two dumps"));
}

TEST(IbdiagnetDump, RefusesWhatIsNotWhole) {
  EXPECT_THAT(refusal([] { return read_sample("END_CC_HCA_NP_PARAMETERS", ""); }),
              HasSubstr("cut off"));
  EXPECT_THAT(refusal([] { return read_sample("rpg_gd", "other"); }),
              HasSubstr("no column rpg_gd"));
  EXPECT_THAT(refusal([] { return read_sample("_CC_", "_XX_"); }),
              HasSubstr("--congestion_control"));
}

TEST(DcqcnCampaign, TakesUnitsAndRefusesMixtures) {
  const Campaign campaign = campaign_from(
      "settings: {mark_min: 50KiB, rpg_time_reset: 2ms, rpg_ai_rate: 1.5Gb/s, enable: true}");
  EXPECT_EQ(campaign.mechanism->name, "dcqcn");
  for (const auto& [name, number] : {std::pair("mark_min", 51200),
                                     {"rpg_time_reset", 2000},
                                     {"rpg_ai_rate", 1500},
                                     {"enable", 1}}) {
    EXPECT_EQ(campaign.sweep.fixed.at(name).number, number) << name;
  }
  EXPECT_THAT(refusal([] { return campaign_from("settings:\n  rpg_gd: 16"); }),
              HasSubstr("c.yaml:2:11:"));
  EXPECT_THAT(
      refusal([] { return campaign_from("settings: {rpg_gd: 10}\nsweep: {threshold: [1]}"); }),
      testing::AllOf(HasSubstr("c.yaml:2:"), HasSubstr("a campaign has one kind of CC")));
}

TEST(Manual, ListsEveryDcqcnParameterAsTheTableHasIt) {
  const std::string page = read_file(project_file("docs/dcqcn.md"));
  for (const Parameter& parameter : parameters()) {
    EXPECT_THAT(page, HasSubstr(fmt::format("| `{}` | 0-{}", parameter.name, parameter.max)));
    EXPECT_THAT(page, HasSubstr(fmt::format("| `{}` | {} |", parameter.fallback, parameter.help)));
  }
}

TEST(DcqcnTraits, PointsWithTheSameRatioOfRecoveryToCutsHaveTheSamePressure) {
  const auto pressure = [](int time_reset, int cut_period) {
    return mechanism()
        .search
        .traits({{"rpg_time_reset", Value::of(time_reset)},
                 {"rate_reduce_monitor_period", Value::of(cut_period)}},
                {})
        .features.at(0);
  };
  EXPECT_EQ(pressure(32, 4), pressure(256, 32));
  EXPECT_LT(pressure(32, 4), pressure(64, 4));
  EXPECT_LT(pressure(1000, 4), pressure(0, 4));  // 0 stops the timer, so that nothing recovers
  EXPECT_EQ(pressure(32, 0), pressure(32, 1));
}

}  // namespace
}  // namespace ibccsweep::dcqcn
