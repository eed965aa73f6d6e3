#include "formats/mad.hpp"

#include <fmt/core.h>
#include <infiniband/mad.h>

#include <algorithm>

namespace ibccsweep {

Mad Mad::request(Method method, Attribute attribute, unsigned modifier, std::uint64_t key) {
  const bool second_version = attribute.mad_class == MadClass::congestion ||
                              attribute.mad_class == MadClass::administration;
  Mad mad{{1, raw(attribute.mad_class), static_cast<std::uint8_t>(second_version ? 2 : 1),
           raw(method)}};
  mad.put(16, 2, attribute.id);
  mad.put(20, 4, modifier);
  mad.put(24, 8, key);
  return mad;
}

void Mad::direct(const DirectedPath& path) {
  bytes[1] = raw(MadClass::subnet_by_path);
  put(7, 1, path.size());
  put(32, 2, raw(kPermissiveLid));
  put(34, 2, raw(kPermissiveLid));
  std::ranges::copy(path, bytes.begin() + kFirstHop);
}

void Mad::put(std::size_t offset, std::size_t width, std::uint64_t value) {
  for (std::size_t i = width; i-- > 0; value >>= 8) {
    bytes.at(offset + i) = static_cast<std::uint8_t>(value);
  }
}

// NOLINTBEGIN(*-const-cast): libibmad only reads, but does not say so
unsigned Mad::field(int name) const {
  return mad_get_field(const_cast<std::uint8_t*>(bytes.data()), kData,
                       static_cast<MAD_FIELDS>(name));
}

std::uint64_t Mad::wide_field(int name) const {
  return mad_get_field64(const_cast<std::uint8_t*>(bytes.data()), kData,
                         static_cast<MAD_FIELDS>(name));
}
// NOLINTEND(*-const-cast)

bool Mad::is_subnet_class() const {
  return mad_class() == MadClass::subnet_by_lid || mad_class() == MadClass::subnet_by_path;
}

std::string describe_status(unsigned status) {
  constexpr std::array kMeanings{"the class's own code",
                                 "unsupported version",
                                 "unsupported method",
                                 "unsupported",
                                 "reserved",
                                 "reserved",
                                 "reserved",
                                 "invalid value"};
  const char* meaning = kMeanings.at((status >> 2) & 7U);
  if ((status & Mad::kRedirect) != 0) meaning = "redirected to an address that we cannot follow";
  if ((status & Mad::kBusy) != 0) meaning = "busy";
  return fmt::format("status {:#04x} ({})", status, meaning);
}

Mad Mad::response(unsigned status) const {
  constexpr std::size_t kHeader = 24;
  Mad answer;
  std::copy_n(bytes.begin(), kHeader, answer.bytes.begin());
  answer.bytes[3] = raw(Method::response);
  answer.put(4, 2, status);
  return answer;
}

Mad Mad::holding(const AttributeData& data) {
  Mad mad;
  mad.set_data(data);
  return mad;
}

AttributeData Mad::data(std::size_t size) const {
  AttributeData data{};
  std::copy_n(bytes.begin() + kData, size, data.begin());
  return data;
}

void Mad::set_data(const AttributeData& data) { std::ranges::copy(data, bytes.begin() + kData); }

}  // namespace ibccsweep
