#pragma once

#include <span>
#include <string>
#include <vector>

#include "fabric/mad_protocol.hpp"
#include "process/helper.hpp"

namespace ibccsweep {

/// Which local port to use, and how to reach it.
struct Attachment {
  std::string device;  ///< empty, or a port of 0, means the first active one
  unsigned port = 0;
  EnvironmentChanges environment;  ///< leads to an emulated fabric
  Path directory;                  ///< where a process on an emulated fabric may leave files
};

/// The keys that the fabric's devices expect.
struct ManagementKeys {
  std::uint64_t m_key = 0;
  std::uint64_t cc_key = 0;
};

/// Sends MADs through a local InfiniBand port.
///
/// Every libibumad call is made in a helper process. ibsim's library must be loaded when a process
/// starts, and then breaks its threads, forks and `poll`; this way the same code serves both.
class MadPort {
 public:
  /// Throws InputError if the port is missing, down or not ours to open.
  explicit MadPort(const Attachment& attachment, ManagementKeys keys = {});

  [[nodiscard]] const LocalPort& local() const { return local_; }

  /// A request with the key that its class takes.
  [[nodiscard]] Request get(Lid lid, Attribute attribute, unsigned modifier = 0) const;
  [[nodiscard]] Request get(const DirectedPath& path, Attribute attribute,
                            unsigned modifier = 0) const;
  [[nodiscard]] Request set(Lid lid, Attribute attribute, unsigned modifier = 0) const;

  /// Sends all requests, many at a time, and returns a reply for each, in order.
  [[nodiscard]] std::vector<Reply> exchange(std::span<const Request> requests,
                                            Patience patience = {}) const;
  [[nodiscard]] Reply ask(const Request& request, Patience patience = {}) const;

 private:
  [[nodiscard]] Mad keyed(Method method, Attribute attribute, unsigned modifier) const;

  Helper helper_;
  ManagementKeys keys_;
  LocalPort local_;
};

}  // namespace ibccsweep
