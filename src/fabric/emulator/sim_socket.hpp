#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "formats/mad.hpp"
#include "support/files.hpp"

// How ibsim and its preloaded library talk: datagrams on abstract Unix sockets, whose names start
// with $IBSIM_SOCKNAME. A client asks for a slot at `:ctl`, and then exchanges MADs between its
// own `:in<pid>` and the server's `:out<slot>`.
namespace ibccsweep::sim {

inline constexpr std::size_t kSlots = 10;

/// The fields before `mad` are in network byte order.
struct Packet {
  std::uint32_t destination_lid = 0;
  std::uint32_t source_lid = 0;
  std::uint32_t destination_qp = 0;
  std::uint32_t source_qp = 0;
  std::uint32_t status = 0;
  std::uint64_t length = 0;
  Mad mad;
};

struct Control {
  // NOLINTNEXTLINE(performance-enum-size): its size on the wire
  enum class Type : std::uint32_t { error = 0, connect = 1, disconnect = 2, set_manager = 9 };

  std::uint32_t magic = 0xdeadbeef;
  std::uint32_t slot = 0;
  Type type = Type::error;
  std::uint32_t length = 0;
  /// For `connect`, the first word is the client's id in the request and its slot in the answer.
  std::array<std::uint32_t, 16> data{};
};

static_assert(sizeof(Packet) == 288 && sizeof(Control) == 80);

/// A datagram socket that never blocks.
class Socket {
 public:
  /// A control message, with who sent it.
  struct Call {
    Control control;
    std::string address;
    pid_t process = 0;
  };

  explicit Socket(const std::string& name);

  [[nodiscard]] int descriptor() const { return socket_.get(); }
  [[nodiscard]] bool connect(const std::string& name) const;

  [[nodiscard]] std::optional<Call> receive_control() const;
  /// Sends to `address`, or to the connected peer if that is empty.
  [[nodiscard]] bool send_control(const Control& control, const std::string& address = {}) const;

  /// Returns the packets that have arrived, up to one batch.
  [[nodiscard]] std::vector<Packet> receive_packets() const;
  /// Sends as many as the peer takes, and leaves the rest in `queue`.
  void send_packets(std::deque<Packet>& queue) const;

 private:
  Descriptor socket_;
};

}  // namespace ibccsweep::sim
