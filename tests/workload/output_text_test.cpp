#include "workload/output_text.hpp"

#include "tests/helpers.hpp"
#include "tests/property.hpp"

namespace ibccsweep {
namespace {

std::string pick_output() {
  std::string text;
  for (unsigned words = pick(0, 30); words > 0; --words) {
    text += std::array{"rate ", "12", "7", "\n", " ", "x"}.at(pick(0, 5));
  }
  return text;
}

TEST(OutputText, FindsInPartsWhatItWouldFindInTheWhole) {
  const Scratch scratch;
  for_all(300, [&] {
    const std::string err = pick_output();
    const std::string out = pick_output();
    const std::string whole = err + (err.empty() || err.ends_with('\n') ? "" : "\n") + out;
    const OutputText text(scratch.write("err", err), scratch.write("out", out));
    RC_ASSERT(text.size() == whole.size());
    const std::size_t offset = pick(0, static_cast<unsigned>(whole.size()));
    const std::size_t length = pick(0, 40);
    RC_ASSERT(text.part(offset, length) == whole.substr(offset, length));

    const Pattern pattern(
        std::array{R"((\d+))", R"(rate\s+(\d+))", R"((?m)^(\d+)$)", R"((\d\d))"}.at(pick(0, 3)));
    const auto expected = pattern.search_last(whole);
    RC_ASSERT(text.last_match(pattern, pick(1, 20)).value_or("none") ==
              std::string(expected ? expected->at(1) : "none"));
  });
}

TEST(OutputText, TakesANumberWholeWhereAPartEndsWithinIt) {
  const Scratch scratch;
  const std::string filler(3 * OutputText::kOverlap, ' ');
  const OutputText text(scratch.write("err", ""), scratch.write("out", filler + "123456" + filler));
  EXPECT_EQ(text.last_match(Pattern(R"((\d+))"), filler.size() + 3), "123456");
}

}  // namespace
}  // namespace ibccsweep
