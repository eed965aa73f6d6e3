#pragma once

#include <string>

#include "traffic/verbs/rdma_port.hpp"

namespace ibccsweep {

/// What a peer must know of a port in order to reach it.
struct PortAddress {
  std::uint16_t lid = 0;
  ibv_gid gid{};
  ibv_mtu mtu = IBV_MTU_256;
};

/// The path from `local` to `remote`: by LID, and with a global route header if `local` has a GID.
ibv_ah_attr path_to(const RdmaPort& local, const PortAddress& remote, unsigned service_level);

/// One end of a reliable connection, for RDMA writes.
class QueuePair {
 public:
  /// `depth` is how many writes may be under way, and `receives` how many receives may be posted.
  /// Throws Error.
  QueuePair(const RdmaPort& port, ibv_pd* domain, ibv_cq* completions, unsigned depth,
            unsigned receives, std::uint16_t partition_index);

  [[nodiscard]] std::uint32_t number() const { return pair_->qp_num; }
  void connect(const RdmaPort& port, const PortAddress& remote, std::uint32_t remote_number,
               unsigned service_level);
  /// Posts a chain of writes.
  void post(ibv_send_wr& first) {
    ibv_send_wr* refused = nullptr;
    if (const int failure = ibv_post_send(pair_.get(), &first, &refused)) fail("post to", failure);
  }
  /// Posts a receive without a buffer. It completes, with `id`, when an empty message or a write
  /// with immediate data arrives.
  void post_receive(std::uint64_t id) {
    ibv_recv_wr receive{.wr_id = id};
    ibv_recv_wr* refused = nullptr;
    if (const int failure = ibv_post_recv(pair_.get(), &receive, &refused)) {
      fail("post to", failure);
    }
  }

 private:
  void change(ibv_qp_attr attributes, int mask);
  [[noreturn]] static void fail(std::string_view action, int cause);

  Owned<ibv_qp, ibv_destroy_qp> pair_;
};

}  // namespace ibccsweep
