#include "fabric/mad/keys.hpp"

#include <tuple>

#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/number.hpp"
#include "support/text.hpp"
#include "support/value.hpp"

namespace ibccsweep {
namespace {

/// Hexadecimal needs its `0x`: without it, the digits could be meant as decimal.
std::optional<std::uint64_t> written_number(std::string_view text, int base) {
  const std::string digits = lower(text);
  if (base == 16 && digits != "0" && !digits.starts_with("0x")) return std::nullopt;
  return to_unsigned(digits, base);
}

/// Each line that is neither blank nor a comment, as one number for each of `bases`.
std::vector<std::vector<std::uint64_t>> read_number_lines(const Source& source,
                                                          const std::vector<int>& bases,
                                                          std::string_view expected) {
  std::vector<std::vector<std::uint64_t>> rows;
  for (int number = 0; const std::string_view line : source->lines()) {
    ++number;
    const auto fields = words(split(line, '#').front(), " \t:");
    if (fields.empty()) continue;
    auto& row = rows.emplace_back();
    for (std::size_t i = 0; i < bases.size() && fields.size() == bases.size(); ++i) {
      if (const auto value = written_number(fields[i], bases[i])) row.push_back(*value);
    }
    if (row.size() != bases.size()) {
      throw InputError(Location{source, number}.prefix(fmt::format("expected {}", expected)));
    }
  }
  return rows;
}

}  // namespace

bool ManagementKeys::read_files() {
  const auto load = [&](bool is_needed, const char* name) {
    return is_needed ? load_source(files.directory / name) : make_source(name, "");
  };
  const Source m_keys = load(files.has_m_keys, "guid2mkey");
  const Source cables = load(files.has_m_keys, "neighbors");
  const Source cc_keys = load(files.has_cc_keys, "guid2cckey");
  const std::string contents =
      digest(m_keys->text()) + digest(cables->text()) + digest(cc_keys->text());
  if (contents == files.digest) return false;
  std::tie(port_m_keys, neighbors, port_cc_keys) =
      std::tuple(read_key_file(m_keys), read_neighbor_file(cables), read_key_file(cc_keys));
  files.digest = contents;
  return true;
}

std::uint64_t ManagementKeys::key_for(MadClass kind, Guid port) const {
  if (kind == MadClass::congestion) return find_in(port_cc_keys, port).value_or(cc_key);
  const bool is_subnet_mad = kind == MadClass::subnet_by_lid || kind == MadClass::subnet_by_path;
  return is_subnet_mad ? find_in(port_m_keys, port).value_or(m_key) : 0;
}

std::map<Guid, std::uint64_t> read_key_file(const Source& source) {
  std::map<Guid, std::uint64_t> keys;
  for (const auto& row :
       read_number_lines(source, {16, 16}, "a port GUID and a key, both in hexadecimal with 0x")) {
    if (keys.emplace(Guid{row[0]}, row[1]).first->second != row[1]) {
      throw InputError(Location{source}.prefix(fmt::format(
          "port {} has two different keys; remove the older line", format_guid(Guid{row[0]}))));
    }
  }
  return keys;
}

std::map<CableEnd, Guid> read_neighbor_file(const Source& source) {
  std::map<CableEnd, Guid> neighbors;
  for (const auto& row :
       read_number_lines(source, {16, 10, 16, 10}, "two ports, each as GUID:number")) {
    neighbors[{Guid{row[0]}, static_cast<unsigned>(row[1])}] = Guid{row[2]};
  }
  return neighbors;
}

}  // namespace ibccsweep
