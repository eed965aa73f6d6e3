#include "support/process/channel.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <span>

#include "support/error.hpp"
#include "support/signals.hpp"

namespace ibccsweep {
namespace {

bool send_all(int socket, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes = bytes.subspan(count);
  }
  return true;
}

bool receive_all(int socket, std::span<std::byte> bytes, Deadline deadline) {
  while (!bytes.empty()) {
    if (!wait_readable(socket, deadline)) return false;
    const ssize_t count = ::recv(socket, bytes.data(), bytes.size(), 0);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    if (count > 0) bytes = bytes.subspan(count);
  }
  return true;
}

}  // namespace

std::pair<Channel, Channel> Channel::create() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_errno("cannot create a socket pair");
  }
  return {Channel(Descriptor(ends[0])), Channel(Descriptor(ends[1]))};
}

Channel Channel::inherited() {
  return Channel(Descriptor(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)));
}

bool Channel::send(std::string_view message) const {
  const std::size_t length = message.size();
  return send_all(descriptor(), as_bytes(std::span(&length, 1))) &&
         send_all(descriptor(), as_bytes(std::span(message)));
}

std::optional<std::string> Channel::receive(Deadline deadline) const {
  std::size_t length = 0;
  if (!receive_all(descriptor(), as_writable_bytes(std::span(&length, 1)), deadline)) {
    return std::nullopt;
  }
  std::string message(length, '\0');
  if (!receive_all(descriptor(), as_writable_bytes(std::span(message)), deadline)) {
    return std::nullopt;
  }
  return message;
}

}  // namespace ibccsweep
