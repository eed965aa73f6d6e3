#pragma once

#include <vector>

#include "traffic/transport.hpp"
#include "traffic/verbs/lane.hpp"
#include "traffic/verbs/rail.hpp"

namespace ibccsweep {

/// Sends flows as RDMA writes on reliable connections, from one thread. A receiver's processor has
/// nothing to do, except in a collective, whose writes carry immediate data to announce themselves.
class VerbsTransport : public Transport {
 public:
  /// `ports` are in the order of their rails.
  explicit VerbsTransport(std::vector<RdmaPort> ports);

  [[nodiscard]] std::string describe() const override;
  [[nodiscard]] std::vector<PartitionTable> partitions() const override;
  [[nodiscard]] std::string report_fields(const FlowEnd& end) const override;
  Strings open(std::vector<FlowEnd> ends) override;
  void connect(const Strings& peers) override;
  void run(Window& window) override;
  void close() override;

 private:
  /// One rail of one end. Its memory holds the message, followed by the probe. The peer can write
  /// to no other memory.
  struct Link {
    std::size_t end = 0;
    unsigned rail = 0;
    RegisteredMemory memory;
    std::span<std::byte> message;
    std::span<std::byte> probe;
    std::size_t first_lane = 0;
    std::size_t lanes = 0;
  };

  /// Returns what the peer needs in order to connect to the new link.
  std::string add_link(std::size_t index, unsigned rail);
  /// The lane sends `bytes`, or is written to there.
  void add_lane(const Link& link, Lane::Role role, std::span<std::byte> bytes);
  void connect_link(const Link& link, std::string_view peer);

  std::vector<Rail> rails_;
  std::vector<FlowEnd> ends_;
  std::vector<Link> links_;
  std::vector<Lane> lanes_;
};

}  // namespace ibccsweep
