// The JSON file of nccl-tests, read into the same rows as its table.

#include <nlohmann/json.hpp>

#include <sstream>

#include "workload/parsers/columns.hpp"
#include "workload/parsers/nccl.hpp"

namespace ibccsweep {
namespace {

using NcclJson = nlohmann::json;

/// Returns a word or a number as the table would print it.
std::string cell_of(const NcclJson& value) {
  if (value.is_null()) return "N/A";
  if (value.is_boolean()) return value.get<bool>() ? "true" : "false";
  return value.is_string() ? value.get<std::string>() : format_number(value.get<double>());
}

void read_nccl_result(const NcclJson& result, NcclRun& run, BenchmarkOutput& output) {
  std::vector<Column> columns;
  Strings cells;
  const auto take = [&](const NcclJson& object, const char* key, Column column) {
    columns.push_back(std::move(column));
    cells.push_back(cell_of(object.at(key)));
  };
  take(result, "size", {"bytes"});
  take(result, "type", {"type"});
  if (result.contains("redop") && !cell_of(result.at("redop")).empty()) {
    take(result, "redop", {"redop"});
  }
  for (const auto& [key, prefix] : {std::pair{"out_of_place", ""}, {"in_place", "in_place_"}}) {
    const NcclJson& half = result.at(key);
    const auto named = [start = prefix](const char* title, const char* unit) {
      return Column::from(fmt::format("{}{}", start, title), unit, 0);
    };
    const bool by_processor = half.contains("cpu_time");
    take(half, by_processor ? "cpu_time" : "time", named(by_processor ? "cputime" : "time", "us"));
    take(half, "alg_bw", named("algbw", "GB/s"));
    take(half, "bus_bw", named("busbw", "GB/s"));
    take(half, "nwrong", named("wrong", ""));
  }
  auto row = read_cells(columns, Lines(cells.begin(), cells.end()));
  if (!row) return flag_broken_row(join(cells, " "), output);
  run.add_row(std::move(*row));
}

void read_nccl_report(const NcclJson& report, BenchmarkOutput& output) {
  NcclRun run(output);
  run.set_program(cell_of(report.at("args").at(0)));
  for (const NcclJson& result : report.at("results")) read_nccl_result(result, run, output);

  // A run that fails still closes its file, but leaves out this summary.
  const NcclJson& check = report.at("out_of_bounds");
  if (cell_of(check.at("count")) != "0" || cell_of(check.at("okay")) == "false") {
    output.flag(Completion::failed, "the data check found wrong values");
  }
  if (report.contains("errors")) {
    for (const NcclJson& error : report.at("errors")) run.note_last_error(cell_of(error));
  }
  // The file lists only the first device of each process.
  const NcclJson& config = report.at("config");
  run.close(config.at("devices").size() == 1 && config.at("nthreads") == 1 &&
            config.at("ngpus") == 1);
}

}  // namespace

void read_nccl_json(const Lines& lines, BenchmarkOutput& output) {
  std::string text = join(lines, "\n");
  // The file holds the environment, in any encoding. All that is read from it is ASCII.
  std::ranges::replace_if(text, [](unsigned char byte) { return byte > 0x7f; }, '?');
  std::istringstream stream(text);
  try {
    for (std::string other; stream.peek() != std::istringstream::traits_type::eof();) {
      if (stream.peek() == '{') {
        NcclJson report;
        stream >> report;
        read_nccl_report(report, output);
      } else {
        std::getline(stream, other);
      }
    }
  } catch (const NcclJson::out_of_range& error) {
    const std::string_view cause = error.what();
    output.flag(Completion::incomplete, fmt::format("the JSON does not describe a finished run:{}",
                                                    cause.substr(cause.find(']') + 1)));
  } catch (const NcclJson::exception&) {
    // The library's message would quote the file, which may hold secrets from the environment.
    output.flag(Completion::incomplete, "the JSON is cut off or garbled");
  }
}

}  // namespace ibccsweep
