#include "workload/parsers/columns.hpp"

#include <cmath>

namespace ibccsweep {

std::string slug(std::string_view text) {
  std::string name = lower(text);
  for (char& c : name) {
    if ((c < 'a' || c > 'z') && (c < '0' || c > '9')) c = ' ';
  }
  return join(words(name), "_");
}

std::optional<Value> scaled(std::string_view text, double factor) {
  const auto number = to_number(text);
  if (!number || *number < 0) return std::nullopt;
  const auto product = factor == 1 ? number : to_number(fmt::format("{:.12g}", *number * factor));
  return product ? std::optional(Value::of(*product)) : std::nullopt;
}

Column Column::from(std::string_view title, std::string_view unit, double megabyte) {
  const auto with = [&](std::string_view suffix) {
    return slug(fmt::format("{} {}", title, suffix));
  };
  const std::string_view amount = split(unit, '/').front();
  if (unit == "us" || unit == "usec") return {with("us")};
  if (amount == "MB" || amount == "Mbytes") return {with("gbps"), megabyte};
  if (amount == "MiB") return {with("gbps"), kFromMebibytes};
  if (amount == "GB") return {with("gbps"), 8};
  if (amount == "Gb") return {with("gbps")};
  return {with(unit == "%" ? "percent" : unit)};
}

bool Column::is_measured() const {
  return name.ends_with("gbps") || name.ends_with("_us") || name == "bytes";
}

std::optional<Values> read_cells(std::span<const Column> columns,
                                 std::span<const std::string_view> cells) {
  if (cells.size() != columns.size()) return std::nullopt;
  Values row;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const auto number = scaled(cells[i], columns[i].factor);
    if (!number && columns[i].is_measured()) return std::nullopt;
    row.emplace(columns[i].name, number.value_or(Value::word(printable(cells[i]))));
  }
  return row;
}

void promote(Values& row, const std::string& name, std::string_view candidates) {
  for (const auto candidate : words(candidates)) {
    const auto found = row.find(candidate);
    if (found == row.end()) continue;
    auto entry = row.extract(found);
    entry.key() = name;
    row.insert(std::move(entry));
    return;
  }
}

bool looks_like_row(std::string_view line) {
  static const Pattern last_cells(R"(^[^#].*\d {2,}\d+\.\d+(?: +(?:[\d.]+|N/A|Pass|Fail))*$)");
  return to_unsigned(line.substr(0, line.find(' '))) || last_cells.search(line);
}

void flag_lines(const Lines& lines, const Pattern& pattern, BenchmarkOutput& output) {
  for (const auto line : lines) {
    if (pattern.search(line)) output.flag(Completion::failed, last_line(line));
  }
}

bool flag_negative(std::string_view text, BenchmarkOutput& output) {
  // A whole number that stands alone is no measurement: nccl-tests prints a root of -1.
  static const Pattern negative(R"((?:^|[ |(:=])(-\d+\.\d+)|=(-\d+))");
  const auto found = negative.search(text);
  if (!found) return false;
  output.flag(Completion::failed,
              fmt::format("the benchmark printed {}{}, and no rate or time can be negative",
                          found->at(1), found->at(2)));
  return true;
}

void flag_broken_row(std::string_view line, BenchmarkOutput& output) {
  if (flag_negative(line, output)) return;
  output.flag(Completion::incomplete,
              "a row is cut off or garbled: " + last_line(join(words(line), " ")));
}

}  // namespace ibccsweep
