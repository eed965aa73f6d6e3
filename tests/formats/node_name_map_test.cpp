#include "formats/node_name_map.hpp"

#include "tests/helpers.hpp"

namespace ibccsweep {
namespace {

TEST(NodeNameMap, ReadsNamesAsPeopleTypeThem) {
  const auto names =
      read_node_name_map(make_source("map",
                                     "# rack 4\r\n0x01\t\"leaf\t1\" # top\r\n\u00a00XA2\u00a0spine "
                                     " # no quotes\r\n0x1 \"later\"\r\n0x3 \"\"\r\n"));
  EXPECT_THAT(names,
              ElementsAre(testing::Pair(Guid{1}, "leaf 1"), testing::Pair(Guid{0xa2}, "spine")));
}

TEST(NodeNameMap, NamesALineThatItCannotUse) {
  for (const char* line :
       {"0x2,leaf", "0002c902 \"leaf\"", "leaf 0x2", "0x10000000000000002 leaf"}) {
    EXPECT_THAT(refusal([&] {
                  return read_node_name_map(make_source("map", fmt::format("0x1 a\n{}\n", line)));
                }),
                HasSubstr("map:2"))
        << line;
  }
}

}  // namespace
}  // namespace ibccsweep
