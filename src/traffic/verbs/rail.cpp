#include "traffic/verbs/rail.hpp"

#include <algorithm>
#include <cerrno>

#include "support/number.hpp"

namespace ibccsweep {

Rail::Rail(RdmaPort port) : port_(std::move(port)), domain_(ibv_alloc_pd(port_.context.get())) {
  if (!domain_) throw_errno("cannot allocate a protection domain on " + port_.device);
}

void Rail::renew_completions(unsigned entries) {
  completions_.reset();
  completions_.reset(
      ibv_create_cq(port_.context.get(), static_cast<int>(entries), nullptr, nullptr, 0));
  if (!completions_) {
    throw Error("cannot create a completion queue of {} entries: {}; lower `depth` or `qps`",
                grouped(entries), errno_text(errno));
  }
}

RegisteredMemory Rail::allocate(std::size_t size, bool is_target) const {
  constexpr std::size_t kPage = 4096;
  const std::size_t whole_pages = (size + kPage - 1) / kPage * kPage;
  RegisteredMemory buffer;
  buffer.memory.reset(static_cast<std::byte*>(std::aligned_alloc(kPage, whole_pages)));
  if (!buffer.memory) throw Error("cannot allocate {} bytes for a message", grouped(whole_pages));
  buffer.bytes = std::span(buffer.memory.get(), size);
  std::ranges::fill(buffer.bytes, std::byte{0});

  // Without relaxed ordering, some PCIe roots hold an adapter well below its link's rate.
  const unsigned access = IBV_ACCESS_RELAXED_ORDERING |
                          (is_target ? IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE : 0);
  buffer.region.reset(ibv_reg_mr(domain_.get(), buffer.bytes.data(), size, access));
  if (!buffer.region) {
    throw Error("cannot register {} bytes for RDMA: {}; raise `ulimit -l`, or lower `size`",
                grouped(whole_pages), errno_text(errno));
  }
  return buffer;
}

}  // namespace ibccsweep
