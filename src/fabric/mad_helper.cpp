#include "fabric/mad_helper.hpp"

#include <dlfcn.h>
#include <endian.h>
#include <infiniband/umad.h>
#include <infiniband/umad_types.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <deque>
#include <map>

#include "fabric/mad_protocol.hpp"
#include "process/channel.hpp"
#include "support/environment.hpp"
#include "support/error.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

/// ibsim hangs somewhere above 300 in flight.
constexpr std::size_t kWindow = 128;
/// Subnet MADs travel without flow control, and a switch drops what it cannot take.
constexpr std::size_t kSubnetWindow = 8;

LocalPort find_port(const std::string& device, unsigned number) {
  // A preloaded library that fails to load only draws a warning from the loader.
  if (environment_value(kEmulatedVariable) && ::dlsym(RTLD_DEFAULT, "sim_client_init") == nullptr) {
    throw InputError(
        "{} is set, but ibsim's libumad2sim.so did not load through LD_PRELOAD; stopping here, "
        "because programs would reach the real adapter",
        kEmulatedVariable);
  }
  umad_port_t port{};
  if (umad_get_port(device.empty() ? nullptr : device.c_str(), static_cast<int>(number), &port) <
      0) {
    throw InputError(
        "found no InfiniBand port{}{}; check ibstat and that the ib_umad module is loaded, or "
        "rehearse under ibccsweep emulate",
        number == 0 ? "" : fmt::format(" {}", number), device.empty() ? "" : " on " + device);
  }
  LocalPort local{.number = static_cast<unsigned>(port.portnum),
                  .guid = Guid{be64toh(port.port_guid)}};
  std::ranges::copy(port.ca_name, local.device.begin());
  const bool ethernet = std::string_view(&port.link_layer[0]) == "Ethernet";
  const bool down = port.state <= 1;
  umad_release_port(&port);
  if (ethernet) {
    throw InputError("{} runs Ethernet; set fabric.device to an InfiniBand port", local.name());
  }
  if (down) {
    throw InputError("{} is down; check its cable, or set fabric.device and fabric.port",
                     local.name());
  }
  return local;
}

class Umad {
 public:
  explicit Umad(const LocalPort& local)
      : port_(umad_open_port(local.device.data(), static_cast<int>(local.number))),
        buffer_(umad_size() + Mad::kSize) {
    if (port_ < 0) {
      throw InputError("cannot open {}: {}; MADs need root, or access to /dev/infiniband/umad*",
                       local.name(), errno_text(-port_));
    }
    for (const MadClass kind :
         {MadClass::subnet_by_lid, MadClass::subnet_by_path, MadClass::administration,
          MadClass::performance, MadClass::congestion}) {
      const std::uint8_t version = Mad::request(Method::get, {kind, 0}).bytes[2];
      const int agent = umad_register(port_, raw(kind), version, 0, nullptr);
      if (agent < 0) throw InputError("{} refuses MADs of class {:#x}", local.name(), raw(kind));
      agents_[kind] = agent;
    }
  }

  bool send(const Request& request, std::uint32_t transaction, int timeout_ms) {
    Mad mad = request.mad;
    mad.set_transaction(transaction);
    std::ranges::fill(buffer_, 0);
    std::memcpy(umad_get_mad(buffer_.data()), mad.bytes.data(), Mad::kSize);
    const bool subnet = mad.is_subnet_class();
    umad_set_addr(buffer_.data(), raw(request.lid), subnet ? 0 : 1, 0,
                  subnet ? 0 : static_cast<int>(UMAD_QKEY));
    return umad_send(port_, agents_.at(mad.mad_class()), buffer_.data(), Mad::kSize, timeout_ms,
                     0) == 0;
  }

  /// A request that timed out comes back as a reply that is not `answered`.
  std::optional<Reply> receive(int timeout_ms) {
    int length = Mad::kSize;
    if (umad_recv(port_, buffer_.data(), &length, timeout_ms) < 0) return std::nullopt;
    Reply reply{.answered = umad_status(buffer_.data()) == 0};
    std::memcpy(reply.mad.bytes.data(), umad_get_mad(buffer_.data()), Mad::kSize);
    return reply;
  }

