#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "support/files.hpp"
#include "support/time.hpp"

namespace ibccsweep {

/// A Channel carries whole messages between us and another process. When it closes, each side knows
/// that the other is gone, even if that one was killed.
class Channel {
 public:
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  static std::pair<Channel, Channel> create();
  /// Returns a helper process's end of the channel, which is its standard input.
  static Channel inherited();

  [[nodiscard]] int descriptor() const { return socket_.get(); }
  void close() { socket_.close(); }

  /// False if the other side is gone.
  [[nodiscard]] bool send(std::string_view message) const;
  /// Nothing if the other side is gone or the deadline passes. Throws Interrupted.
  [[nodiscard]] std::optional<std::string> receive(Deadline deadline = Deadline::max()) const;

 private:
  Descriptor socket_;
};

}  // namespace ibccsweep
