#include <array>

#include "support/files.hpp"
#include "support/process/programs.hpp"
#include "support/text.hpp"

namespace ibccsweep {
namespace {

struct InstallAdvice {
  std::string_view id;  ///< as in ID or ID_LIKE
  std::string_view opensm;
  std::string_view ibsim;
  std::string_view umad2sim;
};

constexpr std::string_view kIbsimOnRhel =
    "install the package ibsim (dnf install ibsim), from NVIDIA's OFED if no other repository has "
    "it";
constexpr std::string_view kIbsimOnSuse = "install the package ibsim (zypper install ibsim)";
constexpr std::string_view kIbsimElsewhere = "install ibsim";

constexpr std::array kInstallAdvice{
    InstallAdvice{"debian",
                  "the package opensm has it, but installing that starts a subnet manager on every "
                  "port, so unpack it instead, as man ibccsweep shows",
                  "install the package ibsim-utils (apt install ibsim-utils)",
                  "install the package libumad2sim0 (apt install libumad2sim0)"},
    InstallAdvice{"fedora", "install the package opensm (dnf install opensm)", kIbsimOnRhel,
                  kIbsimOnRhel},
    InstallAdvice{"suse", "install the package opensm (zypper install opensm)", kIbsimOnSuse,
                  kIbsimOnSuse}};
constexpr InstallAdvice kAdviceElsewhere{"", "install OpenSM", kIbsimElsewhere, kIbsimElsewhere};

const InstallAdvice& advice_for(std::string_view os_release) {
  for (const auto line : split(os_release, '\n')) {
    if (!line.starts_with("ID=") && !line.starts_with("ID_LIKE=")) continue;
    const auto ids = words(line, "=\"' ");
    for (const InstallAdvice& advice : kInstallAdvice) {
      if (contains(ids, advice.id)) return advice;
    }
  }
  return kAdviceElsewhere;
}

}  // namespace

std::string how_to_install(Software software, std::string_view os_release) {
  const InstallAdvice& advice = advice_for(os_release);
  if (software == Software::opensm) return std::string(advice.opensm);
  return std::string(software == Software::ibsim ? advice.ibsim : advice.umad2sim);
}

std::string how_to_install(Software software) {
  return how_to_install(software, try_read_file("/etc/os-release").value_or(""));
}

}  // namespace ibccsweep