  std::uint32_t next_transaction() { return ++transaction_; }

 private:
  int port_;
  std::vector<std::uint8_t> buffer_;
  std::map<MadClass, int> agents_;
  std::uint32_t transaction_ = 0;
};

/// One batch of requests, with a window of them in flight.
class Exchange {
 public:
  Exchange(Umad& umad, std::vector<Request> requests, Patience patience)
      : umad_(umad),
        requests_(std::move(requests)),
        patience_(patience),
        replies_(requests_.size()) {
    for (std::size_t i = 0; i < requests_.size(); ++i) waiting_.push_back({i, patience.tries});
  }

  std::vector<Reply> run() && {
    while (!waiting_.empty() || !flying_.empty()) {
      fill_window();
      if (!flying_.empty()) await_one();
    }
    return std::move(replies_);
  }

 private:
  struct Attempt {
    std::size_t request;
    int tries_left;
    Deadline deadline{};
  };

  [[nodiscard]] std::size_t subnet_share(const Attempt& attempt) const {
    return requests_[attempt.request].mad.is_subnet_class() ? 1 : 0;
  }

  void fill_window() {
    while (!waiting_.empty() && flying_.size() < kWindow &&
           subnet_flying_ + subnet_share(waiting_.front()) <= kSubnetWindow) {
      Attempt attempt = waiting_.front();
      waiting_.pop_front();
      const Request& request = requests_[attempt.request];
      const std::uint32_t transaction = umad_.next_transaction();
      if (request.lid == Lid{} || !umad_.send(request, transaction, patience_.milliseconds)) {
        continue;
      }
      // The kernel reports a timeout by itself, but ibsim's library has no timers.
      attempt.deadline = after(1ms * patience_.milliseconds);
      subnet_flying_ += subnet_share(attempt);
      flying_.emplace(transaction, attempt);
    }
  }

  void await_one() {
    const auto oldest = flying_.begin();
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(oldest->second.deadline - Clock::now());
    // A timeout of 0 would block.
    if (const auto reply = umad_.receive(static_cast<int>(std::max(left, 1ms).count()))) {
      // An answer that comes after we gave up on it finds no attempt.
      if (const auto found = flying_.find(reply->mad.transaction()); found != flying_.end()) {
        land(found, *reply);
      }
    } else if (passed(oldest->second.deadline)) {
      land(oldest, {});
    }
  }

  void land(std::map<std::uint32_t, Attempt>::iterator flight, const Reply& reply) {
    constexpr unsigned kBusy = 0x01;
    Attempt attempt = flight->second;
    flying_.erase(flight);
    subnet_flying_ -= subnet_share(attempt);
    if (reply.answered && (reply.mad.status() & kBusy) == 0) {
      replies_[attempt.request] = reply;
    } else if (--attempt.tries_left > 0) {
      waiting_.push_back(attempt);
    }
  }

  Umad& umad_;
  std::vector<Request> requests_;
  Patience patience_;
  std::vector<Reply> replies_;
  std::deque<Attempt> waiting_;
  std::map<std::uint32_t, Attempt> flying_;  ///< by transaction, and so by age
  std::size_t subnet_flying_ = 0;
};

void serve(const Channel& channel, const std::string& device, unsigned port) {
  const LocalPort local = find_port(device, port);
  Umad umad(local);
  bool heard = channel.send("") && channel.send(as_message<LocalPort>({&local, 1}));
  while (heard) {
    const auto patience = channel.receive();
    const auto requests = channel.receive();
    if (!patience || !requests) return;
    const auto replies =
        Exchange(umad, from_message<Request>(*requests), from_message<Patience>(*patience).at(0))
            .run();
    heard = channel.send(as_message<Reply>(replies));
  }
}

}  // namespace

void serve_mads(const std::string& device, unsigned port) {
  // A SIGTERM to all our processes must leave us to carry the restore. We end with the channel.
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) (void)std::signal(number, SIG_IGN);
  const Channel channel = Channel::inherited();
  try {
    serve(channel, device, port);
  } catch (const InputError& error) {
    (void)channel.send(error.what());
  }
  // ibsim's library crashes if the port is closed while a reply is still on its way.
  ::_exit(0);
}

}  // namespace ibccsweep
