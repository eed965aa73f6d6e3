find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# Unit tests: tests/ mirrors src/.
file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER unit_sources EXCLUDE REGEX "/(fuzz|mechanism|preload)/")
add_executable(unit_tests ${unit_sources})
target_include_directories(unit_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(unit_tests PRIVATE -O0)
set_target_properties(unit_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 12)
target_compile_definitions(unit_tests PRIVATE PROJECT_DIRECTORY="${PROJECT_SOURCE_DIR}")
target_link_libraries(unit_tests PRIVATE ibccsweep_cli ibccsweep_traffic ibccsweep_warnings PkgConfig::ibmad
  GTest::gmock GTest::gtest_main rapidcheck)
gtest_discover_tests(unit_tests DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600 LABELS unit)

# An ibccsweep with one more mechanism, for scenarios/mechanism_test.sh.
add_executable(ibccsweep-with-pause mechanism/pause.cpp)
target_compile_options(ibccsweep-with-pause PRIVATE -O0)
target_link_libraries(ibccsweep-with-pause PRIVATE ibccsweep_cli ibccsweep_warnings)

# Closes a window between two trials, for scenarios/window_test.sh.
if(NOT IBCCSWEEP_SANITIZE)
  add_library(closing_window MODULE preload/closing_window.cpp)
  set_target_properties(closing_window PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  target_link_libraries(closing_window PRIVATE ibccsweep_warnings ${CMAKE_DL_LIBS})
endif()

# Scenarios drive the real program as a user would: one test per `test_` function.
file(GLOB scenario_files CONFIGURE_DEPENDS scenarios/*_test.sh)
foreach(file IN LISTS scenario_files)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  get_filename_component(suite ${file} NAME_WE)
  string(REGEX REPLACE "_test$" "" suite ${suite})
  file(STRINGS ${file} functions REGEX "^test_[a-z0-9_]+\\(\\)")
  foreach(function IN LISTS functions)
    string(REGEX REPLACE "^test_([a-z0-9_]+).*" "\\1" name "${function}")
    add_test(NAME ${suite}.${name}
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/scenarios/run ${PROJECT_BINARY_DIR} ${file} ${name})
    set_tests_properties(${suite}.${name} PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77)
  endforeach()
endforeach()
