cmake_minimum_required(VERSION 3.20)
project(ibccsweep VERSION 1.1.0 LANGUAGES C CXX
        DESCRIPTION "Sweeps InfiniBand congestion control settings")

option(IBCCSWEEP_MPI "Build ibccsweep-mpi, if MPI is found" ON)
option(IBCCSWEEP_VERBS "Build ibccsweep-verbs and ibccsweep-perftest, if libibverbs is found" ON)
option(IBCCSWEEP_TESTS "Build the tests" OFF)
# With the compiler that the tests use, their build is then the same as a user's, and is not repeated.
string(REGEX MATCH "^GNU 12\\." is_tested_compiler "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
if(is_tested_compiler AND NOT IBCCSWEEP_TOOLCHAIN)
  set(werror_default ON)
endif()
option(IBCCSWEEP_WERROR "Treat compiler warnings as errors" ${werror_default})
# Most of a small file's time goes on the standard headers, so each folder is compiled as one unit.
# The price: names that are local to a file must be unique in its folder.
option(CMAKE_UNITY_BUILD "Compile each folder as one unit" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
option(IBCCSWEEP_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(IBCCSWEEP_FUZZ "Build the fuzzers, with those sanitizers; needs clang" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(GNUInstallDirs)
if(IBCCSWEEP_TOOLCHAIN)  # set by packaging/toolchain.cmake
  include(cmake/portable_dependencies.cmake)
else()
  include(cmake/dependencies.cmake)
endif()
find_program(LOWDOWN lowdown DOC "Makes the manual pages")
find_file(IBCCSWEEP_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED
  DOC "Chart.js 3, which goes into each report")

include(cmake/component.cmake)

if(IBCCSWEEP_SANITIZE OR IBCCSWEEP_FUZZ)
  set(CMAKE_CXX_FLAGS_RELEASE "-O0 -g1")
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
  # Static, since ibsim's preloaded library would otherwise come before them.
  add_link_options("$<$<CXX_COMPILER_ID:GNU>:-static-libasan;-static-libubsan>")
endif()
if(IBCCSWEEP_FUZZ)
  add_compile_options(-O1 -fsanitize=fuzzer-no-link)
  add_subdirectory(tests/fuzz)
endif()

add_subdirectory(src)
include(cmake/install.cmake)
include(cmake/packages.cmake)
if(IBCCSWEEP_SANITIZE)
  target_compile_options(ibccsweep_sweep_search PRIVATE -O1)  # Eigen crawls without
endif()

if(IBCCSWEEP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
