#pragma once

#include <infiniband/verbs.h>

#include <memory>
#include <optional>
#include <string>

#include "traffic/partitions.hpp"
#include "workload/flows/options.hpp"

namespace ibccsweep {

template <auto Release>
struct VerbsDeleter {
  template <typename Object>
  void operator()(Object* object) const {
    Release(object);
  }
};

template <typename Object, auto Release>
using Owned = std::unique_ptr<Object, VerbsDeleter<Release>>;

/// An active port of an open RDMA device.
struct RdmaPort {
  Owned<ibv_context, ibv_close_device> context;
  std::string device;
  std::uint8_t number = 0;
  ibv_port_attr attributes{};
  std::optional<std::uint8_t> gid_index;  ///< nothing where LIDs are enough
  ibv_gid gid{};
  PartitionTable partitions;

  /// Opens the active ports that the options allow for `rank`, up to as many as its flows ask for,
  /// in the order of their rails. An Error lists all ports.
  static std::vector<RdmaPort> open_rails(const TrafficOptions& options, std::size_t rank);

  /// `mlx5_0 port 1, LID 4`
  [[nodiscard]] std::string text() const;
};

}  // namespace ibccsweep
