#include "fabric/emulator/ibsim_files.hpp"

#include "support/environment.hpp"
#include "support/error.hpp"
#include "support/process/programs.hpp"

namespace ibccsweep {

Path find_ibsim() {
  if (auto found = find_tool("ibsim")) return *found;
  throw InputError("cannot find ibsim, which emulates the fabric; {}",
                   how_to_install(Software::ibsim));
}

std::string find_umad2sim() {
  if (const auto chosen = environment_value("IBCCSWEEP_UMAD2SIM")) {
    if (!std::filesystem::exists(*chosen)) {
      throw InputError("IBCCSWEEP_UMAD2SIM names {}, which does not exist", *chosen);
    }
    return std::filesystem::absolute(*chosen);
  }
  const char* on_debian = "/usr/lib/" IBCCSWEEP_LIBRARY_ARCHITECTURE;
  for (const Path directory :
       {on_debian, "/usr/lib64", "/usr/lib", "/usr/local/lib", "/usr/local/lib64"}) {
    const Path library = directory / "umad2sim" / "libumad2sim.so";
    if (exists(library)) return library;
  }
  throw InputError(
      "cannot find ibsim's libumad2sim.so, without which programs would reach the real adapter; "
      "{}, or set IBCCSWEEP_UMAD2SIM",
      how_to_install(Software::umad2sim));
}

}  // namespace ibccsweep
