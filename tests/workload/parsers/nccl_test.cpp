// NCCL's messages within the rows of nccl-tests, and its JSON file.

#include "tests/helpers.hpp"
#include "tests/property.hpp"
#include "workload/parsers/output.hpp"

namespace ibccsweep {
namespace {

constexpr std::string_view kNcclHeading =
    "#  size  count  type  redop  root  time  algbw  busbw  #wrong  time  algbw  busbw  #wrong\n";
constexpr std::string_view kNcclRows =
    "  1073741824  268435456  float  sum  -1  22844.6  47.00  47.01  0  22845.6  47.02  47.03  0\n"
    "  2147483648  536870912  float  sum  12  45497.5  47.20  47.21  0  45498.5  47.22  47.23  0\n";

/// A whole log. Rank 0 is process 100 on the first host, rank 1 is process 101, and so on.
BenchmarkOutput read_nccl_log(const Strings& hosts, std::string_view rows) {
  std::string text = "# nThread 1 nGpus 1\n";
  for (std::size_t rank = 0; rank < hosts.size(); ++rank) {
    text += fmt::format("#  Rank {:2} Group  0 Pid {:6} on {:>10} device  0 [0000:18:00] H100\n",
                        rank, 100 + rank, hosts[rank]);
  }
  return find_format("nccl").parse(
      fmt::format("{}{}{}# Avg bus bandwidth : 47.1\n", text, kNcclHeading, rows));
}

std::string nccl_info(std::string_view host, unsigned process = 100) {
  return fmt::format("{}:{}:200 [0] NCCL INFO Connected all trees\n", host, process);
}

std::string rows_with(std::string_view cell, const std::string& message) {
  std::string rows(kNcclRows);
  return rows.insert(rows.find(cell) + cell.size(), message);
}

TEST(NcclMessages, LeaveRowsAsTheyWereForAnyHostAtAnyByte) {
  const auto clean = read_nccl_log({}, kNcclRows).rows;
  ASSERT_EQ(clean.size(), 2);
  for_all(500, [&] {
    Strings hosts(2);
    for (std::string& host : hosts) {
      constexpr std::string_view kCharacters = "0117aef_-";
      host = kCharacters.substr(pick(0, 6), 1);
      for (unsigned left = pick(11); left > 0; --left) host += kCharacters[pick(0, 8)];
    }
    std::string rows(kNcclRows);
    auto place = static_cast<unsigned>(rows.size());
    for (unsigned left = pick(1, 4); left > 0; --left) {
      const unsigned rank = pick(0, 1);
      place = pick(place);
      rows.insert(place, nccl_info(hosts[rank], 100 + rank));
    }
    const BenchmarkOutput output = read_nccl_log(hosts, rows);
    RC_ASSERT(output.problems.empty() && output.warnings.empty());
    RC_ASSERT(output.rows == clean);
  });
}

TEST(NcclMessages, FindTheirHostWithoutItsProcess) {
  const auto clean = read_nccl_log({}, kNcclRows).rows;
  const std::string rows = rows_with("47.01", nccl_info("10-0-0-1", 7));
  EXPECT_EQ(read_nccl_log({"10-0-0-1.example.org", "n2"}, rows).rows, clean);
  EXPECT_EQ(read_nccl_log({}, rows + nccl_info("10-0-0-1", 8)).rows, clean);
}

TEST(NcclMessages, OfAnUnknownHostNeverChangeANumberInSilence) {
  const auto clean = read_nccl_log({}, kNcclRows).rows;
  EXPECT_EQ(read_nccl_log({}, rows_with("-1", nccl_info("10-0-0-1"))).rows, clean);
  EXPECT_EQ(read_nccl_log({}, rows_with("47.01  0", nccl_info("7node"))).rows, clean);
  for (const char* host : {"n1", "73c1d09ab2fe"}) {
    const BenchmarkOutput guessed = read_nccl_log({}, rows_with("47.01", nccl_info(host)));
    EXPECT_EQ(guessed.rows, clean);
    EXPECT_THAT(guessed.warnings, ElementsAre(HasSubstr(fmt::format("\"{}\" was taken", host))));
  }
  EXPECT_EQ(read_nccl_log({}, rows_with("47.01", nccl_info("10-0-0-1"))).status,
            Completion::incomplete);
}

TEST(NcclMessages, AreDroppedAtEveryLevel) {
  for (const char* message :
       {"\n[2026-11-02 09:00:00] 7n:100:200 [0] net_ib.cc:85 NCCL WARN NET/IB : slow\n",
        "\n7n:100:200 [0] net_ib.cc:85 NCCL WARN NET/IB : slow\n",
        "7n:100:200 [0] 12.345678 enqueue:85 NCCL TRACE queued\n",
        "7n:100:200 NCCL CALL ncclGroupStart()\n"}) {
    for (const char* cell : {"-1", "47.01  0"}) {
      EXPECT_EQ(read_nccl_log({"7n", "8n"}, rows_with(cell, message)).rows,
                read_nccl_log({}, kNcclRows).rows)
          << message;
    }
  }
}

TEST(Nccl, RefusesARowWithANumberInFront) {
  EXPECT_EQ(read_nccl_log({}, "73" + std::string(split(kNcclRows, '\n').front()) + '\n').status,
            Completion::incomplete);
}

class NcclReport : public testing::Test {
 protected:
  [[nodiscard]] BenchmarkOutput with(std::string_view from, std::string_view to) const {
    return find_format("nccl").parse(replace_all(text_, from, to));
  }

