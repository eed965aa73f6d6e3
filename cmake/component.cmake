add_library(ibccsweep_warnings INTERFACE)
target_compile_options(ibccsweep_warnings INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wnon-virtual-dtor
  -Wno-missing-field-initializers  # designated initialisers leave out what has a default
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>  # GCC bug 105329: false alarms inside std::string
  $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>  # takes the sources of a unit for headers
  $<$<BOOL:${IBCCSWEEP_WERROR}>:-Werror>)

# component(FOLDER [HIDDEN] [USES folders...] [PUBLIC libraries...] [PRIVATE libraries...])
# Makes src/FOLDER a static library: ibccsweep_fabric_mad for fabric/mad. Its build fails if it
# includes a folder that it does not use, directly or through another. A HIDDEN folder may be
# included only by one that names it.
function(component folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "HIDDEN" "" "USES;PUBLIC;PRIVATE")
  string(REPLACE "/" "_" target ibccsweep_${folder})

  set(allowed ${folder} ${arg_USES})
  set(libraries ${arg_PUBLIC})
  foreach(used IN LISTS arg_USES)
    string(REPLACE "/" "_" library ibccsweep_${used})
    get_property(passed_on TARGET ${library} PROPERTY VISIBLE_FOLDERS)
    list(APPEND allowed ${passed_on})
    list(APPEND libraries ${library})
  endforeach()
  list(REMOVE_DUPLICATES allowed)

  file(GLOB files CONFIGURE_DEPENDS ${folder}/*.[ch]pp)
  set(script ${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake)
  list(JOIN allowed "|" allowed_text)
  add_custom_command(OUTPUT ${target}.checked DEPENDS ${files} ${script} VERBATIM
    COMMENT "Checking the includes of ${folder}"
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/${folder} -DALLOWED=${allowed_text} -P ${script}
    COMMAND ${CMAKE_COMMAND} -E touch ${target}.checked)

  add_custom_target(check_${target} DEPENDS ${target}.checked)

  add_library(${target} STATIC ${files})
  add_dependencies(${target} check_${target})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${target} PUBLIC ${libraries} PRIVATE ${arg_PRIVATE} ibccsweep_warnings)

  if(arg_HIDDEN)
    set_property(DIRECTORY APPEND PROPERTY HIDDEN_FOLDERS ${folder})
  endif()
  get_property(hidden DIRECTORY PROPERTY HIDDEN_FOLDERS)
  list(REMOVE_ITEM allowed ${hidden})
  set_property(TARGET ${target} PROPERTY VISIBLE_FOLDERS ${allowed})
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
# Makes the library ibccsweep_support_assets, which holds those text files.
function(embedded_assets)
  list(TRANSFORM ARGN REPLACE "^[^=]+=(.*)$" "\\1" OUTPUT_VARIABLE files)
  list(JOIN ARGN "|" assets)
  set(script ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  add_custom_command(OUTPUT assets.cpp DEPENDS ${files} ${script} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=assets.cpp "-DASSETS=${assets}" -P ${script})
  add_library(ibccsweep_support_assets STATIC assets.cpp)
  target_include_directories(ibccsweep_support_assets PUBLIC ${PROJECT_SOURCE_DIR}/src)
endfunction()
