#pragma once

#include <vector>

#include "traffic/transport.hpp"
#include "traffic/verbs/queue_pair.hpp"

namespace ibccsweep {

/// Sends flows as RDMA writes on reliable connections. One thread keeps every send queue full from
/// one completion queue; a receiver's processor has nothing to do.
class VerbsTransport : public Transport {
 public:
  explicit VerbsTransport(RdmaPort port);

  [[nodiscard]] std::string describe() const override { return port_.text(); }
  [[nodiscard]] std::optional<PartitionTable> partitions() const override {
    return port_.partitions;
  }
  Strings open(std::vector<FlowEnd> ends) override;
  void connect(const Strings& peers) override;
  void run(Window& window) override;
  void close() override;

 private:
  /// Holds a flow end's message, followed by its probe. The peer can write to no other memory.
  struct Buffer {
    Owned<std::byte, ::free> memory;
    std::span<std::byte> message;
    std::span<std::byte> probe;
    Owned<ibv_mr, ibv_dereg_mr> region;
  };

  /// A queue pair, and the writes that it posts again and again.
  struct Lane {
    QueuePair pair;
    std::size_t end = 0;
    bool is_probe = false;
    unsigned batches = 1;  ///< under way at a time
    ibv_sge source{};
    std::vector<ibv_send_wr> batch;  ///< only the last of which completes visibly
    Clock::time_point sent;          ///< of a probe
    bool settled = false;            ///< it has done all that the end of a step waits for
  };

  Buffer make_buffer(const FlowEnd& end);
  void add_lane(std::size_t end, bool is_probe);
  void aim(Lane& lane, std::uint64_t address, std::uint32_t key);
  void complete(const ibv_wc& completion, Window& window, bool open);
  void send_due_probes(Clock::time_point now, bool open);

  RdmaPort port_;
  Owned<ibv_pd, ibv_dealloc_pd> domain_;
  std::vector<FlowEnd> ends_;
  std::vector<Buffer> buffers_;
  Owned<ibv_cq, ibv_destroy_cq> completions_;
  std::vector<Lane> lanes_;
  std::vector<Lane*> resting_probes_;
  std::size_t unsettled_ = 0;
};

}  // namespace ibccsweep
