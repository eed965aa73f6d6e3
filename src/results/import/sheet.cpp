#include "results/import/sheet.hpp"

#include <csv.h>

#include "support/number.hpp"
#include "support/pattern.hpp"

namespace ibccsweep {
namespace {

using Row = Sheet::Row;

/// `failure` gets the place of a quote that never closes.
std::vector<Row> split_rows(const Source& source, char separator,
                            std::optional<Location>& failure) {
  struct Reader {
    std::vector<Row> rows;
    Row row;
  } reader;
  const auto on_cell = [](void* text, std::size_t size, void* self) {
    static_cast<Reader*>(self)->row.cells.emplace_back(
        trim({static_cast<const char*>(text), size}));
  };
  const auto on_row = [](int /*ending*/, void* self) {
    auto& [rows, row] = *static_cast<Reader*>(self);
    rows.push_back(std::exchange(row, {}));
  };
  csv_parser parser{};
  csv_init(&parser, CSV_REPALL_NL);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> owner(&parser, csv_free);
  csv_set_delim(&parser, separator);
  csv_set_space_func(&parser, [](unsigned char c) { return c == ' ' ? 1 : 0; });
  for (int number = 1; const std::string_view line : source->lines()) {
    if (!reader.row.where.file) reader.row.where = {source, number};
    const std::string text = std::string(line) + '\n';
    csv_parse(&parser, text.data(), text.size(), on_cell, on_row, &reader);
    ++number;
  }
  if (reader.row.where.file) failure = reader.row.where;
  return std::move(reader.rows);
}

std::string as_name(const std::string& heading) {
  static const Pattern gigabits(R"(G(b|bit|bits)/s(ec)?\b)");
  static const Pattern microseconds(R"([\x{b5}\x{3bc}]s\b)");
  std::string text = lower(microseconds.replace(gigabits.replace(heading, "gbps"), "us"));
  std::ranges::replace_if(
      text, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); }, ' ');
  return join(words(text), "_");
}

/// Reads `text` as a number with this decimal mark, or returns nothing if it is not one.
std::optional<double> read_with(DecimalMark mark, const std::string& text) {
  const auto grammar = [](std::string_view decimal, std::string_view thousands) {
    return Pattern(fmt::format(
        R"(^([-+]?(?:\d*|[1-9]\d{{0,2}}(?:[{1} '\x{{a0}}\x{{202f}}\x{{2019}}]\d{{3}})+))(?:[{0}](\d*))?([eE][-+]?\d+)?$)",
        decimal, thousands));
  };
  static const std::array grammars{grammar(".", ","), grammar(",", ".")};
  const std::string plain = replace_all(text, "\u2212", "-");
  const auto parts = grammars.at(static_cast<std::size_t>(mark)).search(plain);
  if (!parts) return std::nullopt;
  std::string whole(parts->at(1));
  std::erase_if(whole, [](char c) { return c != '-' && (c < '0' || c > '9'); });
  return to_number(fmt::format("{}.{}{}", whole, parts->at(2), parts->at(3)));
}

bool is_gap(const std::string& text) {
  static const auto gaps = words(
      "- -- \u2013 \u2014 ? na n/a n.a. #n/a #nv #div/0! #value! nan null none fail failed error "
      "timeout");
  return text.empty() || contains(gaps, lower(text));
}

}  // namespace

Sheet::Sheet(const Source& source, const std::string& key, std::optional<DecimalMark> mark)
    : mark_(mark) {
  for (const char separator : {',', ';', '\t'}) {
    std::optional<Location> failure;
    std::vector<Row> rows = split_rows(source, separator, failure);
    const auto header = std::ranges::find_if(rows, [&](const Row& row) {
      return row.cells.size() > 1 && std::ranges::count(row.cells, key, as_name) > 0;
    });
    if (header == rows.end()) continue;
    if (failure) throw InputError(*failure, "a quote opens in this row, and never closes");
    separator_ = separator;
    take_rows({header, rows.end()});
    if (!mark_) find_mark();
    return;
  }
  throw InputError(Location{source},
                   fmt::format("no row has the heading {} and at least one other column", key));
}

void Sheet::take_rows(std::span<Row> rows) {
  const Row header = rows.front();
  for (const std::string& cell : header.cells) {
    const std::string name = as_name(cell);
    if (!name.empty() && contains(headings_, name)) {
      throw InputError(header.where, fmt::format("two columns are called {}; rename one", name));
    }
    headings_.push_back(name);
  }
  const auto is_empty = [](const std::string& cell) { return cell.empty(); };
  for (Row& row : rows) {
    if (std::ranges::all_of(row.cells, is_empty) || row.cells == header.cells) continue;
    while (row.cells.size() > headings_.size() && row.cells.back().empty()) row.cells.pop_back();
    if (row.cells.size() > headings_.size()) {
      throw InputError(
          row.where,
          fmt::format("this row has {} cells under {} headings{}", row.cells.size(),
                      headings_.size(), separator_ == ',' ? "; a decimal comma needs quotes" : ""));
    }
    row.cells.resize(headings_.size());
    rows_.push_back(std::move(row));
  }
}

/// The first number that fits only one decimal mark decides. Numbers that disagree fail later.
void Sheet::find_mark() {
  for (const Row& row : rows_) {
    for (const std::string& cell : row.cells) {
      const bool by_point = read_with(DecimalMark::point, cell).has_value();
      if (by_point == read_with(DecimalMark::comma, cell).has_value()) continue;
      mark_ = by_point ? DecimalMark::point : DecimalMark::comma;
      return;
    }
  }
}

bool Sheet::is_numeric(std::size_t column) const {
  return std::ranges::any_of(rows_, [&](const Row& row) {
    return read_with(DecimalMark::point, row.cells[column]) ||
           read_with(DecimalMark::comma, row.cells[column]);
  });
}

std::optional<double> Sheet::number(const Row& row, std::size_t column) const {
  const std::string& text = row.cells[column];
  if (is_gap(text)) return std::nullopt;
  const auto by_point = read_with(DecimalMark::point, text);
  const auto by_comma = read_with(DecimalMark::comma, text);
  const auto fail = [&](std::string_view why) {
    return InputError(row.where,
                      fmt::format("{} \"{}\" {}", headings_[column], printable(text), why));
  };
  if (!by_point && !by_comma) throw fail("is not a number, unlike other cells of its column");
  if (mark_) {
    if (const auto value = mark_ == DecimalMark::point ? by_point : by_comma) return value;
    throw fail(
        fmt::format("does not go with the decimal {} of the other numbers", kDecimalMarks[*mark_]));
  }
  // Spreadsheets split by semicolons where the comma is decimal, and by commas where it is not.
  if (by_point == by_comma || (separator_ == ',' && !contains(text, ','))) return by_point;
  if (separator_ == ';' && !contains(text, '.')) return by_comma;
  throw fail("is ambiguous; pass --decimal point or --decimal comma");
}

}  // namespace ibccsweep
