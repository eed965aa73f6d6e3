#pragma once

#include <memory>
#include <vector>

#include "traffic/mpi/calls.h"
#include "traffic/mpi/mpi_collective.hpp"
#include "traffic/transport.hpp"

namespace ibccsweep {

using OwnedRequests = std::unique_ptr<Requests, decltype(&requests_destroy)>;

/// Sends flows as streams of synchronous sends. Like an RDMA write, such a send completes only when
/// the receiver has taken it, so data that a library has merely buffered is not counted.
/// Collectives are the library's own.
class MpiTransport : public Transport {
 public:
  explicit MpiTransport(const TrafficPlan& plan) : plan_(plan) {}

  [[nodiscard]] std::string describe() const override;
  [[nodiscard]] Strings warnings() const override;
  [[nodiscard]] std::string report_fields(const FlowEnd& end) const override;
  Strings open(std::vector<FlowEnd> ends) override;
  void connect(const Strings& /*peers*/) override;
  void run(Window& window) override;
  void close() override;

 private:
  /// The bulk of a flow or its probes, in one direction. An empty message ends it.
  struct Stream {
    std::size_t end = 0;
    bool is_probe = false;
    std::size_t bytes = 0;
    std::vector<std::byte> buffer;  ///< one message to send, or one for each slot to receive
    std::size_t first_slot = 0;
    std::size_t depth = 0;
    std::size_t under_way = 0;
    bool ending = false;
    bool delivered = false;
    Clock::time_point sent;  ///< of a probe
    std::optional<RoundTimer> bursts;
  };

  void open_collectives();
  void add_stream(std::size_t end, bool is_probe, std::size_t depth);
  [[nodiscard]] std::span<std::byte> message_in(std::size_t slot);
  void post(std::size_t slot);
  void sent(std::size_t slot, Window& window, bool open);
  void received(std::size_t slot, int length);
  bool poll_streams(Window& window);
  void wake_rested(const Window& window, bool open);

  const TrafficPlan& plan_;
  std::vector<FlowEnd> ends_;
  std::vector<MpiCollective> collectives_;
  std::vector<Stream> streams_;
  // These three are indexed by slot. Each message that may be under way has a slot.
  OwnedRequests requests_{nullptr, requests_destroy};
  std::vector<std::size_t> stream_of_;
  std::vector<bool> filled_;
  std::vector<std::size_t> resting_;  ///< These are the slots of probes and bursts that wait.
  std::vector<int> completed_;
};

}  // namespace ibccsweep
