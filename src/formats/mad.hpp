#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "topology/topology.hpp"

namespace ibccsweep {

enum class MadClass : std::uint8_t {
  subnet_by_lid = 0x01,
  administration = 0x03,
  performance = 0x04,
  congestion = 0x21,
  subnet_by_path = 0x81,
};

enum class Method : std::uint8_t { get = 0x01, set = 0x02, trap = 0x05, response = 0x81 };

/// An attribute's number has a meaning only within its class.
struct Attribute {
  MadClass mad_class;
  std::uint16_t id;

  bool operator==(const Attribute&) const = default;
};

namespace attribute {
inline constexpr Attribute kNodeDescription{MadClass::subnet_by_lid, 0x10};
inline constexpr Attribute kNodeInfo{MadClass::subnet_by_lid, 0x11};
inline constexpr Attribute kPortInfo{MadClass::subnet_by_lid, 0x15};
inline constexpr Attribute kLaneOfLevel{MadClass::subnet_by_lid, 0x17};
inline constexpr Attribute kLaneArbitration{MadClass::subnet_by_lid, 0x18};
inline constexpr Attribute kForwardingTable{MadClass::subnet_by_lid, 0x19};
inline constexpr Attribute kSmInfo{MadClass::subnet_by_lid, 0x20};
inline constexpr Attribute kAdministrationInfo{MadClass::administration, 0x01};
inline constexpr Attribute kPathRecord{MadClass::administration, 0x35};
inline constexpr Attribute kPerformanceInfo{MadClass::performance, 0x01};
inline constexpr Attribute kPortCounters{MadClass::performance, 0x12};
inline constexpr Attribute kPortCountersExtended{MadClass::performance, 0x1d};
inline constexpr Attribute kCongestionClassInfo{MadClass::congestion, 0x01};
inline constexpr Attribute kCongestionInfo{MadClass::congestion, 0x11};
inline constexpr Attribute kCongestionKeyInfo{MadClass::congestion, 0x12};
inline constexpr Attribute kCongestionLog{MadClass::congestion, 0x13};
inline constexpr Attribute kSwitchSetting{MadClass::congestion, 0x14};
inline constexpr Attribute kSwitchPortSetting{MadClass::congestion, 0x15};
inline constexpr Attribute kAdapterSetting{MadClass::congestion, 0x16};
inline constexpr Attribute kTable{MadClass::congestion, 0x17};
inline constexpr Attribute kTimestamp{MadClass::congestion, 0x18};
}  // namespace attribute

/// The ports to leave by, hop after hop, from our own. It needs no LIDs and no routes.
using DirectedPath = std::vector<std::uint8_t>;

/// The part of a MAD that follows its header.
using AttributeData = std::array<std::uint8_t, 192>;

/// A management datagram, as it is on the wire.
struct Mad {
  static constexpr std::size_t kSize = 256;
  static constexpr std::size_t kLogData = 32;
  static constexpr std::size_t kData = 64;
  static constexpr std::size_t kFirstHop = 129;
  // Statuses. The first two are bits, and the others are values of the three bits above them.
  static constexpr unsigned kBusy = 0x01;
  static constexpr unsigned kRedirect = 0x02;
  static constexpr unsigned kUnsupported = 0x0c;
  static constexpr unsigned kInvalidValue = 0x1c;

  std::array<std::uint8_t, kSize> bytes{};

  /// `key` is the M_Key or CC_Key, whichever the class takes.
  static Mad request(Method method, Attribute attribute, unsigned modifier = 0,
                     std::uint64_t key = 0);
  /// A MAD with no header, in order to decode `data`.
  static Mad holding(const AttributeData& data);

  /// The first `size` bytes of its data, and then zeros.
  [[nodiscard]] AttributeData data(std::size_t size = sizeof(AttributeData)) const;
  void set_data(const AttributeData& data);

  /// Turns a request of the subnet class into one that follows `path`.
  void direct(const DirectedPath& path);
  /// The path of a directed MAD.
  [[nodiscard]] std::span<const std::uint8_t> path() const {
    return std::span(bytes).subspan(kFirstHop, bytes[7]);
  }

  /// A big-endian field of `width` bytes.
  template <typename Number = unsigned>
  [[nodiscard]] Number get(std::size_t offset, std::size_t width) const {
    Number value = 0;
    for (const std::uint8_t byte : std::span(bytes).subspan(offset, width)) {
      value = value << 8 | byte;
    }
    return value;
  }
  void put(std::size_t offset, std::size_t width, std::uint64_t value);

  /// A field of the attribute's data, by its name in libibmad's MAD_FIELDS.
  [[nodiscard]] unsigned field(int name) const;
  [[nodiscard]] std::uint64_t wide_field(int name) const;

  [[nodiscard]] MadClass mad_class() const { return MadClass{bytes[1]}; }
  [[nodiscard]] bool is_subnet_class() const;
  [[nodiscard]] Method method() const { return Method{bytes[3]}; }
  /// Without the direction bit of a directed MAD.
  [[nodiscard]] unsigned status() const { return get(4, 2) & 0x7fff; }
  /// The low half of the transaction id; the kernel and ibsim overwrite the high half.
  [[nodiscard]] std::uint32_t transaction() const { return get(12, 4); }
  void set_transaction(std::uint32_t id) { put(12, 4, id); }
  [[nodiscard]] Attribute attribute() const {
    return {mad_class(), static_cast<std::uint16_t>(get(16, 2))};
  }
  [[nodiscard]] unsigned modifier() const { return get(20, 4); }
  [[nodiscard]] std::uint64_t key() const { return get<std::uint64_t>(24, 8); }
  void set_key(std::uint64_t key) { put(24, 8, key); }

  /// The same header as an answer with `status`, and no data yet.
  [[nodiscard]] Mad response(unsigned status = 0) const;
};

/// `status 0x1c (invalid value)`
std::string describe_status(unsigned status);

/// The queue pair of an agent that is not at its usual place.
struct Redirection {
  std::uint32_t queue_pair = 0;
  std::uint32_t queue_key = 0;
  unsigned service_level = 0;
};

struct Request {
  Lid lid{};
  Mad mad;
  Redirection redirection;  ///< all zero for the usual place
  Guid addressee{};         ///< the port whose key it carries
};

struct Reply {
  bool answered = false;
  Mad mad;

  bool redirected = false;  ///< the device has sent the request on to another address

  [[nodiscard]] bool ok() const { return answered && mad.status() == 0; }
  [[nodiscard]] bool is_busy() const { return answered && (mad.status() & Mad::kBusy) != 0; }
  /// Whether the device has said no, so that asking again will not help.
  [[nodiscard]] bool is_refusal() const { return answered && !ok() && !is_busy(); }
};

}  // namespace ibccsweep
