# ibccsweep-mpi. Only calls.c depends on MPI. The rest is installed as one archive, with which
# ibccsweep-build-mpi links the program at a site. src/CMakeLists.txt includes this.
get_directory_property(components BUILDSYSTEM_TARGETS)
list(FILTER components INCLUDE REGEX "^ibccsweep_")
list(TRANSFORM components REPLACE "(.+)" "$<TARGET_FILE:\\1>" OUTPUT_VARIABLE archives)

file(GLOB sources CONFIGURE_DEPENDS traffic/mpi/*.cpp)
add_library(mpi_objects OBJECT ${sources})
target_link_libraries(mpi_objects PUBLIC ibccsweep_traffic PRIVATE ibccsweep_warnings)

if(MPI_C_FOUND)
  add_executable(ibccsweep-mpi traffic/mpi/calls.c)
  target_link_libraries(ibccsweep-mpi PRIVATE mpi_objects MPI::MPI_C)
  target_compile_options(ibccsweep-mpi PRIVATE -Wall -Wextra -Wpedantic $<$<BOOL:${IBCCSWEEP_WERROR}>:-Werror>)
  target_link_options(ibccsweep-mpi PRIVATE LINKER:--as-needed)
  install(TARGETS ibccsweep-mpi COMPONENT unpackaged)
endif()

# A partial link keeps what main needs. Older linkers warn of the note that is removed.
set(parts ${PROJECT_BINARY_DIR}/lib/ibccsweep/mpi)
add_custom_command(OUTPUT ${parts}/libibccsweep-mpi.a VERBATIM COMMAND_EXPAND_LISTS
  DEPENDS mpi_objects $<TARGET_OBJECTS:mpi_objects> ${components}
  COMMAND ${CMAKE_CXX_COMPILER} -r -nostdlib -o mpi.o $<TARGET_OBJECTS:mpi_objects>
    -Wl,--gc-sections,--undefined=main,--start-group ${archives} ${mpi_prebuilt_libraries} -Wl,--end-group
  COMMAND ${CMAKE_OBJCOPY} --strip-debug --remove-section=.note.gnu.property mpi.o
  COMMAND ${CMAKE_AR} rcs ${parts}/libibccsweep-mpi.a mpi.o)
add_custom_target(mpi_archive ALL DEPENDS ${parts}/libibccsweep-mpi.a)

file(MAKE_DIRECTORY ${parts})
configure_file(traffic/mpi/calls.c ${parts} COPYONLY)
configure_file(traffic/mpi/calls.h ${parts} COPYONLY)
configure_file(traffic/mpi/ibccsweep-build-mpi.in ${PROJECT_BINARY_DIR}/bin/ibccsweep-build-mpi @ONLY)
install(DIRECTORY ${parts} DESTINATION lib/ibccsweep COMPONENT main)
install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/ibccsweep-build-mpi TYPE BIN COMPONENT main)
