#include "sweep/search/grid.hpp"

#include <set>

#include "sweep/search/shuffle.hpp"
#include "tests/campaign/fixture.hpp"

namespace ibccsweep {
namespace {

Strings labels(const std::string& text) {
  const Campaign campaign = campaign_from(text);
  const Grid grid(campaign);
  Strings found;
  for (Grid::Cursor cursor(grid); const auto slot = cursor.next();) found.push_back(slot->label());
  EXPECT_EQ(found.size(), grid.trials());
  return found;
}

Space space_of(const std::string& sweep) { return campaign_from("sweep: " + sweep).sweep.space; }

std::set<std::string> all_points(const Space& space) {
  std::set<std::string> points;
  for (std::uint64_t point = 0; point < space.size(); ++point) {
    std::string text;
    for (const auto& [name, value] : space.at(point)) text += value.text + ' ';
    points.insert(text);
  }
  return points;
}

TEST(Shuffle, IsAPermutationOfAnySize) {
  for (const std::uint64_t size : {1, 2, 3, 4, 5, 16, 17, 1000}) {
    std::set<std::uint64_t> seen;
    for (std::uint64_t i = 0; i < size; ++i) seen.insert(Shuffle(size, 7)[i]);
    EXPECT_EQ(seen.size(), size);
    EXPECT_EQ(*seen.rbegin(), size - 1);
  }
}

TEST(Space, NumbersPointsWithTheFirstAxisSlowest) {
  const Space space =
      space_of("{marking_rate: {from: 0, to: 9999}, ccti_timer: {from: 0, to: 999}}");
  EXPECT_EQ(space.size(), 10'000'000);
  EXPECT_EQ(space.at(1'234'567),
            (Values{{"marking_rate", Value::of(1234)}, {"ccti_timer", Value::of(567)}}));
}

TEST(Space, ExtendingKeepsEveryNumberAndAppendsTheRest) {
  Space space = space_of("{var_a: [2, 4], var_b: [x], var_c: [1, 2, 3]}");
  for (const char* sweep : {"{var_a: [2, 4], var_b: [x], var_c: [0, 1, 2, 3]}",
                            "{var_a: [1, 2, 3, 4], var_b: [y, x], var_c: [3, 2, 1, 0]}",
                            "{var_a: [1, 2, 3, 4, 5], var_b: [y, x], var_c: [0, 1, 2, 3, 4]}"}) {
    const Space wanted = space_of(sweep);
    const Space extended = space.extended(wanted);
    for (std::uint64_t point = 0; point < space.size(); ++point) {
      EXPECT_EQ(extended.at(point), space.at(point));
    }
    EXPECT_EQ(extended.size(), wanted.size());
    EXPECT_EQ(all_points(extended), all_points(wanted));
    space = extended;
  }
}

TEST(Grid, WhereKeepsTheNumbers) {
  EXPECT_THAT(labels("sweep: {threshold: [1, 2, 3, 4]}\nwhere: threshold % 2 = 0\nbaselines: []"),
              testing::UnorderedElementsAre("point 1", "point 3"));
  EXPECT_THAT(refusal([] { return labels("sweep: {threshold: [1]}\nwhere: threshold > 1"); }),
              HasSubstr("none of the 1 point"));
}

TEST(Grid, HasABaselineForEachCombinationOfTheOtherAxesThatRuns) {
  const Strings slots = labels(
      "sweep: {threshold: [1, 2, 3], var_a: [p, p, q], var_b: [x, y, z]}\ntogether: [[threshold, "
      "var_a]]\nwhere: var_b <> 'y'");
  EXPECT_EQ(std::ranges::count(slots, "baseline cc-off"), 4);
  EXPECT_EQ(slots.size(), 4 + 6);
}

TEST(Grid, RunsRepeatsInRoundsEachInItsOwnSeededOrder) {
  const std::string text = "sweep: {threshold: {from: 1, to: 15}}\nrepeats: 2\n";
  const Strings slots = labels(text);
  Strings first(slots.begin(), slots.begin() + 16);
  const Strings second(slots.begin() + 16, slots.end());
  for (std::string& label : first) label += ", repeat 2";
  EXPECT_THAT(second, testing::UnorderedElementsAreArray(first));
  EXPECT_NE(second, first);
  EXPECT_EQ(labels(text), slots);
  EXPECT_NE(labels(text + "search: {seed: 2}"), slots);
}

}  // namespace
}  // namespace ibccsweep
