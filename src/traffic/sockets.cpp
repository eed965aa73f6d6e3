#include "traffic/sockets.hpp"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <cerrno>
#include <memory>

#include "support/error.hpp"
#include "support/signals.hpp"
#include "support/text.hpp"

namespace ibccsweep {
namespace {

using Addresses = std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)>;

Addresses resolve(const std::string& host, unsigned port) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  const int failure = ::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &first);
  if (failure != 0) throw Error("cannot find the host {}: {}", host, ::gai_strerror(failure));
  return {first, ::freeaddrinfo};
}

template <typename Setting>
void set_option(const Descriptor& socket, int level, int name, const Setting& value) {
  ::setsockopt(socket.get(), level, name, &value, sizeof value);
}

}  // namespace

Descriptor listen_on(unsigned port, bool loopback_only) {
  int cause = 0;
  for (const std::string& host : loopback_only ? Strings{"127.0.0.1"} : Strings{"::", "0.0.0.0"}) {
    const Addresses address = resolve(host, port);
    Descriptor socket(::socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    set_option(socket, SOL_SOCKET, SO_REUSEADDR, 1);
    set_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    if (::bind(socket.get(), address->ai_addr, address->ai_addrlen) == 0 &&
        ::listen(socket.get(), SOMAXCONN) == 0) {
      return socket;
    }
    cause = errno;
    if (cause == EADDRINUSE) break;
  }
  throw Error("cannot listen on TCP port {}: {}; choose another control port", port,
              errno_text(cause));
}

unsigned port_of(const Descriptor& socket) {
  sockaddr_in6 address{};  // both families have the port in the same place
  socklen_t length = sizeof address;
  // NOLINTNEXTLINE(*-reinterpret-cast): the sockets API
  ::getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &length);
  return ntohs(address.sin6_port);
}

Descriptor accept_from(const Descriptor& listener) {
  Descriptor socket(::accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
  if (socket) set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  return socket;
}

Descriptor connect_to(const std::string& host, unsigned port, Deadline deadline) {
  const Addresses addresses = resolve(host, port);
  int cause = 0;
  for (const Backoff backoff; !passed(deadline); backoff.pause()) {
    for (const addrinfo* at = addresses.get(); at != nullptr; at = at->ai_next) {
      Descriptor socket(::socket(at->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
      set_option(socket, SOL_SOCKET, SO_SNDTIMEO, timeval{.tv_sec = 10});  // also limits connect
      if (::connect(socket.get(), at->ai_addr, at->ai_addrlen) == 0) {
        set_option(socket, SOL_SOCKET, SO_SNDTIMEO, timeval{});
        set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
        return socket;
      }
      cause = errno == EINPROGRESS ? ETIMEDOUT : errno;
    }
  }
  throw Error("cannot reach TCP port {} of {}: {}", port, host, errno_text(cause));
}

bool is_listened_on(unsigned port) {
  constexpr std::string_view kListening = "0A";
  const std::string suffix = fmt::format(":{:04X}", port);
  for (const char* table : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    const std::string text = try_read_file(table).value_or("");
    for (const auto line : split(text, '\n')) {
      const auto fields = words(line);
      if (fields.size() > 3 && fields[1].ends_with(suffix) && fields[3] == kListening) return true;
    }
  }
  return false;
}

}  // namespace ibccsweep
