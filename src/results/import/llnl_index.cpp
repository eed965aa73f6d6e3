#include "results/import/llnl_index.hpp"

#include <set>

#include "support/pattern.hpp"

namespace ibccsweep {
namespace {

Value table_value(std::string_view text, TableSet& tables,
                  std::map<std::string, std::string>& names) {
  const auto [known, is_new] = names.try_emplace(std::string(text));
  if (is_new) {
    const CongestionTable table =
        text == "(null)" ? CongestionTable() : CongestionTable::parse(text);
    known->second = preset_name(table).value_or(fmt::format("table{}", tables.size() + 1));
    tables.emplace(known->second, table);
  }
  return Value::word(known->second);
}

void number_points(std::vector<LlnlIndex::Entry>& entries) {
  static const Pattern numbered(R"((\d{1,9})\D*$)");
  std::set<std::uint64_t> numbers;
  for (LlnlIndex::Entry& entry : entries) {
    const std::string name = file_key(entry.file);
    if (const auto found = numbered.search(name)) {
      numbers.insert(entry.point = to_unsigned(found->at(1)).value_or(0));
    }
  }
  if (numbers.size() == entries.size()) return;
  for (std::uint64_t place = 0; LlnlIndex::Entry & entry : entries) entry.point = place++;
}

void check_entries(const std::vector<LlnlIndex::Entry>& entries) {
  std::set<std::string> names;
  for (const auto& entry : entries) {
    for (const auto& [name, value] : entry.parameters) names.insert(name);
  }
  std::set<std::string> files;
  for (const auto& [file, point, parameters, where] : entries) {
    if (parameters.empty()) {
      throw InputError(
          where,
          "no cc_ lines follow this line; give the index that LLNL's script or `generate` wrote");
    }
    for (const std::string& name : names) {
      if (!parameters.contains(name)) {
        throw InputError(
            where,
            fmt::format("this entry lacks {}, which others have; is the file cut off?", name));
      }
    }
    if (!files.insert(file_key(file)).second) {
      throw InputError(where, "this file is listed twice in the index; remove one of its entries");
    }
  }
}

}  // namespace

LlnlIndex::LlnlIndex(const Source& source) {
  std::map<std::string, std::string> table_names;
  for (int number = 0; const std::string_view whole : source->lines()) {
    const Location where{source, ++number};
    const std::string_view line = trim(whole);
    if (line.empty() || line.starts_with('#')) continue;
    const std::string key = lower(words(line).front());
    const auto ref = key.starts_with("cc_") ? find_parameter(key) : std::nullopt;
    if (!ref) {
      entries.push_back({.file = std::string(line), .where = where});
      continue;
    }
    located(where, [&] {
      if (entries.empty()) throw InputError("the name of a config must come before its settings");
      const std::string_view text = trim(line.substr(key.size()));
      const bool is_table = ref->parameter->kind == Parameter::Kind::table;
      const Value value =
          is_table ? table_value(text, tables, table_names) : ref->parameter->parse(text);
      if (!entries.back().parameters.emplace(ref->name(), value).second) {
        throw InputError("{} is set twice for {}", key, printable(entries.back().file));
      }
    });
  }
  if (entries.empty()) throw InputError(Location{source}, "the index lists no config");
  check_entries(entries);
  number_points(entries);
}

std::string file_key(std::string_view name) {
  name = trim(name);
  return lower(name.substr(name.find_last_of("/\\") + 1));
}

}  // namespace ibccsweep
