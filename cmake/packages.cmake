# How CPack makes the .deb, the RPM and the tarball. scripts/package builds their programs.
set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} ibccsweep main /)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME ibccsweep-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The ibccsweep maintainers <root@localhost>" CACHE STRING
  "Who answers for the package")
set(CPACK_PACKAGE_DESCRIPTION "For each point of a sweep, ibccsweep has OpenSM apply the settings, reads them
back, runs traffic and records the result. Then it puts the fabric back as it
found it. A packet model screens settings beforehand.")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
# Never opensm, whose package starts a subnet manager on every port. Its libraries start nothing.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ibsim-utils, libumad2sim0, libopensm9, libosmcomp5, libosmvendor5, libwrap0")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "infiniband-diags, libopenmpi-dev, openssh-client, perftest")

# The RPM requires libraries by their file names, which are the same on every distribution.
set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
set(CPACK_RPM_PACKAGE_GROUP Applications/System)
set(CPACK_RPM_PACKAGE_VENDOR ${CPACK_PACKAGE_CONTACT})
set(CPACK_RPM_PACKAGE_REQUIRES "bash, diffutils")
set(CPACK_RPM_COMPRESSION_TYPE gzip)
set(CPACK_RPM_SPEC_MORE_DEFINE "%define _build_id_links none
%define __os_install_post %{nil}
%define _buildhost localhost
%define __requires_exclude_from ^/usr/share/")
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION /usr/share/man /usr/share/man/man1 /usr/share/man/man5)

if(IBCCSWEEP_TOOLCHAIN)
  set(CPACK_GENERATOR DEB RPM TGZ)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.28), libibmad5, libibumad3, libibverbs1 (>= 28)")
else()
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