  std::string text_ = read_file(project_file("tests/faults-1.1/nccl-report.json"));
};

TEST_F(NcclReport, HasTheColumnsOfTheTable) {
  const auto names = [](const Values& row) {
    Strings found;
    for (const auto& [name, value] : row) found.push_back(name);
    return found;
  };
  Values row = find_format("nccl").parse(text_).rows.at(0);
  EXPECT_EQ(row.extract("operation").mapped().text, "all_reduce");
  EXPECT_EQ(names(row), names(read_nccl_log({}, kNcclRows).rows.at(0)));
  EXPECT_EQ(row.at("bytes").text, "1073741824");
  EXPECT_EQ(row.at("latency_us").text, "22844.6");
}

TEST_F(NcclReport, IsReadInEachFormThatIsWritten) {
  for (const auto& [from, to] : std::vector<std::pair<std::string, std::string>>{
           {"\"okay\":true", R"("okay":"true")"},
           {"\"nwrong\":0.0", "\"nwrong\":null"},
           {"\"time\"", "\"cpu_time\""},
           {"\"env\":[]", "\"env\":[\"NAME=Ren\xe9\"]"},
           {",", ",\r\n  "},
           {"{\"version", "a launcher's warning\n{\"version"}}) {
    EXPECT_EQ(find_in(with(from, to).metrics, "gbps"), Value::of(376)) << to;
  }
  const std::string other = replace_all(text_, "all_reduce_perf", "./build/alltoall_perf");
  const Values both = find_format("nccl").parse(text_ + other).metrics;
  EXPECT_TRUE(both.contains("all_reduce_gbps") && both.contains("alltoall_gbps"));
}

TEST_F(NcclReport, FailsWhereTheTableWould) {
  EXPECT_THAT(with("\"nwrong\":0.0", "\"nwrong\":3.0").problems, ElementsAre(HasSubstr("wrong")));
  EXPECT_THAT(with("\"count\":0", "\"count\":1").problems, ElementsAre(HasSubstr("wrong")));
  EXPECT_THAT(with("\"bus_bw\":47.0", "\"bus_bw\":0").problems, ElementsAre(HasSubstr("one rank")));
  EXPECT_THAT(with(R"(,{"rank":1,"group":0,"pid":901,"hostname":"n2","device":0})", "").problems,
              ElementsAre(HasSubstr("one rank")));
  EXPECT_THAT(with("22844.6", "-22844.6").problems, ElementsAre(HasSubstr("negative")));
  EXPECT_EQ(with("22844.6", "\"nan\"").status, Completion::incomplete);
  EXPECT_THAT(with("out_of_bounds", "other").problems, ElementsAre(HasSubstr("finished run")));
  EXPECT_THAT(with("[\"\"]", "[\"port error\"]").warnings, ElementsAre(HasSubstr("port error")));
}

TEST_F(NcclReport, GivesNoResultWhenCutAtAnyByte) {
  for (std::size_t length = 0; length < text_.size(); ++length) {
    ASSERT_THAT(find_format("nccl").parse(text_.substr(0, length)).metrics, IsEmpty()) << length;
  }
}

}  // namespace
}  // namespace ibccsweep
