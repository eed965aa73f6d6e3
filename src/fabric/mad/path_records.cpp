#include "fabric/mad/path_records.hpp"

#include <infiniband/mad.h>

#include "support/error.hpp"

namespace ibccsweep {
namespace {

// Offsets in an administration MAD that holds a PathRecord.
constexpr std::size_t kComponentMask = 48;
constexpr std::size_t kDestinationLid = 96;
constexpr std::size_t kSourceLid = 98;
constexpr std::size_t kServiceLevel = 109;  // the low four bits

}  // namespace

Request path_query(Lid master, Lid from, Lid to) {
  constexpr unsigned kByBothLids = 0x30;
  Request request{master, Mad::request(Method::get, attribute::kPathRecord)};
  request.mad.put(kComponentMask, 8, kByBothLids);
  request.mad.put(kDestinationLid, 2, raw(to));
  request.mad.put(kSourceLid, 2, raw(from));
  return request;
}

Lid lid_of_master(const MadPort& port) {
  const Reply reply = port.ask(
      port.get(DirectedPath(), port.local().guid, attribute::kPortInfo, port.local().number));
  if (!reply.ok()) throw Error("{} does not say where its subnet manager is", port.local().name());
  return static_cast<Lid>(reply.mad.field(IB_PORT_SMLID_F));
}

std::vector<std::optional<unsigned>> path_service_levels(
    const MadPort& port, Lid master, std::span<const std::pair<Lid, Lid>> pairs) {
  std::vector<Request> requests;
  for (const auto& [from, to] : pairs) requests.push_back(path_query(master, from, to));
  std::vector<std::optional<unsigned>> levels;
  for (const Reply& reply : port.exchange(requests, {.milliseconds = 2000})) {
    levels.push_back(reply.ok() ? std::optional(reply.mad.get(kServiceLevel, 1) & 0xfU)
                                : std::nullopt);
  }
  return levels;
}

}  // namespace ibccsweep
