#include "formats/config_file.hpp"

#include <sys/stat.h>

#include "fabric/opensm/live_file.hpp"
#include "tests/helpers.hpp"

namespace ibccsweep {
namespace {

using testing::Contains;

ConfigFile config(const std::string& text) { return ConfigFile(make_source("base", text)); }

TEST(ConfigFile, SetsOptionsInPlaceAndKeepsTheRest) {
  const ConfigFile base =
      config("# top\nqos\tTRUE  # why\ncc_ca_cong_setting_ccti_timer 0x3 5\nlmc 1");
  EXPECT_EQ(base.with({{"new", "1"}, {"qos", "FALSE"}, {"cc_ca_cong_setting_ccti_timer 3", "9"}}),
            "# top\nqos FALSE  # why\ncc_ca_cong_setting_ccti_timer 3 9\nlmc 1\nnew 1\n");
  EXPECT_THAT(base.warnings(), IsEmpty());
}

TEST(ConfigFile, RepairsWhatIsPlainAndSaysSo) {
  const ConfigFile base = config("\xEF\xBB\xBFlmc 1\r\nqos yes\r\nlmc 2\r\nSM_Priority 3\r\n");
  EXPECT_EQ(base.with({}), "# lmc 1\nqos TRUE\nlmc 2\nsm_priority 3\n");
  EXPECT_THAT(base.warnings(),
              ElementsAre(HasSubstr("base:1: dropped the byte-order mark"),
                          HasSubstr("base:2: wrote qos yes as TRUE"),
                          HasSubstr("base:3: lmc is also set on line 1"), HasSubstr("base:4:")));
}

TEST(ConfigFile, NamesWhatIsNotPlain) {
  const ConfigFile base = config("sm_priority 010\nsweep_intervall 5\nlmc 0qos TRUE\n");
  EXPECT_THAT(base.warnings(), Contains(HasSubstr("base:1: sm_priority 010 is ambiguous")));
  EXPECT_THAT(base.warnings(), Contains(HasSubstr("did you mean \"sweep_interval\"")));
  EXPECT_THAT(base.warnings(), Contains(HasSubstr("base:3: lmc must be a number")));
  EXPECT_THAT(refusal([] { return config("\nlog_prefix " + std::string(1012, 'x')); }),
              HasSubstr("base:2: this line has 1023 characters"));
}

TEST(ConfigFile, DoesNotTurnOnAKeyThatOpenSmIgnored) {
  const ConfigFile base = config("M_KEY 0x55\n");
  EXPECT_EQ(base.with({}), "M_KEY 0x55\n");
  EXPECT_EQ(base.key_value("m_key"), 0);
  EXPECT_THAT(base.warnings(), ElementsAre(HasSubstr("ignores: M_KEY")));
}

TEST(ConfigFile, NoLineComesOutTooLong) {
  const std::string comment = "# " + std::string(1100, 'x') + " qos TRUE";
  const std::string text = config(comment + "\nlmc 1 " + comment + "\ncc_cct 0:0,0:1 # mine\n")
                               .with({{"cc_cct", std::string(1015, '1')}});
  for (const auto line : split(text, '\n')) EXPECT_LE(line.size(), 1022);
  EXPECT_EQ(config(text).options().size(), 2);
  EXPECT_THAT(text, HasSubstr("# mine"));
}

TEST(ConfigFile, RedactsKeysWhereverTheyStand) {
  const ConfigFile base = config(
      "m_key 0xfeedface01 # was 0xFEEDFACE01\n#sa_key 0x77\n# use feedface01\ncc_key "
      "010\nm_key_lease_period 9\n");
  EXPECT_EQ(base.redacted().with({}),
            "# m_key <redacted>\n#sa_key <redacted>\n# use <redacted>\n# cc_key "
            "<redacted>\nm_key_lease_period 9\n");
  EXPECT_THAT(base.warnings(), ElementsAre("base:4: cc_key is not a plain decimal or 0x number"));
  EXPECT_EQ(base.key_value("cc_key"), 8);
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
