#include "formats/config_file.hpp"

#include <sys/stat.h>

#include "fabric/opensm/live_file.hpp"
#include "tests/helpers.hpp"
#include "tests/property.hpp"

namespace ibccsweep {
namespace {

using testing::Contains;

ConfigFile config(const std::string& text) { return ConfigFile(make_source("base", text)); }

TEST(ConfigFile, SetsOptionsInPlaceAndKeepsTheRest) {
  const ConfigFile base =
      config("# top\nqos\tTRUE  # why\ncc_ca_cong_setting_ccti_timer 0x3 5\nlmc 1");
  EXPECT_EQ(base.with({{"new", "1"}, {"qos", "FALSE"}, {"cc_ca_cong_setting_ccti_timer 3", "9"}}),
            "# top\nqos FALSE  # why\ncc_ca_cong_setting_ccti_timer 3 9\nlmc 1\nnew 1\n");
  EXPECT_EQ(base.with({{"qos", "TRUE"}, {"lmc", "0x1"}}), base.bytes());
  EXPECT_THAT(base.warnings(), IsEmpty());
}

TEST(ConfigFile, KeepsWhatOpenSmIgnoresAndSaysSo) {
  const std::string bytes =
      "\xEF\xBB\xBFlmc 1\r\nqos yes\r\nSM_Priority 3\r\nsm_sl 1\r\nsm_sl 2\r\n";
  const ConfigFile base = config(bytes);
  EXPECT_EQ(base.with({{"lmc", "2"}}), bytes + "lmc 2\r\n");
  EXPECT_FALSE(base.find("lmc") || base.find("sm_priority"));
  EXPECT_EQ(base.meaning_of("qos"), "FALSE");
  EXPECT_THAT(
      base.warnings(),
      ElementsAre(
          HasSubstr(
              "base:1: OpenSM ignores lmc here, because the file starts with a byte-order mark"),
          HasSubstr("base:2: OpenSM reads qos yes as FALSE"),
          HasSubstr("base:3: OpenSM ignores \"SM_Priority\""),
          HasSubstr("base:5: sm_sl is also set on line 4")));
}

TEST(ConfigFile, WarnsOfIgnoredLinesInNvidiasDialectToo) {
  const ConfigFile base = config(
      "mlnx_congestion_control 0\nRouting_Engine dor\nmlnx_congestion_contrl "
      "2\nqos=TRUE\nsharp_enabled 2\n");
  EXPECT_THAT(base.warnings(), ElementsAre(HasSubstr("Routing_Engine"), HasSubstr("qos=TRUE"),
                                           HasSubstr("did you mean \"mlnx_congestion_control\"")));
}

TEST(ConfigFile, MeansWhatOpenSmMakesOfEachValue) {
  const std::string rate = "cc_sw_cong_setting_marking_rate";
  const std::string rate_twice = rate + " 5\n" + rate + " 70000";
  for (const auto& [text, key, meaning] : std::vector<std::array<std::string, 3>>{
           {"sm_priority 010", "sm_priority", "8"},
           {"lmc 2\nlmc 0qos TRUE", "lmc", "2"},
           {rate_twice, rate, "5"},
           {"cc_sw_cong_setting_threshold 16", "cc_sw_cong_setting_threshold", "0"},
           {"cc_cct 0:5", "cc_cct", "(null)"},
           {"cc_cct 0:0,0:16385", "cc_cct", "0:0,1:1"},
           {"qos TRUE\rlmc 1", "qos", "FALSE"},
           {"#" + std::string(1021, 'x') + "qos TRUE", "qos", "TRUE"}}) {
    EXPECT_EQ(config(text).meaning_of(key), meaning) << text;
    EXPECT_THAT(config(text).warnings(), Not(IsEmpty())) << text;
  }
  EXPECT_THAT(config("sweep_intervall 5\n").warnings(),
              Contains(HasSubstr("did you mean \"sweep_interval\"")));
  EXPECT_THAT(refusal([] { return config("\nlog_prefix " + std::string(1012, 'x')); }),
              HasSubstr("base:2: this line has 1023 characters"));
}

TEST(ConfigFile, TreatsAKeyInAnyLetterCaseAsSecret) {
  const ConfigFile base = config("M_KEY 0x5ec2e75ec2e7\n# was 5ec2e75ec2e7\n");
  EXPECT_EQ(base.number("m_key"), 0);
  EXPECT_EQ(base.redacted().bytes(), "# M_KEY <redacted>\n# was <redacted>\n");
  EXPECT_THAT(base.warnings(), ElementsAre(HasSubstr("ignores \"M_KEY\"")));
  EXPECT_EQ(changed_config_lines(base.bytes(), "Sm_Key 0x77\n"),
            "-M_KEY <redacted>\n-# was <redacted>\n+Sm_Key <redacted>\n");
}

TEST(ConfigFile, WritesNoLineThatIsTooLong) {
  const std::string text = config("cc_cct " + std::string(1100, '1') + " # mine\n")
                               .with({{"cc_cct", std::string(1015, '1')}});
  EXPECT_EQ(text, "# mine\ncc_cct " + std::string(1015, '1') + '\n');
}

TEST(ConfigFile, ChangesOnlyWhatItIsAskedToAndCanUndoThatToTheByte) {
  const Strings lines{"qos TRUE",
                      "qos true",
                      "QOS TRUE",
                      "lmc 1 # one",
                      "\tlmc  '2'",
                      "lmc x",
                      "",
                      "# note",
                      "what 1",
                      "cc_ca_cong_setting_ccti_timer 0x1 4",
                      "cc_cct 0:0,0:1",
                      "cc_cct 0",
                      "#" + std::string(1021, '-') + "lmc 3"};
  const Options wanted{{"qos", "FALSE"},
                       {"lmc", "5"},
                       {"cc_ca_cong_setting_ccti_timer 1", "9"},
                       {"cc_cct", "1:0,1:1"}};
  for_all(500, [&] {
    const std::string line_break = pick(1) == 1 ? "\r\n" : "\n";
    Strings chosen(pick(1, 8));
    for (std::string& line : chosen) line = lines[pick(0, static_cast<unsigned>(lines.size()) - 1)];
    const ConfigFile before = config(join(chosen, line_break) + (pick(1) == 1 ? line_break : ""));
    Options changes = wanted;
    std::erase_if(changes, [](const Option&) { return pick(1) == 1; });

    const ConfigFile after = config(before.with(changes));
    Strings keys;
    for (const auto& [key, value] : changes) {
      RC_ASSERT(after.meaning_of(key) == value);
      keys.push_back(key);
    }
    for (const std::string& key : after.options_unlike(before)) RC_ASSERT(contains(keys, key));
    RC_ASSERT(after.with_lines_of(before, keys) == before.bytes());
  });
}

TEST(ConfigFile, RedactsKeysWhereverTheyStand) {
  const ConfigFile base = config(
      "m_key 0xfeedface01 # was 0xFEEDFACE01\n#sa_key 0x77\n# use feedface01\ncc_key "
      "010\nm_key_lease_period 9\n");
  EXPECT_EQ(base.redacted().bytes(),
            "# m_key <redacted>\n#sa_key <redacted>\n# use <redacted>\n# cc_key "
            "<redacted>\nm_key_lease_period 9\n");
  EXPECT_THAT(base.warnings(),
              ElementsAre("base:4: OpenSM reads cc_key <redacted> as an octal number"));
  EXPECT_EQ(base.number("cc_key"), 8);
}

TEST(LiveFile, TakesARewriteAtARestartForItsOwnUnlessThatUndoesAChange) {
  const Scratch scratch;
  const Path path = scratch.write("o.conf", "lmc 1\nqos TRUE\n");
  LiveFile file = LiveFile::read(path);
  const std::string ours = "lmc 2\nqos TRUE\n";
  file.swap_in(ours);
  write_file(path, "lmc 2\nqos FALSE\n");
  EXPECT_EQ(file.accept_rewrite(ours), ours);
  write_file(path, "# rewritten\nqos TRUE\nlmc 2\n");
  EXPECT_EQ(file.accept_rewrite(ours), read_file(path));
  write_file(path, "# rewritten\nqos TRUE\nlmc 1\n");
  EXPECT_THROW(file.accept_rewrite(ours), Error);
  file.put_back();
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);
}

TEST(LiveFile, PutsBackTheSameInodeBehindASymlink) {
  const Scratch scratch;
  const Path real = scratch.write("real.conf", "lmc 1");
  permissions(real, std::filesystem::perms(0640));
  create_symlink(real, scratch.path() / "link.conf");
  create_hard_link(real, scratch.path() / "twin");

  const LiveFile file = LiveFile::read(scratch.path() / "link.conf");
  file.swap_in("lmc 2\n");
  file.swap_in("lmc 3\n");
  EXPECT_THAT(read_file(scratch.path() / "link.conf"), HasSubstr("lmc 3"));
  EXPECT_EQ(FileAccess::of(real).mode, 0640);
  EXPECT_THAT(refusal([&] { return LiveFile::read(real); }), HasSubstr("a trial's config"));

  file.put_back();
  EXPECT_TRUE(is_symlink(scratch.path() / "link.conf"));
  EXPECT_TRUE(equivalent(real, scratch.path() / "twin"));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 3);
}

TEST(LiveFile, KeepsAnEditMadeDuringTheRun) {
  const Scratch scratch;
  const Path path = scratch.write("o.conf", "lmc 1\n");
  const LiveFile file = LiveFile::read(path);
  file.swap_in("lmc 2\n");
  write_file(path, read_file(path) + "qos TRUE\n");
  file.put_back();

  Strings contents;
  for (const auto& entry : std::filesystem::directory_iterator(scratch.path())) {
    contents.push_back(read_file(entry));
  }
  EXPECT_EQ(read_file(path), "lmc 1\n");
  EXPECT_THAT(contents, Contains(HasSubstr("qos TRUE")));
}

}  // namespace
}  // namespace ibccsweep
