add_library(ibccsweep_warnings INTERFACE)
target_compile_options(ibccsweep_warnings INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wnon-virtual-dtor
  -Wno-missing-field-initializers  # designated initialisers leave out what has a default
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>  # GCC bug 105329: false alarms inside std::string
  $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>  # takes the sources of a unit for headers
  $<$<BOOL:${IBCCSWEEP_WERROR}>:-Werror>)

# component(NAME [USES components...] [PUBLIC libraries...] [PRIVATE libraries...])
# Makes the folder src/NAME the static library ibccsweep_NAME.
function(component name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;PUBLIC;PRIVATE")
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(TRANSFORM arg_USES PREPEND ibccsweep_)
  add_library(ibccsweep_${name} STATIC ${sources})
  target_include_directories(ibccsweep_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(ibccsweep_${name}
    PUBLIC ${arg_USES} ${arg_PUBLIC}
    PRIVATE ${arg_PRIVATE} ibccsweep_warnings)
endfunction()

# traffic_program(NAME [SOURCES files...] LINKS libraries...)
# Makes the folder src/traffic/NAME the program ibccsweep-NAME. It runs on every host, so it needs
# no library that it does not call.
function(traffic_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
  file(GLOB sources CONFIGURE_DEPENDS traffic/${name}/*.cpp)
  add_executable(ibccsweep-${name} ${sources} ${arg_SOURCES})
  target_link_libraries(ibccsweep-${name} PRIVATE ibccsweep_traffic ibccsweep_warnings ${arg_LINKS})
  target_link_options(ibccsweep-${name} PRIVATE LINKER:--as-needed)
  install(TARGETS ibccsweep-${name} COMPONENT main)
endfunction()

# embedded_assets(name=path...)
# Makes the library ibccsweep_assets, which holds those text files.
function(embedded_assets)
  list(TRANSFORM ARGN REPLACE "^[^=]+=(.*)$" "\\1" OUTPUT_VARIABLE files)
  list(JOIN ARGN "|" assets)
  set(script ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  add_custom_command(OUTPUT assets.cpp DEPENDS ${files} ${script} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=assets.cpp "-DASSETS=${assets}" -P ${script})
  add_library(ibccsweep_assets STATIC assets.cpp)
  target_include_directories(ibccsweep_assets PUBLIC ${PROJECT_SOURCE_DIR}/src)
endfunction()
