find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS filesystem)
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(spdlog REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(yaml-cpp REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(ibmad REQUIRED IMPORTED_TARGET libibmad)
pkg_check_modules(ibumad REQUIRED IMPORTED_TARGET libibumad)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

if(IBCCSWEEP_MPI)
  find_package(MPI COMPONENTS C)
endif()
# What ibccsweep-build-mpi links besides MPI.
set(mpi_site_libraries "-Wl,--as-needed -lspdlog -lfmt -lre2 -lxxhash -lstdc++")
if(IBCCSWEEP_VERBS)
  pkg_check_modules(ibverbs IMPORTED_TARGET libibverbs)
endif()
find_library(LIBCSV csv REQUIRED)

# scripts/setup unpacks OpenSM into .deps where it is not installed. ibccsweep looks for that copy
# in ../libexec/ibccsweep, relative to its own binary.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/ibccsweep)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/.deps/opensm/usr/sbin/opensm
     ${PROJECT_BINARY_DIR}/libexec/ibccsweep/opensm SYMBOLIC)
