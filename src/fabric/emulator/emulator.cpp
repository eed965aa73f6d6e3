#include "fabric/emulator/emulator.hpp"

#include <elf.h>
#include <link.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>

#include "fabric/emulator/ibsim_files.hpp"
#include "fabric/emulator/service.hpp"
#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/process/programs.hpp"
#include "topology/dump.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

/// Long enough for a guardian to put everything back first.
constexpr Seconds kShutdownPatience = 15min;

EnvironmentChanges environment_for(const EmulatorFiles& files, const std::string& socket_name,
                                   const Node& host) {
  // Ours comes last: a sanitizer's runtime insists on being first.
  const std::string library = find_umad2sim();
  const std::string earlier = environment_value("LD_PRELOAD").value_or("");
  const bool loaded = contains(words(earlier, ": "), library);
  const std::string search_path = with_system_directories(environment_value("PATH"));
  return {{"LD_PRELOAD", loaded ? earlier : earlier + (earlier.empty() ? "" : ":") + library},
          {"IBSIM_SOCKNAME", socket_name},
          {"IBSIM_SERVER_NAME", std::nullopt},
          {"SIM_HOST", dump_id(host)},
          {"SIM_SET_ISSM", std::nullopt},
          {"OSM_CACHE_DIR", files.opensm()},
          {"OSM_TMP_DIR", files.opensm()},
          {"PATH", search_path + ':' + private_programs().string()},
          {kEmulatedVariable, files.directory},
          {"IBCCSWEEP_CONSOLE", files.console()}};
}

Topology with_rates_of(const Topology& original, Topology simulated) {
  const LinkRate usual = original.usual_rate();
  for (std::size_t node = 0; node < simulated.nodes.size(); ++node) {
    for (unsigned port = 0; port < simulated.nodes[node].ports.size(); ++port) {
      simulated.port({node, port}).rate = original.port({node, port}).rate.value_or(usual);
    }
  }
  return simulated;
}

bool is_static(const Path& program) {
  constexpr std::size_t kHeaders = 4096;
  if (::access(program.c_str(), R_OK) != 0) return false;
  const std::string head = read_file(program, kHeaders);
  const auto header = from_message<ElfW(Ehdr)>(head);
  if (!head.starts_with(ELFMAG) || header.empty() || header[0].e_phoff > head.size()) return false;
  auto segments = from_message<ElfW(Phdr)>(std::string_view(head).substr(header[0].e_phoff));
  segments.resize(header[0].e_phnum);
  return std::ranges::count(segments, PT_INTERP, &ElfW(Phdr)::p_type) == 0;
}

bool gains_privileges(const Path& program) {
  const FileAccess access = FileAccess::of(program);
  return ((access.mode & S_ISUID) != 0 && access.owner != ::getuid()) ||
         ((access.mode & S_ISGID) != 0 && access.group != ::getgid()) ||
         (::getuid() != 0 && ::getxattr(program.c_str(), "security.capability", nullptr, 0) > 0);
}

}  // namespace

Emulator::Emulator(const Topology& topology, const Strings& refusing)
    : directory_(absolute(std::filesystem::temp_directory_path()) /
                 ("ibccsweep-" + random_token())) {
  const EmulatorFiles files{directory_};
  const std::string socket_name = "ibccsweep-" + random_token();
  const Topology simulated = for_simulator(topology);
  find_ibsim();
  attachment_ = {.environment = environment_for(files, socket_name, first_adapter(simulated)),
                 .directory = files.directory};

  Command command{.arguments = {files.directory, socket_name}, .errors = STDERR_FILENO};
  for (const std::string& name : refusing) {
    for (const std::size_t index : topology.find(name)) {
      const Node& node = simulated.nodes[index];
      for (const Port& port : node.ports) {
        if (port.guid != Guid{}) command.arguments.push_back(format_guid(port.guid));
      }
    }
  }
  // The service removes the directory if we are killed, so it must be there first.
  service_.emplace("emulator", command, kShutdownPatience);
  if (::mkdir(directory_.c_str(), 0700) != 0) throw_errno("cannot create " + directory_.string());
  create_directory(files.state());
  create_directory(files.opensm());
  write_file(files.topology(), write_dump(simulated));
  write_file(files.topology_for_model(), write_dump(with_rates_of(topology, simulated)));

  (void)service_->channel().send("written");
  const auto complaint = service_->channel().receive();
  if (complaint != "") throw Error("cannot start the emulator: {}", complaint.value_or("it died"));
  const MadPort proof(attachment_);
}

Emulator::~Emulator() {
  service_.reset();
  discard(directory_);  // in case the service was killed
}

std::optional<Path> emulated_topology() {
  const auto directory = environment_value(kEmulatedVariable);
  return directory ? std::optional(EmulatorFiles{*directory}.topology_for_model()) : std::nullopt;
}

void Emulator::check_redirectable(const Path& program) {
  const bool fixed = is_static(program);
  if (!fixed && !gains_privileges(program)) return;
  throw InputError("{} {}, so it would ignore LD_PRELOAD and reach the real adapter",
                   program.string(),
                   fixed ? "is linked statically" : "gains privileges when it starts");
}

}  // namespace ibccsweep
