#include "support/process/programs.hpp"
#include "tests/helpers.hpp"

namespace ibccsweep {
namespace {

TEST(Distribution, DebianAndItsDerivativesSplitIbsimInTwo) {
  for (const char* release : {"ID=debian\n", "NAME=\"Ubuntu\"\nID=ubuntu\nID_LIKE=debian\n"}) {
    EXPECT_THAT(how_to_install(Software::ibsim, release), HasSubstr("apt install ibsim-utils"));
    EXPECT_THAT(how_to_install(Software::umad2sim, release), HasSubstr("apt install libumad2sim0"));
    EXPECT_THAT(how_to_install(Software::opensm, release), HasSubstr("starts a subnet manager"));
  }
}

TEST(Distribution, RpmDistributionsHaveOnePackageForIbsim) {
  const char* rocky = "ID=\"rocky\"\nID_LIKE=\"rhel centos fedora\"\n";
  EXPECT_THAT(how_to_install(Software::opensm, rocky), HasSubstr("(dnf install opensm)"));
  EXPECT_THAT(how_to_install(Software::umad2sim, rocky), HasSubstr("(dnf install ibsim)"));
  EXPECT_THAT(how_to_install(Software::ibsim, "ID='sles'\nID_LIKE='suse'"),
              HasSubstr("(zypper install ibsim)"));
}

TEST(Distribution, AnUnknownOneGetsNoPackageName) {
  EXPECT_EQ(how_to_install(Software::opensm, ""), "install OpenSM");
  EXPECT_EQ(how_to_install(Software::umad2sim, "ID=arch\nVARIANT_ID=debian\n"), "install ibsim");
}

}  // namespace
}  // namespace ibccsweep
