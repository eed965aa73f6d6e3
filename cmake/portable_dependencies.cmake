# The libraries of dependencies.cmake, for the packages: all are linked statically, except rdma-core's.
set(debian_libraries /usr/lib/x86_64-linux-gnu)

# library(TARGET [files and flags to link...])
function(library target)
  add_library(${target} INTERFACE IMPORTED)
  target_link_libraries(${target} INTERFACE ${ARGN})
endfunction()

find_package(Threads REQUIRED)
add_library(ibccsweep_fmt STATIC packaging/fmt.cpp)
target_compile_options(ibccsweep_fmt PRIVATE -Wno-stringop-overflow)  # a false alarm of GCC 12
add_library(fmt::fmt ALIAS ibccsweep_fmt)

library(Boost::headers)
library(Boost::filesystem ${debian_libraries}/libboost_filesystem.a)
library(CLI11::CLI11)
library(Eigen3::Eigen)
target_include_directories(Eigen3::Eigen INTERFACE /usr/include/eigen3)
library(nlohmann_json::nlohmann_json)
library(pugixml::pugixml ${debian_libraries}/libpugixml.a)
library(spdlog::spdlog fmt::fmt)
target_compile_definitions(spdlog::spdlog INTERFACE SPDLOG_FMT_EXTERNAL)
target_compile_options(spdlog::spdlog INTERFACE -Wno-array-bounds -Wno-stringop-overflow)  # likewise
library(SQLite::SQLite3 ${debian_libraries}/libsqlite3.a ${CMAKE_DL_LIBS})
library(PkgConfig::re2 ${debian_libraries}/libre2.a)
library(PkgConfig::xxhash ${debian_libraries}/libxxhash.a)
set(LIBCSV ${debian_libraries}/libcsv.a)
# Debian's build of yaml-cpp needs glibc 2.32.
library(yaml-cpp ${IBCCSWEEP_TOOLCHAIN}/lib/libyaml-cpp.a)

foreach(name ibmad ibumad ibverbs)
  library(PkgConfig::${name} ${IBCCSWEEP_TOOLCHAIN}/lib/lib${name}.so)
endforeach()
add_link_options(LINKER:--allow-shlib-undefined)  # libibverbs needs libnl, which the toolchain lacks
add_link_options(-specs=builtin.specs)  # the specs of conda-forge would add the toolchain as an RPATH
set(CMAKE_SKIP_RPATH ON)
set(CMAKE_LIBRARY_ARCHITECTURE x86_64-linux-gnu)

# The archive of ibccsweep-mpi takes these in, so that a site needs no C++ library.
set(mpi_prebuilt_libraries $<TARGET_FILE:ibccsweep_fmt> ${debian_libraries}/libre2.a
  ${debian_libraries}/libxxhash.a -l:libstdc++.a)
