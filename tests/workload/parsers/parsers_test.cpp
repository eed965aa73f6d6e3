// These tests parse small made-up outputs, each with a trap that real ones have.

#include "support/pattern.hpp"
#include "tests/helpers.hpp"
#include "tests/property.hpp"
#include "workload/parsers/output.hpp"

namespace ibccsweep {
namespace {

using testing::Contains;

std::string sample(const std::string& name) {
  return read_file(project_file("tests/workload/parsers/samples/" + name));
}

/// The status, and then each metric.
std::string outcome(const char* format, const std::string& text,
                    const ParserOptions& options = {}) {
  const BenchmarkOutput output = find_format(format).parse(text, options);
  std::string summary(kCompletions[output.status]);
  for (const auto& [name, value] : output.metrics) {
    summary += fmt::format(" {}={}", name, value.text);
  }
  return summary;
}

ParserOptions row_where(const char* expression) {
  ParserOptions options;
  options.set_row(expression);
  return options;
}

TEST(Perftest, MegabytesAreBinaryAndGigabitsDecimal) {
  const std::string text = sample("perftest-bw.txt");
  EXPECT_EQ(outcome("perftest", text), "ok gbps=8.388608");
  EXPECT_EQ(outcome("perftest", replace_all(text, "MB/sec", "MiB/sec")), "ok gbps=8.388608");
  EXPECT_EQ(outcome("perftest", replace_all(text, "MB/sec", "Gb/sec")), "ok gbps=1000");
  EXPECT_EQ(outcome("perftest", text, row_where("bytes = 2")), "ok gbps=0.08388608");
  EXPECT_EQ(outcome("perftest", text, row_where("bytse = 2")), "failed");
}

TEST(Perftest, GoodRowsDoNotOutweighAnError) {
  const BenchmarkOutput output =
      find_format("perftest")
          .parse(sample("perftest-bw.txt") + " Completion with error at client\n");
  EXPECT_EQ(output.status, Completion::failed);
  EXPECT_EQ(output.rows.size(), 2);
  EXPECT_THAT(output.metrics, IsEmpty());
}

TEST(Perftest, ReadsLatencyColumnsByTheirHeadings) {
  EXPECT_EQ(outcome("perftest",
                    " #bytes #iterations t_avg[usec] tps average CPU_Util[%]\n 2 900 1.25 "
                    "400000.00 3.1\n-----\n"),
            "ok latency_us=1.25");
  EXPECT_EQ(
      outcome(
          "perftest",
          " #bytes #iterations t_min[usec] t_max[usec] t_typical[usec]\n 2 9 1.0 3.0 1.5\n-----\n"),
      "ok latency_us=1.5");
}

TEST(Perftest, WorksOutTheUnitOfItsJson) {
  const std::string text = sample("perftest-json.txt");
  EXPECT_EQ(outcome("perftest", text), "ok gbps=8.388608");
  EXPECT_EQ(outcome("perftest", replace_all(text, "1000.00", "8.39")), "ok gbps=8.39");
  EXPECT_EQ(outcome("perftest", replace_all(text, "1000.00", "90.00")), "failed");
  EXPECT_EQ(outcome("perftest",
                    "{\ntest_info: {\ntest: X,\n},\nresults: {\nMsgSize: 2,\nt_avg: 2.5,\n},\n}\n"),
            "ok latency_us=2.5");
}

TEST(Osu, GivesEachOperationItsOwnMetric) {
  const BenchmarkOutput output = find_format("osu").parse(sample("osu.txt"));
  EXPECT_EQ(outcome("osu", sample("osu.txt")),
            "ok alltoall_latency_us=30.25 bandwidth_gbps=100 latency_us=30.25");
  EXPECT_EQ(output.rows.at(3).at("max_latency_us").text, "40");
  EXPECT_THAT(output.warnings, ElementsAre(HasSubstr("'mlx5_0:1' is not available")));
}

TEST(Osu, NoticesWhatItCanOfAFailure) {
  const std::string head = "# OSU MPI Bandwidth Test v7.5\n# Size      Bandwidth (MB/s)\n";
  EXPECT_EQ(outcome("osu", head), "incomplete");
  EXPECT_EQ(outcome("osu", head + "1 2.50\n2 12"), "incomplete");
  EXPECT_EQ(outcome("osu", head + "1 2.50\n2 125.00"), "ok gbps=1");
  EXPECT_EQ(outcome("osu", head + "1 2.50\nsrun: error: n1: task 0: Killed\n"), "failed");
  EXPECT_EQ(outcome("osu", replace_all(sample("osu.txt"), "Pass", "Fail")), "failed");
  EXPECT_EQ(outcome("osu", "# OSU MPI Barrier Latency Test v5.8\n# Avg Latency(us)\n   1.75\n"),
            "ok latency_us=1.75");
}

TEST(Imb, SkipsRowsWithNoResult) {
  const std::string text = sample("imb.txt");
  EXPECT_EQ(outcome("imb", text),
            "ok barrier_latency_us=2.5 latency_us=2.5 pingpong_gbps=16 pingpong_latency_us=524.29");
  EXPECT_THAT(find_format("imb").parse(text).warnings,
              ElementsAre("IMB gave no result for 2097152 bytes: time-out"));
  EXPECT_EQ(outcome("imb", text, row_where("operation = 'barrier' AND processes = 2")),
            "ok barrier_latency_us=1.5 latency_us=1.5");
  EXPECT_THAT(outcome("imb", replace_all(text, "Benchmarks 2021.3", "Benchmark Suite V3.2")),
              HasSubstr("pingpong_gbps=16.777216"));
}

TEST(Mpigraph, GivesBothAveragesAndEveryPair) {
  EXPECT_EQ(
      outcome("mpigraph", sample("mpigraph.txt")),
      "ok recv_gbps=16.777216 recv_max_gbps=25.165824 send_gbps=8.388608 send_max_gbps=12.582912");
  const Values last = find_format("mpigraph").parse(sample("mpigraph.txt")).rows.at(3);
  EXPECT_EQ(last.at("from").text + " " + last.at("to").text + " " + last.at("gbps").text,
            "a:0 b:1 25.165824");
}

TEST(Mpibench, ReadsEachOperation) {
  EXPECT_EQ(outcome("mpibench", sample("mpibench.txt")),
            "ok allreduce_latency_us=7.5 barrier_latency_us=2.25 latency_us=7.5");
}

TEST(Gpcnet, KeepsTablesWithTheSameRowNamesApart) {
  const Values metrics = find_format("gpcnet").parse(sample("gpcnet.txt")).metrics;
  EXPECT_EQ(metrics.at("isolated_multiple_allreduce_latency_us").text,
            "20");  // the Avg, not the first column
  EXPECT_EQ(metrics.at("congested_multiple_allreduce_p99_latency_us").text, "300");
  EXPECT_EQ(metrics.at("isolated_rr_two_sided_bw_sync_gbps").text, "8.388608");
  EXPECT_EQ(metrics.at("multiple_allreduce_impact").text, "4");
  EXPECT_EQ(metrics.at("multiple_allreduce_p99_impact").text, "12");
}

TEST(Lst, AveragesAfterTheWarmUp) {
  const std::string text = sample("lst.txt");
  EXPECT_EQ(outcome("lst", text), "ok hot_spot_read_gbps=16.777216 hot_spot_write_gbps=0.8388608");
  EXPECT_THAT(outcome("lst", text, {.warmup = 2}), HasSubstr("read_gbps=25.165824"));
  EXPECT_EQ(outcome("lst", text, {.warmup = 3}), "incomplete");

  const std::string megabytes = replace_all(text, "MiB", "MB");
  EXPECT_THAT(find_format("lst").parse(megabytes).warnings, ElementsAre(HasSubstr("--mbs")));
  EXPECT_THAT(outcome("lst", megabytes, {.megabyte = Megabyte::decimal}),
              HasSubstr("read_gbps=16 "));
}

TEST(Nccl, TakesTheOutOfPlaceBusBandwidthPastEmptyColumns) {
  EXPECT_EQ(outcome("nccl", sample("nccl.txt")), "ok gbps=1400 latency_us=10486");
  EXPECT_EQ(outcome("nccl", replace_all(sample("nccl.txt"), "174.00      0", "174.00      3")),
            "failed");
}

TEST(Linktest, ChecksTheLogAgainstItself) {
  const std::string text = sample("linktest.txt");
  EXPECT_EQ(outcome("linktest", text), "ok gbps=8.589934592 latency_us=1000");
  const BenchmarkOutput wrong = find_format("linktest")
                                    .parse(replace_all(replace_all(text, "0-> 3", "0-> 2"),
                                                       "Avg Time: 1.0", "Avg Time: 0.4"));
  EXPECT_EQ(wrong.status, Completion::failed);
  EXPECT_THAT(wrong.problems, Contains(HasSubstr("0->2 in steps 0, 1")));
  EXPECT_THAT(wrong.problems, Contains(HasSubstr("average of 400 us is impossible")));
}

TEST(Perftest, ReportBothGivesTheSumAtEverySize) {
  const std::string heading = " #bytes #iterations BW average[Gb/sec]\n";
  std::string text = heading;
  for (const int bytes : {2, 4}) {
    text += fmt::format(
        " {0} 5 {0}0.00\n----\n Local results:\n----\n{1} {0} 5 1.00\n----\n"
        " Remote results:\n----\n{1} {0} 5 2.00\n----\n",
        bytes, heading);
  }
  EXPECT_EQ(outcome("perftest", text), "ok gbps=40");
  EXPECT_EQ(outcome("perftest", text, row_where("bytes = 2")), "ok gbps=20");
}

TEST(Osu, DoesNotPassOverALastRowThatIsGarbled) {
  const std::string head =
      "# OSU MPI Bandwidth Test v7.5\n# Size      Bandwidth (MB/s)\n1    2.50\n";
  for (const char* row : {"2    125.00oops\n", "hello2       125.00\n", "2    125,00\n"}) {
    EXPECT_EQ(outcome("osu", head + row), "incomplete") << row;
  }
  EXPECT_EQ(outcome("osu", head + "3 more processes have sent help message\n"), "ok gbps=0.02");
}

TEST(Parsers, LabelTablesThatWouldLookAlike) {
  const std::string osu =
      "# OSU MPI Latency Test v7.5\n# Datatype: MPI_CHAR.\n# Size  Avg Latency(us)\n4  1.50\n"
      "# Datatype: MPI_INT.\n# Size  Avg Latency(us)\n4  2.50\n";
  EXPECT_EQ(outcome("osu", osu, row_where("type = 'mpi_char'")), "ok latency_us=1.5");
  const std::string sum = replace_all(sample("nccl.txt"), "float", "float sum");
  EXPECT_EQ(outcome("nccl", sum + replace_all(replace_all(sum, "sum", "max"), "175.00", "1.00"),
                    row_where("redop = 'sum'")),
            "ok gbps=1400 latency_us=10486");
}

TEST(Nccl, TellsOneRankFromSmallMessages) {
  const std::string text = sample("nccl.txt");
  EXPECT_EQ(outcome("nccl", text, row_where("bytes = 8")), "ok gbps=0 latency_us=20");
  EXPECT_EQ(outcome("nccl", Pattern(" *1048576000 .*\n").replace(text, "")),
            "ok gbps=0 latency_us=20");
  EXPECT_EQ(outcome("nccl", replace_all(text, "175.00", "0.00")), "failed");
  EXPECT_EQ(outcome("nccl", "#  Rank  0 Group  0 Pid 77 on n1\n" + text), "failed");
}

TEST(Parsers, FailARunWhoseEveryFigureIsZero) {
  for (const std::string name :
       {"perftest-bw", "perftest-json", "osu", "imb", "mpigraph", "mpibench", "gpcnet", "lst"}) {
    BenchmarkFormat format = find_format(split(name, '-').front());
    const std::string zeros = Pattern(R"(\d+\.\d+)").replace(sample(name + ".txt"), "0.00");
    EXPECT_THAT(format.parse(zeros).problems, ElementsAre(HasSubstr("nothing was measured")))
        << name;
    format.zero_is_a_result = true;
    EXPECT_EQ(format.parse(zeros).status, Completion::ok) << name;
  }
}

TEST(Parsers, WarnOfEachLibrarysFallback) {
  for (const std::string line :
       {"UCX  WARN  network devices 'mlx5_0:1','mlx5_1:1' are not available",
        "UCX  WARN  transport 'rc' is not available",
        "Another transport will be used instead, although this may result in",
        "[0] MPI startup(): libfabric provider: tcp;ofi_rxm"}) {
    const BenchmarkOutput output =
        find_format("mpibench").parse(line + '\n' + sample("mpibench.txt"));
    EXPECT_THAT(output.warnings, ElementsAre(HasSubstr("may not have used the fabric"))) << line;
  }
}

TEST(Parsers, FailOnEachBenchmarksFailedDataCheck) {
  for (const auto& [name, line] : std::vector<std::pair<std::string, std::string>>{
           {"perftest-bw", "VALIDATION: FAILED (server) - 3 error(s), first at QP 0, Chunk 2"},
           {"perftest-bw", "VALIDATION: ERROR - validation_stop() failed"},
           {"perftest-bw", "VALIDATION: WARNING (client) - no data validated"},
           {"perftest-json", "VALIDATION: FAILED - 1 error(s), first at QP 0, Chunk 0"},
           {"osu", "DATA VALIDATION ERROR: osu_bw exited with status 1 on message size 8."},
           {"osu", "FAILED: 1 of the 4 combinations of ops and datatypes tested failed."},
           {"imb", "1: Error PingPong,size = 1024,sample #3"},
           {"imb", "!!!!  2  BENCHMARKS FAILED     !!!!"},
           {"mpibench", "Receive buffer corruption detected on rank 1 at rbuffer[8] from rank 0"},
           {"lst", "12345-192.0.2.7@o2ib: [Session 12 brw errors, 0 ping errors]"},
           {"lst", "Total 1 error nodes in servers"},
           {"nccl", "# Out of bounds values : 2 FAILED"}}) {
    const std::string format(split(name, '-').front());
    const std::string text = sample(name + ".txt");
    EXPECT_EQ(outcome(format.c_str(), fmt::format("{}{}\n", text, line)), "failed") << line;
    EXPECT_EQ(outcome(format.c_str(), fmt::format("{}\n{}", line, text)), "failed") << line;
  }
}

TEST(Parsers, PassADataCheckThatFoundNothing) {
  for (const auto& [name, line] : std::vector<std::pair<std::string, std::string>>{
           {"perftest-bw", "VALIDATION: PASSED - 125 chunks, 1024000 bytes [races=3]"},
           {"imb", "!!!!  ALL BENCHMARKS SUCCESSFUL !!!!"},
           {"lst", "Total 0 error nodes in servers"}}) {
    const std::string text = sample(name + ".txt");
    EXPECT_EQ(find_format(split(name, '-').front()).parse(text + line).status, Completion::ok)
        << line;
  }
}

TEST(Osu, ReadsTheDataCheckOfOneSidedTests) {
  const std::string head = "# Size      Latency (us)      Validation\n8      2.50      ";
  EXPECT_EQ(outcome("osu", head + "passed"), "ok latency_us=2.5");
  EXPECT_EQ(outcome("osu", head + "failed\n"), "failed");
}

TEST(Osu, ReadsAnyOrderOfTitlesOfSeveralWords) {
  struct Extra {
    std::string title, name, cell;
  };
  for_all(100, [] {
    std::vector<Extra> extras{{"Transmit Size", "transmit_size", "512"},
                              {"Some New Count", "some_new_count", "7"},
                              {"P99 Tail Lat(us)", "p99_tail_lat_us", "9.25"},
                              {"Pure Comm.(us)", "pure_comm_us", "3.75"},
                              {"Validation", "validation", "Pass"},
                              {"Iterations", "iterations", "100"}};
    for (unsigned i = 1; i < extras.size(); ++i) std::swap(extras[i], extras[pick(0, i)]);
    extras.resize(pick(1, 6));
    std::string heading = "# Size       Avg Latency(us)";
    std::string row = "1024                    2.50";
    for (const Extra& extra : extras) {
      heading += fmt::format("{:>18}", extra.title);
      row += fmt::format("{:>18}", extra.cell);
    }
    const BenchmarkOutput output = find_format("osu").parse(heading + '\n' + row);
    RC_ASSERT(output.metrics.at("latency_us").text == "2.5");
    for (const Extra& extra : extras) {
      RC_ASSERT(output.rows.at(0).at(extra.name).text == extra.cell);
    }
  });
}

class EverySample : public testing::TestWithParam<std::string> {
 protected:
  std::string format_ = std::string(split(GetParam(), '-').front());
  std::string text_ = sample(GetParam() + ".txt");
  std::string whole_ = outcome(format_.c_str(), text_);
};

TEST_P(EverySample, ReadsTheSameBehindAnyLauncher) {
  for (const std::string prefix :
       {" 0: ", "[1,0]<stdout>:", "[prterun-n1-77@1,0]<stdout>: ", "[0] ",
        "Tue Mar  4 09:15:20 2025[1,0]<stdout>:", "Tue Mar 11 09:15:20 2025<stdout>:"}) {
    const std::string line_break = "\r\n" + prefix;
    EXPECT_EQ(outcome(format_.c_str(), prefix + replace_all(text_, "\n", line_break)), whole_)
        << prefix;
  }
}

TEST_P(EverySample, ReadsTheSameWithATagOrAMessageAfterAnyWord) {
  const Strings intruders{
      "[1,0]<stdout>:", "[1741079720.646167] [n1:6875 :0]  sock.c:58  UCX  WARN  slow 1.5\n",
      "[10-0-0-1:06875] 3 more processes have sent help message\n",
      "[2025-03-04 09:15:20] n1:4100:4188 [0] NCCL INFO Connected all trees\n"};
  const auto all_words = words(text_);
  for_all(100, [&] {
    const auto word = all_words[pick(static_cast<unsigned>(all_words.size()) - 1)];
    std::string text = text_;
    text.insert(word.data() + word.size() - text_.data(), intruders[pick(0, 3)]);
    RC_ASSERT(outcome(format_.c_str(), text) == whole_);
  });
}

TEST_P(EverySample, CallsANegativeNumberNegative) {
  const std::string text =
      Pattern(R"(([ (])(\d+\.\d+))").replace(replace_all(text_, "\t", " "), R"(\1-\2)");
  const BenchmarkOutput output = find_format(format_).parse(text);
  EXPECT_EQ(output.status, Completion::failed);
  EXPECT_THAT(output.problems, Contains(HasSubstr("negative")));
}

TEST_P(EverySample, ReadsTheSameWithNoBreakSpaces) {
  EXPECT_EQ(outcome(format_.c_str(), replace_all(text_, " ", "\u00a0")), whole_);
}

TEST_P(EverySample, CutAtAnyByteGivesNoWrongNumber) {
  // Two formats have no end marker, so a cut between their rows is a shorter run.
  const bool has_end = format_ != "osu" && format_ != "lst";
  const BenchmarkOutput whole = find_format(format_).parse(text_);
  for (std::size_t length = 0; length < text_.size(); ++length) {
    const BenchmarkOutput cut = find_format(format_).parse(text_.substr(0, length));
    if (cut.status != Completion::ok) {
      ASSERT_THAT(cut.metrics, IsEmpty()) << length;
    } else if (has_end) {
      ASSERT_EQ(cut.metrics, whole.metrics) << length;
    } else {
      for (const char* column : {"gbps", "latency_us", "read_gbps", "write_gbps"}) {
        ASSERT_EQ(find_in(cut.rows.back(), column),
                  find_in(whole.rows.at(cut.rows.size() - 1), column))
            << length;
      }
    }
  }
}

TEST_P(EverySample, MeansNothingToTheOtherFormats) {
  for (const std::string& other : format_names()) {
    EXPECT_EQ(find_format(other).parse(text_).status == Completion::ok, other == format_) << other;
  }
}

INSTANTIATE_TEST_SUITE_P(Parsers, EverySample,
                         testing::Values("perftest-bw", "perftest-json", "osu", "imb", "mpigraph",
                                         "mpibench", "gpcnet", "lst", "nccl", "linktest"));

}  // namespace
}  // namespace ibccsweep
