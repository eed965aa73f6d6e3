#include "fabric/mad/mad_helper.hpp"

#include <dlfcn.h>
#include <endian.h>
#include <infiniband/umad.h>
#include <infiniband/umad_types.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <map>
#include <memory>

#include "fabric/mad/mad_exchange.hpp"
#include "fabric/mad/mad_protocol.hpp"
#include "support/environment.hpp"
#include "support/error.hpp"
#include "support/process/channel.hpp"

namespace ibccsweep {
namespace {

bool is_on_ibsim() { return ::dlsym(RTLD_DEFAULT, "sim_client_init") != nullptr; }

bool takes_subnet_mads(const umad_port_t& port) {
  constexpr unsigned kIsSmDisabled = 0x400;
  return (be32toh(port.capmask) & kIsSmDisabled) == 0;
}

/// An XDR port with planes appears on two devices under one GUID. One of them takes only subnet
/// MADs, and the other all the rest. Returns the other device's name if `local` is such a port.
std::optional<std::string> paired_device(const LocalPort& local, bool local_takes_subnet_mads) {
  const std::unique_ptr<umad_device_node, void (*)(umad_device_node*)> devices(
      umad_get_ca_device_list(), umad_free_ca_device_list);
  for (const umad_device_node* node = devices.get(); node != nullptr; node = node->next) {
    umad_ca_t device{};
    if (std::string_view(node->ca_name) == local.device.data() ||
        umad_get_ca(node->ca_name, &device) < 0) {
      continue;
    }
    const bool is_paired = std::ranges::any_of(device.ports, [&](const umad_port_t* port) {
      return port != nullptr && Guid{be64toh(port->port_guid)} == local.guid &&
             takes_subnet_mads(*port) != local_takes_subnet_mads;
    });
    umad_release_ca(&device);
    if (is_paired) return node->ca_name;
  }
  return std::nullopt;
}

void refuse_port_without_all_mads(const LocalPort& local, bool local_takes_subnet_mads) {
  if (const auto other = paired_device(local, local_takes_subnet_mads)) {
    throw InputError(
        "{} is an XDR port with planes, whose MADs are divided between that device and {}. "
        "ibccsweep cannot open such a port; set fabric.device to a port without planes, or give "
        "tune the output of ibnetdiscover",
        local.name(), *other);
  }
  if (!local_takes_subnet_mads) {
    throw InputError(
        "{} takes no subnet MADs, so it is a virtual function or an XDR port with planes; set "
        "fabric.device to a physical port without planes",
        local.name());
  }
}

LocalPort find_port(const std::string& device, unsigned number) {
  // A preloaded library that fails to load only draws a warning from the loader.
  if (environment_value(kEmulatedVariable) && !is_on_ibsim()) {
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
  const bool has_subnet_mads = takes_subnet_mads(port);
  umad_release_port(&port);
  if (ethernet) {
    throw InputError("{} runs Ethernet; set fabric.device to an InfiniBand port", local.name());
  }
  if (down) {
    throw InputError("{} is down; check its cable, or set fabric.device and fabric.port",
                     local.name());
  }
  refuse_port_without_all_mads(local, has_subnet_mads);
  return local;
}

class Umad : public MadTransport {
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

  std::optional<std::uint32_t> send(const Request& request, int timeout_ms) override {
    Mad mad = request.mad;
    mad.set_transaction(++transaction_);
    std::ranges::fill(buffer_, 0);
    std::memcpy(umad_get_mad(buffer_.data()), mad.bytes.data(), Mad::kSize);
    Redirection to = request.redirection;
    if (to.queue_pair == 0 && !mad.is_subnet_class()) to = {1, UMAD_QKEY};
    umad_set_addr(buffer_.data(), raw(request.lid), static_cast<int>(to.queue_pair),
                  static_cast<int>(to.service_level), static_cast<int>(to.queue_key));
    const int status =
        umad_send(port_, agents_.at(mad.mad_class()), buffer_.data(), Mad::kSize, timeout_ms, 0);
    return status == 0 ? std::optional(transaction_) : std::nullopt;
  }

  std::optional<Reply> receive(int timeout_ms) override {
    int length = Mad::kSize;
    if (umad_recv(port_, buffer_.data(), &length, timeout_ms) < 0) return std::nullopt;
    Reply reply{.answered = umad_status(buffer_.data()) == 0};
    std::memcpy(reply.mad.bytes.data(), umad_get_mad(buffer_.data()), Mad::kSize);
    if (on_ibsim_ && reply.mad.mad_class() == MadClass::performance) {
      auto& bytes = reply.mad.bytes;
      std::copy_n(&bytes[dropped_tail::kCopy], dropped_tail::kSize, &bytes[dropped_tail::kStart]);
    }
    return reply;
  }

 private:
  int port_;
  bool on_ibsim_ = is_on_ibsim();
  std::vector<std::uint8_t> buffer_;
  std::map<MadClass, int> agents_;
  std::uint32_t transaction_ = 0;
};

void serve(const Channel& channel, const std::string& device, unsigned port) {
  const LocalPort local = find_port(device, port);
  Umad umad(local);
  bool heard = channel.send("") && channel.send(as_message<LocalPort>({&local, 1}));
  while (heard) {
    const auto patience = channel.receive();
    const auto requests = channel.receive();
    if (!patience || !requests) return;
    const auto replies = exchange_mads(umad, from_message<Request>(*requests),
                                       from_message<RetryPolicy>(*patience).at(0));
    heard = channel.send(as_message<Reply>(replies));
  }
}

}  // namespace

void serve_mads(const std::string& device, unsigned port) {
  // The restore needs this helper, so it ignores stop signals and ends when its channel closes.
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
