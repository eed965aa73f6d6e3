// These tests parse other people's benchmark logs, and expect the values in their manifest.

#include "tests/helpers.hpp"
#include "workload/parsers/columns.hpp"

namespace ibccsweep {
namespace {

/// A phrase of the manifest, and where its number is in our rows.
struct Claim {
  const char* format;
  const char* phrase;
  const char* column;
  double factor = 1;
  const char* row = "1";  ///< the last row that satisfies this
};

const std::vector<Claim>& claims() {
  static const std::vector<Claim> all{
      {"", R"((?:size|bytes)=(\d+))", "bytes"},
      {"perftest", R"(bw_avg=(\S+) Mi?B/sec)", "gbps", kFromMebibytes},
      {"perftest", R"(bw_avg=(\S+) Gb/sec)", "gbps"},
      {"perftest", R"(BW_average=(\S+))", "gbps", kFromMebibytes},
      {"perftest", R"(t_avg=(\S+))", "latency_us"},
      {"perftest", R"(p99=(\S+))", "99_percentile_us"},
      {"osu", R"(MB/s\)?=(\S+))", "gbps", kFromMegabytes},
      {"osu", R"(Latency\(us\)=(\S+))", "latency_us"},
      {"imb", R"(Mbytes/sec=(\S+))", "gbps", kFromMegabytes},
      {"imb", R"(\[usec\]=(\S+))", "latency_us"},
      {"imb", R"(procs=(\S+))", "processes"},
      {"mpibench", R"(avg=(\S+))", "latency_us"},
      {"mpibench", R"(ranks=(\S+))", "ranks"},
      {"gpcnet", R"(Lat avg=(\S+))", "latency_us", 1, "test = 'rr_two_sided_lat'"},
      {"gpcnet", R"(p99=(\S+))", "p99_latency_us"},
      {"gpcnet", R"(BW avg=(\S+))", "gbps", kFromMebibytes, "test = 'rr_two_sided_bw'"},
      {"gpcnet", R"(isolated avg=(\S+))", "gbps", kFromMebibytes, "gbps AND phase = 'isolated'"},
      {"gpcnet", R"(congested avg=(\S+))", "gbps", kFromMebibytes, "gbps AND phase = 'congested'"},
      {"gpcnet", R"(impact=(\S+)X)", "impact"},
      {"lst", R"(R_avg=(\S+))", "read_gbps", kFromMebibytes},
      {"lst", R"(W_avg=(\S+))", "write_gbps", kFromMebibytes},
      {"nccl", R"(busbw=(\S+))", "gbps", 8},
      {"linktest", R"( avg=(\S+))", "gbps", 1024 * kFromMebibytes},
      {"linktest", R"(bisection=(\S+))", "bisection_gbps", 1024 * kFromMebibytes},
      {"mpigraph", R"(send_avg=(\S+))", "send_gbps", kFromMebibytes},
      {"mpigraph", R"(recv_avg=(\S+))", "recv_gbps", kFromMebibytes},
  };
  return all;
}

double value_for(const Claim& claim, const BenchmarkOutput& output) {
  ParserOptions options;
  options.set_row(claim.row);
  Values found = output.metrics;
  for (const Values& row : output.rows) {
    if (!options.row->holds([&](const std::string& name) { return find_in(row, name); })) continue;
    for (const auto& [name, value] : row) found[name] = value;
  }
  return find_in(found, claim.column).value_or(Value()).number.value_or(-1);
}

void check_file(const Path& file, const std::string& format, std::string_view expected) {
  SCOPED_TRACE(file);
  const BenchmarkOutput output = find_format(format).parse(read_file(file));
  EXPECT_EQ(kCompletions[output.status], words(expected, "; ").front())
      << join(output.problems, "; ");
  if (const auto rows = Pattern(R"(rows=(\d+))").search(expected)) {
    EXPECT_EQ(std::to_string(output.rows.size()), rows->at(1));
  }
  int checked = 0;
  for (const Claim& claim : claims()) {
    const auto stated =
        format.starts_with(claim.format) ? Pattern(claim.phrase).search(expected) : std::nullopt;
    if (!stated) continue;
    const double wanted = to_number(stated->at(1)).value() * claim.factor;
    EXPECT_NEAR(value_for(claim, output), wanted, wanted * 1e-9) << claim.phrase;
    ++checked;
  }
  EXPECT_EQ(checked == 0, output.rows.empty());
}

TEST(Corpus, EveryBenchmarkLogGivesItsManifestValues) {
  const Path corpus = project_file("../shared/corpus");
  if (!exists(corpus)) GTEST_SKIP() << "no corpus of other people's logs at " << corpus;
  const std::string manifest = read_file(corpus / "MANIFEST.tsv");
  int files = 0;
  for (const auto line : words(manifest, "\n")) {
    const auto fields = split(line, '\t');
    const std::string format(split(fields.front(), '/').front());
    if (!contains(format_names(), format)) continue;
    check_file(corpus / fields.front(), format, fields.back());
    ++files;
  }
  EXPECT_GT(files, 0);
}

}  // namespace
}  // namespace ibccsweep
