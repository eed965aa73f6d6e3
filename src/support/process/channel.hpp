#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "support/files.hpp"
#include "support/time.hpp"

namespace ibccsweep {

/// Whole messages between us and another process. Its closing tells either side that the other
/// is gone, however that came about.
class Channel {
 public:
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  static std::pair<Channel, Channel> create();
  /// A helper's end, which it gets as its standard input.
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
