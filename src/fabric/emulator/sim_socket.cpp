#include "fabric/emulator/sim_socket.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "support/error.hpp"

namespace ibccsweep::sim {
namespace {

constexpr std::size_t kBatch = 64;

/// ibsim counts a NUL at the end as part of the name.
struct Address {
  sockaddr_un unix_address{AF_UNIX};
  socklen_t size = sizeof unix_address;

  Address() = default;
  explicit Address(const std::string& name) {
    const std::size_t length =
        name.copy(&unix_address.sun_path[1], sizeof unix_address.sun_path - 2);
    size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + length + 2);
  }

  sockaddr* get() { return static_cast<sockaddr*>(static_cast<void*>(&unix_address)); }
  [[nodiscard]] std::string name() const { return &unix_address.sun_path[1]; }
};

/// The headers that sendmmsg and recvmmsg take, for the first packets of a container.
struct Batch {
  std::array<iovec, kBatch> parts{};
  std::array<mmsghdr, kBatch> headers{};
  unsigned count = 0;

  template <typename Packets>
  explicit Batch(Packets& packets)
      : count(static_cast<unsigned>(std::min(packets.size(), kBatch))) {
    for (unsigned i = 0; i < count; ++i) {
      parts.at(i) = {&packets.at(i), sizeof(Packet)};
      headers.at(i).msg_hdr = {.msg_iov = &parts.at(i), .msg_iovlen = 1};
    }
  }
};

}  // namespace

Socket::Socket(const std::string& name)
    : socket_(::socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {
  Address address(name);
  if (::bind(descriptor(), address.get(), address.size) != 0) throw_errno("cannot bind " + name);
  const int on = name.ends_with(":ctl") ? 1 : 0;
  ::setsockopt(descriptor(), SOL_SOCKET, SO_PASSCRED, &on, sizeof on);
}

bool Socket::connect(const std::string& name) const {
  Address address(name);
  return ::connect(descriptor(), address.get(), address.size) == 0;
}

std::optional<Socket::Call> Socket::receive_control() const {
  Call call;
  Address from;
  iovec part{&call.control, sizeof call.control};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(ucred))> extra{};
  msghdr header{from.get(), from.size - 1, &part, 1, extra.data(), extra.size()};
  if (::recvmsg(descriptor(), &header, 0) != sizeof call.control) return std::nullopt;

  call.address = from.name();
  if (const cmsghdr* item = CMSG_FIRSTHDR(&header);
      item != nullptr && item->cmsg_type == SCM_CREDENTIALS) {
    ucred credentials{};
    std::memcpy(&credentials, CMSG_DATA(item), sizeof credentials);
    call.process = credentials.pid;
  }
  return call;
}

bool Socket::send_control(const Control& control, const std::string& address) const {
  Address to(address);
  return ::sendto(descriptor(), &control, sizeof control, MSG_NOSIGNAL,
                  address.empty() ? nullptr : to.get(),
                  address.empty() ? 0 : to.size) == sizeof control;
}

std::vector<Packet> Socket::receive_packets() const {
  std::vector<Packet> packets(kBatch);
  Batch batch(packets);
  packets.resize(
      std::max(::recvmmsg(descriptor(), batch.headers.data(), batch.count, 0, nullptr), 0));
  return packets;
}

void Socket::send_packets(std::deque<Packet>& queue) const {
  while (!queue.empty()) {
    Batch batch(queue);
    const int sent = ::sendmmsg(descriptor(), batch.headers.data(), batch.count, MSG_NOSIGNAL);
    if (sent < 0 && (errno == EAGAIN || errno == EINTR)) return;
    // Any other failure means that the peer is gone.
    queue.erase(queue.begin(), sent < 0 ? queue.end() : queue.begin() + sent);
  }
}

}  // namespace ibccsweep::sim
