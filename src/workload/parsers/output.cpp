#include "workload/parsers/output.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "workload/parsers/columns.hpp"
#include "workload/parsers/foreign_text.hpp"
#include "workload/parsers/formats.hpp"

namespace ibccsweep {
namespace {

constexpr auto kFormats = std::to_array<BenchmarkFormat>({
    {"perftest", read_perftest},
    {"osu", read_osu},
    {"imb", read_imb},
    {"mpigraph", read_mpigraph, false},
    {"mpibench", read_mpibench},
    {"gpcnet", read_gpcnet, false},
    {"lst", read_lst, false},
    {"nccl", read_nccl},
    {"linktest", read_linktest, false},
    {"flows", read_flows, false, true},
});

constexpr std::size_t kMostMessages = 20;

void add_once(Strings& messages, std::string message) {
  if (messages.size() < kMostMessages && !contains(messages, message)) {
    messages.push_back(std::move(message));
  }
}

Lines trimmed_lines(std::string_view text) {
  Lines lines = split(text, '\n');
  for (auto& line : lines) line = trim(line);
  return lines;
}

/// Whether any metric is above 0, or any row that could have given the metrics.
bool measured_something(const BenchmarkOutput& output, bool result_is_a_row) {
  const auto has_figure = [](const Values& row) {
    return find_in(row, "gbps").value_or(Value()).number > 0 ||
           find_in(row, "latency_us").value_or(Value()).number > 0;
  };
  return std::ranges::any_of(output.metrics,
                             [](const auto& metric) { return metric.second.number > 0; }) ||
         (result_is_a_row && std::ranges::any_of(output.rows, has_figure));
}

/// Reports a decimal comma, which a log gets from a spreadsheet or from another locale.
void name_decimal_comma(const Lines& lines, BenchmarkOutput& output) {
  static const Pattern number(R"((?:^| )(\d+,\d+),?(?: |$))");
  for (const auto line : lines) {
    if (const auto found = number.search(line)) {
      output.problems.push_back(
          fmt::format("{} is ambiguous; numbers need a decimal point", found->at(1)));
      return;
    }
  }
}

/// Takes `gbps` and `latency_us` from the last row. In a log of several operations, the last row of
/// each also gives metrics that start with the operation's name.
void choose_rows(const ParserOptions& options, BenchmarkOutput& output) {
  const Values* last = nullptr;
  std::map<std::string, const Values*> by_operation;
  std::set<std::string> operations;
  for (const Values& row : output.rows) {
    const std::string operation = find_in(row, "operation").value_or(Value()).text;
    operations.insert(operation);
    if (options.row &&
        !options.row->holds([&](const std::string& name) { return find_in(row, name); })) {
      continue;
    }
    by_operation[operation] = last = &row;
  }
  if (last == nullptr) {
    Strings columns;
    for (const auto& [name, value] : output.rows.back()) columns.push_back(name);
    return output.flag(Completion::failed, fmt::format("no row satisfies {}; the columns are {}",
                                                       options.row->source(), join(columns, ", ")));
  }

  const auto take = [&](const std::string& prefix, const Values& row) {
    for (const char* name : {"gbps", "latency_us"}) {
      if (const auto value = find_in(row, name)) output.metrics[prefix + name] = *value;
    }
  };
  take("", *last);
  for (const auto& [operation, row] : by_operation) {
    if (operations.size() > 1 && !operation.empty()) take(operation + '_', *row);
  }
}

}  // namespace

void BenchmarkOutput::flag(Completion severity, std::string problem) {
  status = std::max(status, severity);
  add_once(problems, std::move(problem));
}

void BenchmarkOutput::warn(std::string warning) { add_once(warnings, std::move(warning)); }

void ParserOptions::set_row(const std::string& expression) {
  row.emplace(expression, Scope{{}, [](const std::string&) { return true; }});
}

void BenchmarkFormat::check(const ParserOptions& options) const {
  if (options.row && !result_is_a_row) {
    throw InputError("the result of {} is not one row, so `row` cannot be used with it", name);
  }
  if ((options.warmup || options.megabyte) && name != "lst") {
    throw InputError("`warmup` and `megabyte` apply to the parser lst only");
  }
}

BenchmarkOutput BenchmarkFormat::parse(std::string_view text, const ParserOptions& options) const {
  BenchmarkOutput output;
  std::string plain = without_decoration(text);
  look_for_trouble(trimmed_lines(plain), output);
  plain = without_library_messages(plain, output);
  const Lines lines = trimmed_lines(plain);
  read(lines, options, output);
  if (output.status == Completion::ok && result_is_a_row && !output.rows.empty()) {
    choose_rows(options, output);
  }
  if (output.status == Completion::ok && output.metrics.empty()) {
    output.flag(Completion::failed, fmt::format("there is no result of {} in the output", name));
  }
  if (output.status == Completion::ok && !zero_is_a_result &&
      !measured_something(output, result_is_a_row)) {
    output.flag(Completion::failed, "every result is 0, so nothing was measured");
  }
  if (output.status != Completion::ok) {
    output.metrics.clear();
    name_decimal_comma(lines, output);
  }
  return output;
}

const BenchmarkFormat& find_format(std::string_view name) {
  const auto* found = std::ranges::find(kFormats, lower(name), &BenchmarkFormat::name);
  if (found != kFormats.end()) return *found;
  throw InputError("\"{}\" is not one of the formats {}{}", printable(name),
                   join(format_names(), ", "), did_you_mean(name, format_names()));
}

Strings format_names() {
  Strings names;
  for (const BenchmarkFormat& format : kFormats) names.emplace_back(format.name);
  return names;
}

}  // namespace ibccsweep
