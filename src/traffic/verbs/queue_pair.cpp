#include "traffic/verbs/queue_pair.hpp"

#include <cerrno>

namespace ibccsweep {

ibv_ah_attr path_to(const RdmaPort& local, const PortAddress& remote, unsigned service_level) {
  ibv_ah_attr path{
      .dlid = remote.lid, .sl = static_cast<std::uint8_t>(service_level), .port_num = local.number};
  if (local.gid_index) {
    if (remote.gid.global.interface_id == 0) {
      throw Error("{} is addressed by GID, but its peer by LID; give both a GID index",
                  local.device);
    }
    path.is_global = 1;
    path.grh = {.dgid = remote.gid, .sgid_index = *local.gid_index, .hop_limit = 64};
  }
  return path;
}

QueuePair::QueuePair(const RdmaPort& port, ibv_pd* domain, ibv_cq* completions, unsigned depth,
                     unsigned receives, std::uint16_t partition_index) {
  ibv_qp_init_attr wanted{.send_cq = completions,
                          .recv_cq = completions,
                          .cap = {.max_send_wr = depth,
                                  .max_recv_wr = std::max(receives, 1U),
                                  .max_send_sge = 1,
                                  .max_recv_sge = 1},
                          .qp_type = IBV_QPT_RC};
  pair_.reset(ibv_create_qp(domain, &wanted));
  if (!pair_) fail("create", errno);
  change({.qp_state = IBV_QPS_INIT,
          .qp_access_flags = IBV_ACCESS_REMOTE_WRITE,
          .pkey_index = partition_index,
          .port_num = port.number},
         IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
}

void QueuePair::connect(const RdmaPort& port, const PortAddress& remote,
                        std::uint32_t remote_number, unsigned service_level) {
  change({.qp_state = IBV_QPS_RTR,
          .path_mtu = std::min(port.attributes.active_mtu, remote.mtu),
          .dest_qp_num = remote_number,
          .ah_attr = path_to(port, remote, service_level),
          .max_dest_rd_atomic = 1,
          .min_rnr_timer = 12},
         IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
             IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);

  // The timeout is 4.096 us * 2^n. InfiniBand drops nothing, so a late answer there means the
  // congestion that we measure, and gets a second. Ethernet gets perftest's 67 ms.
  const bool lossless = port.attributes.link_layer != IBV_LINK_LAYER_ETHERNET;
  change({.qp_state = IBV_QPS_RTS,
          .max_rd_atomic = 1,
          .timeout = static_cast<std::uint8_t>(lossless ? 18 : 14),
          .retry_cnt = 7,
          .rnr_retry = 7},
         IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_SQ_PSN |
             IBV_QP_MAX_QP_RD_ATOMIC);
}

void QueuePair::change(ibv_qp_attr attributes, int mask) {
  if (const int failure = ibv_modify_qp(pair_.get(), &attributes, mask)) fail("connect", failure);
}

void QueuePair::fail(std::string_view action, int cause) {
  throw Error("cannot {} a queue pair: {}{}", action, errno_text(cause),
              cause == ENOMEM ? "; raise `ulimit -l`, or lower the flows' `depth` or `qps`" : "");
}

}  // namespace ibccsweep
