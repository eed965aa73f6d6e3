#include "traffic/verbs/verbs_transport.hpp"

#include "support/number.hpp"
#include "traffic/verbs/lane_driver.hpp"
#include "workload/flows/limits.hpp"

namespace ibccsweep {
namespace {

/// Small messages share a completion, or polling for them would set the rate.
unsigned batch_size(const FlowShape& shape) {
  constexpr std::uint64_t kBytesPerCompletion = 65536;
  const std::uint64_t most = std::clamp(send_depth(shape) / 4, 1U, 32U);
  return static_cast<unsigned>(
      std::clamp<std::uint64_t>(kBytesPerCompletion / shape.message_bytes, 1, most));
}

std::uint64_t address_of(std::span<std::byte> bytes) {
  return reinterpret_cast<std::uintptr_t>(bytes.data());  // NOLINT(*-reinterpret-cast): verbs' way
}

Lane::Role bulk_role(const FlowEnd& end) {
  if (end.place) return Lane::Role::collective;
  if (!end.sends) return Lane::Role::target;
  return end.shape.pause ? Lane::Role::burst : Lane::Role::stream;
}

/// The bytes in one write of the end's bulk.
std::size_t write_bytes(const FlowEnd& end) {
  if (!end.place) return end.shape.has_bulk() ? end.shape.message_bytes : 0;
  return std::max<std::size_t>(
      end.place->round.message_bytes(end.shape.message_bytes) / end.lanes(), 1);
}

/// The most completions that the end's lanes on one rail can have waiting.
unsigned most_completions(const FlowEnd& end) {
  if (end.place) return 1 + (end.shape.queue_pairs * (1 + receive_depth(end.place->round)));
  return end.sends ? 1 + (end.shape.queue_pairs * send_depth(end.shape)) : 0;
}

/// Makes the lane's batch write to `address` at the peer. The receiving end of a collective has
/// nothing to write, and sends an empty message instead.
void aim(Lane& lane, std::size_t id, bool sends, std::uint64_t address, std::uint32_t key) {
  const ibv_wr_opcode write =
      lane.role == Lane::Role::collective ? IBV_WR_RDMA_WRITE_WITH_IMM : IBV_WR_RDMA_WRITE;
  for (std::size_t i = 0; i < lane.batch.size(); ++i) {
    const bool last = i + 1 == lane.batch.size();
    ibv_send_wr& request = lane.batch[i];
    request.wr_id = id;
    request.next = last ? nullptr : &lane.batch[i + 1];
    request.sg_list = &lane.source;
    request.num_sge = sends ? 1 : 0;
    request.opcode = sends ? write : IBV_WR_SEND;
    request.send_flags = last ? IBV_SEND_SIGNALED : 0;
    request.wr.rdma = {address, key};
  }
}

}  // namespace

VerbsTransport::VerbsTransport(std::vector<RdmaPort> ports) {
  for (RdmaPort& port : ports) rails_.emplace_back(std::move(port));
}

std::string VerbsTransport::describe() const {
  Strings ports;
  for (const Rail& rail : rails_) ports.push_back(rail.port().text());
  return join(ports, "; ");
}

std::vector<PartitionTable> VerbsTransport::partitions() const {
  std::vector<PartitionTable> tables;
  for (const Rail& rail : rails_) tables.push_back(rail.port().partitions);
  return tables;
}

std::string VerbsTransport::report_fields(const FlowEnd& end) const {
  return end.shape.rails > 1 ? fmt::format(" rails={}", end.rails) : "";
}

Strings VerbsTransport::open(std::vector<FlowEnd> ends) {
  ends_ = std::move(ends);
  for (unsigned rail = 0; rail < rails_.size(); ++rail) {
    unsigned entries = 1;
    for (const FlowEnd& end : ends_) entries += rail < end.rails ? most_completions(end) : 0;
    rails_[rail].renew_completions(entries);
  }
  Strings lines;
  for (std::size_t index = 0; index < ends_.size(); ++index) {
    Strings links;
    for (unsigned rail = 0; rail < ends_[index].rails; ++rail) {
      links.push_back(add_link(index, rail));
    }
    lines.push_back(join(links, ","));
  }
  return lines;
}

std::string VerbsTransport::add_link(std::size_t index, unsigned rail) {
  const FlowEnd& end = ends_[index];
  // Each queue pair of a collective has its own part of the message. Others all send the whole.
  const std::size_t write = write_bytes(end);
  const std::size_t stride = end.place ? write : 0;
  const std::size_t message = write + (stride * (end.shape.queue_pairs - 1));
  const std::size_t probe = end.shape.has_probe() && rail == 0 ? kProbeBytes : 0;
  Link& link =
      links_.emplace_back(Link{index, rail, rails_[rail].allocate(message + probe, !end.sends)});
  link.message = link.memory.bytes.first(message);
  link.probe = link.memory.bytes.last(probe);
  if (end.sends) {
    end.fill(link.message);
    end.fill(link.probe);
  }

  link.first_lane = lanes_.size();
  for (unsigned pair = 0; end.shape.has_bulk() && pair < end.shape.queue_pairs; ++pair) {
    add_lane(link, bulk_role(end), link.message.subspan(pair * stride, write));
  }
  if (probe > 0) add_lane(link, end.sends ? Lane::Role::probe : Lane::Role::target, link.probe);
  link.lanes = lanes_.size() - link.first_lane;

  const RdmaPort& port = rails_[rail].port();
  std::string line =
      fmt::format("{} {} {} {} {} {}", port.attributes.lid, port.gid.global.subnet_prefix,
                  port.gid.global.interface_id, static_cast<unsigned>(port.attributes.active_mtu),
                  address_of(link.memory.bytes), link.memory.region->rkey);
  for (const Lane& lane : std::span(lanes_).last(link.lanes)) {
    line += fmt::format(" {}", lane.pair.number());
  }
  return line;
}

void VerbsTransport::add_lane(const Link& link, Lane::Role role, std::span<std::byte> bytes) {
  const FlowEnd& end = ends_[link.end];
  const Rail& rail = rails_[link.rail];
  const unsigned depth = role == Lane::Role::stream ? send_depth(end.shape) : 1;
  const unsigned batch = role == Lane::Role::stream ? batch_size(end.shape) : 1;
  const unsigned receives =
      role == Lane::Role::collective && end.place ? receive_depth(end.place->round) : 0;
  QueuePair pair(rail.port(), rail.domain(), rail.completions(), depth, receives,
                 end.partition_indices.at(link.rail));
  for (unsigned i = 0; i < receives; ++i) pair.post_receive(lanes_.size());
  lanes_.push_back({.pair = std::move(pair),
                    .end = link.end,
                    .role = role,
                    .batches = depth / batch,
                    .source = {address_of(bytes), static_cast<std::uint32_t>(bytes.size()),
                               link.memory.region->lkey},
                    .batch = std::vector<ibv_send_wr>(batch)});
}

void VerbsTransport::connect(const Strings& peers) {
  for (const Link& link : links_) connect_link(link, words(peers.at(link.end), ",").at(link.rail));
}

void VerbsTransport::connect_link(const Link& link, std::string_view peer) {
  const FlowEnd& end = ends_[link.end];
  const auto fields = words(peer);
  std::size_t taken = 0;
  const auto next = [&] { return to_unsigned(fields.at(taken++)).value_or(0); };
  PortAddress remote{.lid = static_cast<std::uint16_t>(next())};
  remote.gid.global = {next(), next()};
  remote.mtu = static_cast<ibv_mtu>(next());
  const std::uint64_t address = next();
  const auto key = static_cast<std::uint32_t>(next());
  for (std::size_t index = link.first_lane; index < link.first_lane + link.lanes; ++index) {
    Lane& lane = lanes_[index];
    lane.pair.connect(rails_[link.rail].port(), remote, static_cast<std::uint32_t>(next()),
                      end.shape.service_level);
    const std::uint64_t offset = lane.source.addr - address_of(link.memory.bytes);
    aim(lane, index, end.sends, address + offset, key);
  }
}

void VerbsTransport::run(Window& window) {
  drive_lanes(lanes_, ends_, rails_, window);
  // Writes that are under way end with their queue pairs. Peers may still send to the other lanes.
  std::erase_if(lanes_, [](const Lane& lane) {
    return lane.role != Lane::Role::target && lane.role != Lane::Role::collective;
  });
}

void VerbsTransport::close() {
  lanes_.clear();
  for (const Link& link : links_) {
    ends_[link.end].verify(link.message);
    ends_[link.end].verify(link.probe);
  }
  links_.clear();
}

}  // namespace ibccsweep
