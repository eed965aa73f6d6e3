#include "traffic/verbs/rdma_port.hpp"

#include <arpa/inet.h>
#include <endian.h>

#include <cerrno>
#include <functional>
#include <map>
#include <span>

#include "workload/flows/rails.hpp"

namespace ibccsweep {
namespace {

std::optional<ibv_gid> gid_at(const RdmaPort& port, int index) {
  ibv_gid gid{};
  const bool known = ibv_query_gid(port.context.get(), port.number, index, &gid) == 0;
  return known && gid.global.interface_id != 0 ? std::optional(gid) : std::nullopt;
}

/// Chooses the last IPv4 GID, which is RoCE v2 on a device that lists both versions.
std::uint8_t roce_gid_index(const RdmaPort& port) {
  int chosen = 0;
  for (int index = 0; index < std::min(port.attributes.gid_tbl_len, 256); ++index) {
    const auto gid = gid_at(port, index);
    if (gid && gid->global.subnet_prefix == 0 &&
        be64toh(gid->global.interface_id) >> 32 == 0xffff) {
      chosen = index;
    }
  }
  return static_cast<std::uint8_t>(chosen);
}

void choose_address(RdmaPort& port, std::optional<unsigned> gid_index) {
  if (gid_index) {
    port.gid_index = static_cast<std::uint8_t>(*gid_index);
  } else if (port.attributes.link_layer == IBV_LINK_LAYER_ETHERNET) {
    port.gid_index = roce_gid_index(port);
  } else if ((port.attributes.flags & IBV_QPF_GRH_REQUIRED) != 0) {
    port.gid_index = 0;  // a virtual function
  } else {
    return;
  }
  const auto gid = gid_at(port, *port.gid_index);
  if (!gid) {
    throw Error("{} port {} has no GID at index {}", port.device, port.number, *port.gid_index);
  }
  port.gid = *gid;
}

PartitionTable read_partitions(const RdmaPort& port) {
  PartitionTable table;
  for (int index = 0; index < port.attributes.pkey_tbl_len; ++index) {
    __be16 key = 0;
    const bool known = ibv_query_pkey(port.context.get(), port.number, index, &key) == 0;
    table.keys.push_back(known ? be16toh(key) : 0);
  }
  return table;
}

/// Opens the first active port, by the name of its device, that `is_wanted` accepts along with its
/// GUID. The ports that it passes over are described in `seen`.
std::optional<RdmaPort> find_port(const std::function<bool(const RdmaPort&, Guid)>& is_wanted,
                                  Strings& seen) {
  int count = 0;
  const Owned<ibv_device*, ibv_free_device_list> list(ibv_get_device_list(&count));
  if (!list || count == 0) throw Error("there is no RDMA device; is its driver loaded?");
  std::map<std::string, ibv_device*> devices;
  for (ibv_device* device : std::span(list.get(), count)) {
    devices.emplace(ibv_get_device_name(device), device);
  }

  for (const auto& [name, device] : devices) {
    RdmaPort port{.device = name};
    port.context.reset(ibv_open_device(device));
    ibv_device_attr limits{};
    if (!port.context || ibv_query_device(port.context.get(), &limits) != 0) {
      seen.push_back(fmt::format("{} ({})", port.device, errno_text(errno)));
      continue;
    }
    for (port.number = 1; port.number <= limits.phys_port_cnt; ++port.number) {
      if (ibv_query_port(port.context.get(), port.number, &port.attributes) != 0) continue;
      const Guid guid{be64toh(gid_at(port, 0).value_or(ibv_gid{}).global.interface_id)};
      const bool active = port.attributes.state == IBV_PORT_ACTIVE;
      if (active && is_wanted(port, guid)) return port;
      seen.push_back(fmt::format("{} port {} ({:#018x}, {})", port.device, port.number, raw(guid),
                                 active ? "active" : "not active"));
    }
  }
  return std::nullopt;
}

/// Opens the first active port that has the GUID, unless that is 0, and that the options allow.
RdmaPort require_port(const TrafficOptions& options, std::size_t rank, Guid wanted_guid) {
  const PortChoice& wanted = options.port;
  const auto is_wanted = [&](const RdmaPort& port, Guid guid) {
    return (wanted.device.empty() || wanted.device == port.device) &&
           (wanted.port == 0 || wanted.port == port.number) &&
           (wanted_guid == Guid{} || wanted_guid == guid);
  };
  Strings seen;
  if (auto port = find_port(is_wanted, seen)) return std::move(*port);
  throw Error("found no active port{}{}{} for {}; there is {}",
              wanted.port == 0 ? "" : fmt::format(" {}", wanted.port),
              wanted.device.empty() ? "" : " of " + wanted.device,
              wanted_guid == Guid{} ? "" : fmt::format(" with GUID {:#018x}", raw(wanted_guid)),
              options.plan.hosts().at(rank), join_some(seen, 8));
}

/// Opens the first active port after `last` that has the same link layer.
std::optional<RdmaPort> next_port(const RdmaPort& last) {
  const auto follows = [&](const RdmaPort& port, Guid /*guid*/) {
    return std::tie(port.device, port.number) > std::tie(last.device, last.number) &&
           port.attributes.link_layer == last.attributes.link_layer;
  };
  Strings seen;
  return find_port(follows, seen);
}

}  // namespace

std::vector<RdmaPort> RdmaPort::open_rails(const TrafficOptions& options, std::size_t rank) {
  const bool is_named = !options.port.device.empty() || options.port.port != 0;
  const std::size_t wanted = is_named ? 1 : wanted_rails(options.plan).at(rank);
  std::vector<RdmaPort> ports;
  if (options.guids.empty()) {
    ports.push_back(require_port(options, rank, Guid{}));
    while (ports.size() < wanted) {
      auto port = next_port(ports.back());
      if (!port) break;
      ports.push_back(std::move(*port));
    }
  } else {
    for (const Guid guid : options.guids.at(rank)) {
      if (ports.size() < wanted) ports.push_back(require_port(options, rank, guid));
    }
  }
  for (RdmaPort& port : ports) {
    choose_address(port, options.port.gid_index);
    port.partitions = read_partitions(port);
  }
  return ports;
}

std::string RdmaPort::text() const {
  if (!gid_index) return fmt::format("{} port {}, LID {}", device, number, attributes.lid);
  std::array<char, INET6_ADDRSTRLEN> address{};
  ::inet_ntop(AF_INET6, &gid, address.data(), address.size());
  return fmt::format("{} port {}, GID {} ({})", device, number, *gid_index, address.data());
}

}  // namespace ibccsweep
