#include "cli/subcommand.hpp"
#include "fabric/emulator/service.hpp"
#include "fabric/mad/mad_helper.hpp"
#include "fabric/mad/verbs_probe.hpp"
#include "fabric/restore/guardian.hpp"
#include "support/terminal.hpp"

namespace ibccsweep {

int run_internal(const Strings& arguments) {
  const std::string role = arguments.size() > 2 ? arguments[1] : "";
  const auto port_at = [&](std::size_t index) {
    return static_cast<unsigned>(parse_integer("port", arguments.at(index), 0, Node::kMaxPorts));
  };

  if (role == "mad-helper") {
    serve_mads(arguments.size() > 3 ? arguments[3] : "", port_at(2));
  } else if (role == "emulator" && arguments.size() > 3) {
    serve_emulator({arguments[2]}, arguments[3], {arguments.begin() + 4, arguments.end()});
  } else if (role == "guardian") {
    serve_as_guardian({arguments.begin() + 2, arguments.end()});
  } else if (role == "verbs-probe") {
    print(probe_verbs(arguments[2], port_at(3)) + '\n');
  } else {
    throw InputError("`internal` is for ibccsweep's own helper processes");
  }
  return 0;
}

}  // namespace ibccsweep
