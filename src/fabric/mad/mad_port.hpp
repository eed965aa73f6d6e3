#pragma once

#include <span>
#include <string>
#include <vector>

#include "fabric/mad/keys.hpp"
#include "fabric/mad/mad_protocol.hpp"
#include "support/process/helper.hpp"

namespace ibccsweep {

/// Which local port to use, and how to reach it.
struct Attachment {
  std::string device;  ///< empty, or a port of 0, means the first active one
  unsigned port = 0;
  EnvironmentChanges environment;  ///< leads to an emulated fabric
  Path directory;                  ///< where a process on an emulated fabric may leave files
};

/// A port that requests go to. Its GUID chooses the key.
struct Addressee {
  Guid guid{};
  Lid lid{};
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

  [[nodiscard]] const ManagementKeys& keys() const { return keys_; }

  // Requests, each with the key that its class and its addressee take.

  [[nodiscard]] Request get(Addressee to, Attribute attribute, unsigned modifier = 0) const;
  [[nodiscard]] Request set(Addressee to, Attribute attribute, unsigned modifier = 0) const;
  /// Makes a directed-route Get for the port `guid`, which is at the end of `path`.
  [[nodiscard]] Request get(const DirectedPath& path, Guid guid, Attribute attribute,
                            unsigned modifier = 0) const;

  /// Sends all requests, many at a time, and returns a reply for each, in order. OpenSM may give
  /// the ports new keys at any time, so each request gets the key that its files have just then.
  [[nodiscard]] std::vector<Reply> exchange(std::span<const Request> requests,
                                            RetryPolicy patience = {}) const;
  [[nodiscard]] Reply ask(const Request& request, RetryPolicy patience = {}) const;

  /// Counts the requests so far, but not their repetitions.
  [[nodiscard]] std::size_t requests_sent() const { return requests_sent_; }

 private:
  [[nodiscard]] std::vector<Reply> send(std::span<const Request> requests,
                                        RetryPolicy patience) const;
  [[nodiscard]] std::vector<Reply> send_with_latest_keys(std::vector<Request> requests,
                                                         RetryPolicy patience) const;
  /// Returns whether the keys have changed.
  bool follow_key_files() const;

  Helper helper_;
  mutable ManagementKeys keys_;  ///< a cache of OpenSM's files
  LocalPort local_;
  mutable std::size_t requests_sent_ = 0;
};

}  // namespace ibccsweep
