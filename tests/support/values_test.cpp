#include "support/number.hpp"
#include "support/secrets.hpp"
#include "support/source_file.hpp"
#include "support/sql/expression.hpp"
#include "support/template.hpp"
#include "support/time.hpp"
#include "tests/helpers.hpp"

namespace ibccsweep {
namespace {

Lookup over(Values values) {
  return [values = std::move(values)](const std::string& name) { return find_in(values, name); };
}

TEST(Number, ReadsDecimalAndHex) {
  EXPECT_EQ(parse_integer("n", " 0x1F ", 0, 99), 31);
  EXPECT_EQ(parse_integer("n", "1e1", 0, 99), 10);
  EXPECT_EQ(parse_integer("n", "0xfe80000000000001", 0, ~0ULL), 0xfe80000000000001);
  EXPECT_EQ(format_number(1e7), "10000000");
  EXPECT_EQ(format_number(0.1), "0.1");
}

TEST(Number, RefusesWhatIsAmbiguousOrOutOfRange) {
  for (const char* text : {"010", "1,5", "1,000"}) {
    EXPECT_THAT(refusal([&] { return parse_integer("n", text, 0, 9999); }), HasSubstr("ambiguous"));
  }
  for (const char* text : {"-1", "100", "18446744073709551616"}) {
    EXPECT_THAT(refusal([&] { return parse_integer("n", text, 0, 99); }),
                HasSubstr("out of range (0-99)"));
  }
  EXPECT_THAT(refusal([] { return parse_integer("n", "1.5", 0, 9); }), HasSubstr("whole number"));
  EXPECT_THAT(refusal([] { return parse_number("n", "nan"); }), HasSubstr("must be a number"));
}

TEST(Duration, NeedsAUnit) {
  EXPECT_DOUBLE_EQ(parse_duration("t", "1h30m").count(), 5400);
  EXPECT_DOUBLE_EQ(parse_duration("t", "150 \u00b5s").count(), 150e-6);
  EXPECT_THAT(refusal([] { return parse_duration("t", "30"); }), HasSubstr("t 30 has no unit"));
  EXPECT_THAT(refusal([] { return parse_duration("t", "-3s"); }), HasSubstr("not a duration"));
  EXPECT_EQ(format_duration(Seconds(2808 * 35)), "27h 18m");
}

TEST(SourceFile, DropsTheMarkAndUnifiesLineEnds) {
  EXPECT_THAT(make_source("f", "\xEF\xBB\xBFone\r\ntwo\rthree")->lines(),
              ElementsAre("one", "two", "three"));
  EXPECT_THAT(refusal([] { return make_source("f", std::string("a\0b", 3)); }),
              HasSubstr("UTF-16"));
}

TEST(Location, PointsAtTheValue) {
  EXPECT_EQ((Location{make_source("f.yaml", "a: 1\nb: [1, 16]\n"), 2, 8}.annotate("too big")),
            "f.yaml:2:8: too big\nb: [1, 16]\n       ^");
}

TEST(Location, NeverQuotesAKey) {
  EXPECT_EQ((Location{make_source("f", "m_key 0x1234abcd\n"), 1, 1}.annotate("bad")), "f:1:1: bad");
}

TEST(Expression, DividesAsRealNumbers) {
  const Expression ratio("a / b", {{"a", "b"}});
  EXPECT_EQ(ratio.evaluate(over({{"a", Value::of(150)}, {"b", Value::of(200)}})), Value::of(0.75));
}

TEST(Expression, NullIsNeitherTrueNorZero) {
  EXPECT_FALSE(Expression("a >= 0", {{"a"}}).holds(over({})));
  EXPECT_EQ(Expression("a + 1", {{"a"}}).evaluate(over({})), std::nullopt);
}

TEST(Expression, ComparesAVersionWithOrWithoutQuotes) {
  const Expression both("v = '4.1' AND v = 4.1", {{"v"}});
  EXPECT_TRUE(both.holds(over({{"v", Value::of(4.1)}})));
  EXPECT_FALSE(both.holds(over({{"v", Value::word("4.1.2")}})));
}

TEST(Expression, RefusesTyposAndSideEffects) {
  const auto compile = [](const char* text) {
    return refusal([&] { return Expression(text, {{"threshold"}}); });
  };
  EXPECT_THAT(compile("\"treshold\" > 3"), HasSubstr("did you mean \"threshold\"?"));
  for (const char* text :
       {"random() > 0", "1), (2", "1); DROP TABLE t; SELECT (1", "",
        "(WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT n + 1 FROM r) SELECT max(n) FROM r)"}) {
    EXPECT_THAT(compile(text), HasSubstr("bad expression")) << text;
  }
}

TEST(Template, FillsNamesOnceAndLeavesOtherBraces) {
  const Template text("{{ a }}-{{b}} {{.Id}} {x}", {"a", "b"});
  EXPECT_EQ(text.render(over({{"a", Value::word("<{{b}}&")}, {"b", {"1.10", 1.1}}})),
            "<{{b}}&-1.10 {{.Id}} {x}");
  EXPECT_THAT(refusal([] { return Template("{{confg}}", {"config"}); }),
              HasSubstr("did you mean \"config\""));
}

TEST(Redactor, LeavesPublicKeysAlone) {
  const std::string partitions = "mgid=ff12::1,Q_Key=0xDEADBEEF,P_Key=0x8001, var_sort_key: 5";
  EXPECT_EQ(Redactor()(partitions + ", vs_key 0x12, Q_Key=7"),
            partitions + ", vs_key <redacted>, Q_Key=7");
}

TEST(Redactor, RemovesKeysByNameAndByValue) {
  Redactor redact;
  redact.learn("0x00000000deadbeef");
  EXPECT_EQ(redact("Option:sa_key = 0x0000000000000001, m_key_lease_period 60"),
            "Option:sa_key = <redacted>, m_key_lease_period 60");
  EXPECT_EQ(redact("ours is 0xDEADBEEF or 3735928559"), "ours is <redacted> or <redacted>");
}

TEST(Pattern, CopesWithAHugeLine) {
  const std::string text = std::string(200'000, 'x') + " n=1 n=2";
  EXPECT_EQ(Pattern(R"((?:x*) ?n=(\d))").search_last(text).value().at(1), "2");
}

}  // namespace
}  // namespace ibccsweep
