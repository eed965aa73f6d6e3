#include "traffic/verbs/verbs_transport.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "support/number.hpp"

namespace ibccsweep {
namespace {

constexpr std::size_t kPage = 4096;

unsigned depth_of(const FlowShape& shape) { return shape.depth.value_or(kDefaultDepth); }

/// Small messages share a completion, or polling for them would set the rate.
unsigned batch_size(const FlowShape& shape) {
  constexpr std::uint64_t kBytesPerCompletion = 65536;
  const std::uint64_t most = std::clamp(depth_of(shape) / 4, 1U, 32U);
  return static_cast<unsigned>(
      std::clamp<std::uint64_t>(kBytesPerCompletion / shape.message_bytes, 1, most));
}

std::uint64_t address_of(std::span<std::byte> bytes) {
  return reinterpret_cast<std::uintptr_t>(bytes.data());  // NOLINT(*-reinterpret-cast): verbs' way
}

}  // namespace

VerbsTransport::VerbsTransport(RdmaPort port)
    : port_(std::move(port)), domain_(ibv_alloc_pd(port_.context.get())) {
  if (!domain_) throw_errno("cannot allocate a protection domain on " + port_.device);
}

Strings VerbsTransport::open(std::vector<FlowEnd> ends) {
  ends_ = std::move(ends);
  unsigned entries = 1;
  for (const FlowEnd& end : ends_) {
    if (end.sends) entries += 1 + (end.shape.queue_pairs * depth_of(end.shape));
  }
  completions_.reset(
      ibv_create_cq(port_.context.get(), static_cast<int>(entries), nullptr, nullptr, 0));
  if (!completions_) {
    throw Error("cannot create a completion queue of {} entries: {}; lower `depth` or `qps`",
                grouped(entries), errno_text(errno));
  }

  Strings lines;
  for (std::size_t index = 0; index < ends_.size(); ++index) {
    const FlowShape& shape = ends_[index].shape;
    const Buffer& buffer = buffers_.emplace_back(make_buffer(ends_[index]));
    std::string& line = lines.emplace_back(fmt::format(
        "{} {} {} {} {} {}", port_.attributes.lid, port_.gid.global.subnet_prefix,
        port_.gid.global.interface_id, static_cast<unsigned>(port_.attributes.active_mtu),
        address_of(buffer.message), buffer.region->rkey));
    const unsigned bulk = shape.has_bulk() ? shape.queue_pairs : 0;
    for (unsigned lane = 0; lane < bulk + (shape.has_probe() ? 1 : 0); ++lane) {
      add_lane(index, lane == bulk);
      line += fmt::format(" {}", lanes_.back().pair.number());
    }
  }
  return lines;
}

VerbsTransport::Buffer VerbsTransport::make_buffer(const FlowEnd& end) {
  const std::size_t message = end.shape.has_bulk() ? end.shape.message_bytes : 0;
  const std::size_t probe = end.shape.has_probe() ? kProbeBytes : 0;
  const std::size_t size = (message + probe + kPage - 1) / kPage * kPage;
  Buffer buffer;
  buffer.memory.reset(static_cast<std::byte*>(std::aligned_alloc(kPage, size)));
  if (!buffer.memory) throw Error("cannot allocate {} bytes for a message", grouped(size));
  const std::span bytes(buffer.memory.get(), size);
  std::ranges::fill(bytes, std::byte{0});
  buffer.message = bytes.first(message);
  buffer.probe = bytes.subspan(message, probe);
  if (end.sends) {
    end.fill(buffer.message);
    end.fill(buffer.probe);
  }

  // Without relaxed ordering, some PCIe roots hold an adapter well below its link's rate.
  const unsigned access = IBV_ACCESS_RELAXED_ORDERING |
                          (end.sends ? 0 : IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE);
  buffer.region.reset(ibv_reg_mr(domain_.get(), bytes.data(), size, access));
  if (!buffer.region) {
    throw Error("cannot register {} bytes for RDMA: {}; raise `ulimit -l`, or lower `size`",
                grouped(size), errno_text(errno));
  }
  return buffer;
}

void VerbsTransport::add_lane(std::size_t end, bool is_probe) {
  const FlowShape& shape = ends_[end].shape;
  const bool bulk = ends_[end].sends && !is_probe;
  const unsigned depth = bulk ? depth_of(shape) : 1;
  const unsigned batch = bulk ? batch_size(shape) : 1;
  lanes_.push_back({.pair = QueuePair(port_, domain_.get(), completions_.get(), depth,
                                      ends_[end].partition_index),
                    .end = end,
                    .is_probe = is_probe,
                    .batches = depth / batch,
                    .batch = std::vector<ibv_send_wr>(batch)});
}

void VerbsTransport::connect(const Strings& peers) {
  auto lane = lanes_.begin();
  for (std::size_t index = 0; index < ends_.size(); ++index) {
    const auto fields = words(peers.at(index));
    std::size_t taken = 0;
    const auto next = [&] { return to_unsigned(fields.at(taken++)).value_or(0); };
    PortAddress remote{.lid = static_cast<std::uint16_t>(next())};
    remote.gid.global = {next(), next()};
    remote.mtu = static_cast<ibv_mtu>(next());
    const std::uint64_t address = next();
    const auto key = static_cast<std::uint32_t>(next());
    for (; lane != lanes_.end() && lane->end == index; ++lane) {
      lane->pair.connect(port_, remote, static_cast<std::uint32_t>(next()),
                         ends_[index].shape.service_level);
      aim(*lane, address, key);
    }
  }
}

void VerbsTransport::aim(Lane& lane, std::uint64_t address, std::uint32_t key) {
  const Buffer& buffer = buffers_[lane.end];
  const auto bytes = lane.is_probe ? buffer.probe : buffer.message;
  lane.source = {address_of(bytes), static_cast<std::uint32_t>(bytes.size()), buffer.region->lkey};
  for (std::size_t i = 0; i < lane.batch.size(); ++i) {
    const bool last = i + 1 == lane.batch.size();
    ibv_send_wr& write = lane.batch[i];
    write.wr_id = &lane - lanes_.data();
    write.next = last ? nullptr : &lane.batch[i + 1];
    write.sg_list = &lane.source;
    write.num_sge = 1;
    write.opcode = IBV_WR_RDMA_WRITE;
    write.send_flags = last ? IBV_SEND_SIGNALED : 0;
    write.wr.rdma = {address + (lane.is_probe ? buffer.message.size() : 0), key};
  }
}

void VerbsTransport::run(Window& window) {
  unsigned deepest = 0;
  for (Lane& lane : lanes_) {
    if (!ends_[lane.end].sends) continue;
    ++unsettled_;
    deepest = std::max(deepest, lane.batches);
    if (lane.is_probe) resting_probes_.push_back(&lane);
  }
  if (unsettled_ == 0) return;
  // The first writes are posted in rounds, so that all flows start at once however many there are.
  for (unsigned round = 0; round < deepest; ++round) {
    for (Lane& lane : lanes_) {
      if (ends_[lane.end].sends && !lane.is_probe && round < lane.batches) {
        lane.pair.post(lane.batch.front());
      }
    }
  }

  // After the window, each lane waits for one completed write, so that its data can be checked. The
  // other writes are dropped with their queue pairs, as harsh throttling would make them slow.
  std::array<ibv_wc, 16> completions{};
  unsigned idle = 0;
  for (bool open = true; open || unsettled_ > 0;) {
    const int count = ibv_poll_cq(completions_.get(), completions.size(), completions.data());
    if (count < 0) throw Error("cannot poll the completion queue of {}", port_.device);
    if (count == 0 && ++idle % 64 != 0) continue;  // the clock costs more than a poll
    open = window.tick();
    for (const ibv_wc& done : std::span(completions).first(count)) complete(done, window, open);
    if (!resting_probes_.empty()) send_due_probes(window.now(), open);
  }
  resting_probes_.clear();
  std::erase_if(lanes_, [&](const Lane& lane) { return ends_[lane.end].sends; });
}

void VerbsTransport::complete(const ibv_wc& completion, Window& window, bool open) {
  Lane& lane = lanes_[completion.wr_id];
  if (completion.status != IBV_WC_SUCCESS) {
    throw Error("{}: an RDMA write failed: {}", ends_[lane.end].label,
                ibv_wc_status_str(completion.status));
  }
  if (lane.is_probe) {
    window.probe(lane.end, lane.sent);
    if (open) return resting_probes_.push_back(&lane);
  } else if (open) {
    lane.pair.post(lane.batch.front());
    window.count(lane.end, lane.batch.size() * lane.source.length);
  }
  if (!std::exchange(lane.settled, true)) --unsettled_;
}

void VerbsTransport::send_due_probes(Clock::time_point now, bool open) {
  std::erase_if(resting_probes_, [&](Lane* lane) {
    if (open && now < lane->sent + kProbeGap) return false;
    lane->sent = Clock::now();
    lane->pair.post(lane->batch.front());
    return true;
  });
}

void VerbsTransport::close() {
  lanes_.clear();
  for (std::size_t index = 0; index < ends_.size(); ++index) {
    ends_[index].verify(buffers_[index].message);
    ends_[index].verify(buffers_[index].probe);
  }
  completions_.reset();
  buffers_.clear();
}

}  // namespace ibccsweep
