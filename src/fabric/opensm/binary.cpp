#include "fabric/opensm/binary.hpp"

#include "support/pattern.hpp"
#include "support/process/job.hpp"
#include "support/process/programs.hpp"

namespace ibccsweep {

Path find_opensm(const std::optional<std::string>& binary) {
  if (binary && binary != "opensm") {
    if (auto found = find_program(*binary)) return *found;
    throw InputError("subnet_manager.binary: {} is not a program that can be run", *binary);
  }
  if (auto found = find_tool("opensm")) return *found;
  throw InputError("cannot find opensm; {}, or name the program under subnet_manager.binary",
                   how_to_install(Software::opensm));
}

std::string opensm_version(const Path& binary) {
  static const Pattern version(R"(OpenSM \d\S*)");
  const Captured result = capture({.arguments = {binary, "--version"}}, Seconds(10));
  const auto found = version.search(result.output);
  return found ? std::string(found->front()) : "";
}

const Dialect* dialect_of_binary(const std::optional<std::string>& binary) {
  const auto program = find_tool(binary.value_or("opensm"));
  if (!program) return nullptr;
  // The names of its options are in it. NVIDIA's older releases still have upstream's.
  const std::string bytes = try_read_file(*program).value_or("");
  if (bytes.find(kNvidiaOpenSm.cc_switch) != std::string::npos) return &kNvidiaOpenSm;
  if (bytes.find("cc_sw_cong_setting_threshold") != std::string::npos) return &kUpstreamOpenSm;

  const std::string version = opensm_version(*program);  // of a wrapper script
  if (version.empty()) return nullptr;
  return version.find("MLNX") != std::string::npos ? &kNvidiaOpenSm : &kUpstreamOpenSm;
}

}  // namespace ibccsweep
