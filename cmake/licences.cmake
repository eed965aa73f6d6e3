# The packages ship the licence of every library that is built into their programs.
set(licences ${CMAKE_INSTALL_DOCDIR}/licences)
foreach(package libboost1.74-dev libcli11-dev libcsv-dev libeigen3-dev libfmt-dev libibverbs-dev libjs-chart.js
                libpugixml-dev libre2-dev libspdlog-dev libsqlite3-dev libxxhash-dev libyaml-cpp-dev
                nlohmann-json3-dev)
  string(REGEX REPLACE "-dev$" "" name ${package})
  get_filename_component(copyright /usr/share/doc/${package}/copyright REALPATH)
  install(FILES ${copyright} DESTINATION ${licences} RENAME ${name})
endforeach()
install(FILES ${IBCCSWEEP_TOOLCHAIN}/share/licenses/gcc/RUNTIME.LIBRARY.EXCEPTION
  DESTINATION ${licences} RENAME libstdc++)

# Debian's files refer to these texts, which other distributions do not have.
set(texts Apache-2.0 GPL-2 GPL-3 LGPL-2.1 MPL-2.0)
list(TRANSFORM texts PREPEND /usr/share/common-licenses/)
install(FILES ${texts} DESTINATION ${licences}/common-licenses)
