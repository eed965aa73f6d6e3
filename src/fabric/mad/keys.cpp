#include "fabric/mad/keys.hpp"

#include "support/error.hpp"
#include "support/number.hpp"
#include "support/text.hpp"
#include "support/value.hpp"

namespace ibccsweep {
namespace {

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
      if (const auto value = to_unsigned(fields[i], bases[i])) row.push_back(*value);
    }
    if (row.size() != bases.size()) {
      throw InputError(Location{source, number}.prefix(fmt::format("expected {}", expected)));
    }
  }
  return rows;
}

}  // namespace

std::uint64_t ManagementKeys::key_for(MadClass kind, Guid port) const {
  if (kind == MadClass::congestion) return find_in(port_cc_keys, port).value_or(cc_key);
  return kind == MadClass::subnet_by_lid ? find_in(port_m_keys, port).value_or(m_key) : 0;
}

std::map<Guid, std::uint64_t> read_key_file(const Source& source) {
  std::map<Guid, std::uint64_t> keys;
  for (const auto& row :
       read_number_lines(source, {16, 16}, "a port GUID and a key, both in hexadecimal")) {
    keys[Guid{row[0]}] = row[1];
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
