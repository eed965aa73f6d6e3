#pragma once

#include <string>

#include "support/files.hpp"

// These find ibsim's files. Both throw an InputError that names the package to install.
namespace ibccsweep {

Path find_ibsim();
/// The library that, once preloaded, leads a program's MADs to ibsim.
std::string find_umad2sim();

}  // namespace ibccsweep
