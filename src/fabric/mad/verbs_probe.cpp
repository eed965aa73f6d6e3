#include "fabric/mad/verbs_probe.hpp"

#ifdef IBCCSWEEP_HAS_VERBS
#include <infiniband/verbs.h>
#endif

#include <algorithm>
#include <memory>
#include <span>

#include "support/error.hpp"

namespace ibccsweep {

#ifdef IBCCSWEEP_HAS_VERBS
std::string probe_verbs(const std::string& device, unsigned port) {
  int count = 0;
  const std::unique_ptr<ibv_device*, void (*)(ibv_device**)> list(ibv_get_device_list(&count),
                                                                  ibv_free_device_list);
  const std::span devices(list.get(), list ? count : 0);
  const auto found = std::ranges::find_if(devices, [&](ibv_device* each) {
    return device.empty() || device == ibv_get_device_name(each);
  });
  if (found == devices.end()) {
    throw Error(
        "libibverbs finds no device {}; for real traffic, load ib_uverbs and install "
        "ibverbs-providers",
        device.empty() ? "at all" : device);
  }

  const std::string name = ibv_get_device_name(*found);
  const std::unique_ptr<ibv_context, int (*)(ibv_context*)> context(ibv_open_device(*found),
                                                                    ibv_close_device);
  ibv_port_attr attributes{};
  if (!context ||
      ibv_query_port(context.get(), static_cast<std::uint8_t>(port), &attributes) != 0) {
    throw Error(
        "libibverbs cannot open {} port {}; check the permissions of /dev/infiniband/uverbs*", name,
        port);
  }
  return fmt::format("{} port {}: {}, MTU {}", name, port, ibv_port_state_str(attributes.state),
                     128 << attributes.active_mtu);
}
#else
std::string probe_verbs(const std::string& /*device*/, unsigned /*port*/) {
  return "not checked: this ibccsweep was built without libibverbs";
}
#endif

}  // namespace ibccsweep
