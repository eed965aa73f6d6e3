#include "fabric/mad/keys.hpp"

#include "tests/helpers.hpp"

namespace ibccsweep {
namespace {

TEST(Keys, APortsOwnKeyComesBeforeTheCommonOne) {
  const ManagementKeys keys{
      .m_key = 1,
      .cc_key = 2,
      .port_cc_keys = read_key_file(make_source(
          "guid2cckey", "\xEF\xBB\xBF# keys\r\n0x00a1 0xfeed\r\n\r\n0xA2\t0xBEEF  \r\n"))};
  EXPECT_EQ(keys.key_for(MadClass::congestion, Guid{0xa1}), 0xfeed);
  EXPECT_EQ(keys.key_for(MadClass::congestion, Guid{0xa2}), 0xbeef);
  EXPECT_EQ(keys.key_for(MadClass::congestion, Guid{0xa3}), 2);
  EXPECT_EQ(keys.key_for(MadClass::subnet_by_lid, Guid{0xa1}), 1);
  EXPECT_EQ(keys.key_for(MadClass::performance, Guid{0xa1}), 0);
}

TEST(Keys, ReadsOpenSmsNeighbors) {
  const auto neighbors = read_neighbor_file(
      make_source("neighbors", "0x0000000000000200:12 0x0000000000000101:1\n\n"));
  EXPECT_THAT(neighbors, ElementsAre(std::pair(CableEnd{Guid{0x200}, 12}, Guid{0x101})));
}

TEST(Keys, APortHasOneKey) {
  EXPECT_EQ(read_key_file(make_source("f", "0xa1 0x1\n0XA1 0x01\n")).size(), 1);
  EXPECT_THAT(refusal([] { return read_key_file(make_source("f", "0xa1 0x1\n0xa1 0x2\n")); }),
              HasSubstr("port 0x00000000000000a1 has two different keys"));
}

TEST(Keys, ABadLineIsNamedButNotQuoted) {
  for (const char* line : {"0xa2 0xsecret", "0xa2 0x5ec2e7 0x1", "0x5ec2e7", "0xa2 1234"}) {
    EXPECT_EQ(refusal([&] {
                return read_key_file(make_source("f", fmt::format("0xa1 0x1\n{}\n", line)));
              }),
              "f:2: expected a port GUID and a key, both in hexadecimal with 0x");
  }
}

}  // namespace
}  // namespace ibccsweep
