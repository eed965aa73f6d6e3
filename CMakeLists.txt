cmake_minimum_required(VERSION 3.20)
project(ibccsweep VERSION 0.1.0 LANGUAGES C CXX)

option(IBCCSWEEP_TESTS "Build the tests" OFF)
option(IBCCSWEEP_WERROR "Treat compiler warnings as errors" OFF)
option(IBCCSWEEP_FUZZ "Build the fuzzer, with sanitizers; needs clang" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/dependencies.cmake)
include(cmake/component.cmake)

if(IBCCSWEEP_FUZZ)
  add_compile_options(-O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
                      -D_GLIBCXX_ASSERTIONS)
  add_executable(parsers_fuzzer tests/fuzz/parsers_fuzzer.cpp)
  target_link_libraries(parsers_fuzzer PRIVATE ibccsweep_parsers)
  target_link_options(parsers_fuzzer PRIVATE -fsanitize=fuzzer,address,undefined)
endif()

add_subdirectory(src)

if(IBCCSWEEP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
