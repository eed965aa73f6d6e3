file(GLOB_RECURSE assets RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/configs/* ${PROJECT_SOURCE_DIR}/experiments/* ${PROJECT_SOURCE_DIR}/templates/*)
list(TRANSFORM assets REPLACE "(.+)" "\\1=${PROJECT_SOURCE_DIR}/\\1")
embedded_assets(${assets} chart.js=${IBCCSWEEP_CHART_JS})

# Each folder is a library that names what it uses. Data flows down this list.
component(support  PUBLIC fmt::fmt Threads::Threads PRIVATE Boost::headers spdlog::spdlog PkgConfig::re2 PkgConfig::xxhash SQLite::SQLite3)
component(cc       USES support)
component(topology USES support)
component(flows    USES topology)
component(model    USES cc flows)
component(parsers  USES support)
component(process  USES support PRIVATE Boost::filesystem)
component(traffic  USES flows process)
component(opensm   USES cc process)
component(campaign USES model opensm parsers PRIVATE yaml-cpp)
component(search   USES campaign PRIVATE Eigen3::Eigen)
component(fabric   USES cc process topology PRIVATE PkgConfig::ibmad PkgConfig::ibumad ${CMAKE_DL_LIBS})
component(emulator USES fabric)
component(restore  USES fabric opensm PRIVATE Boost::headers nlohmann_json::nlohmann_json)
component(workload USES campaign)
component(index    USES fabric search PRIVATE Boost::headers nlohmann_json::nlohmann_json)
component(report   USES assets index PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml)
component(study    USES report PRIVATE ${LIBCSV})
component(library  USES assets campaign PRIVATE nlohmann_json::nlohmann_json)
component(run      USES emulator report restore workload)

# The traffic programs must not need SQLite, nor what only ibccsweep itself uses.
set_source_files_properties(support/sqlite.cpp support/expression.cpp support/log.cpp process/spawn.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(ibccsweep ${cli_sources})
target_link_libraries(ibccsweep PRIVATE ibccsweep_library ibccsweep_run ibccsweep_study ibccsweep_warnings CLI11::CLI11)

if(TARGET PkgConfig::ibverbs)
  traffic_program(verbs LINKS PkgConfig::ibverbs)
  traffic_program(perftest SOURCES traffic/verbs/rdma_port.cpp LINKS ibccsweep_parsers PkgConfig::ibverbs)
  target_link_libraries(ibccsweep_fabric PRIVATE PkgConfig::ibverbs)
  target_compile_definitions(ibccsweep_fabric PRIVATE IBCCSWEEP_HAS_VERBS)
endif()
include(${PROJECT_SOURCE_DIR}/cmake/mpi_program.cmake)

target_compile_definitions(ibccsweep_index PUBLIC IBCCSWEEP_VERSION="${PROJECT_VERSION}")
target_compile_definitions(ibccsweep_traffic PRIVATE IBCCSWEEP_VERSION="${PROJECT_VERSION}")
# Boost.Process offers vfork only where POSIX still lists it; Linux has it regardless.
target_compile_definitions(ibccsweep_process PRIVATE BOOST_POSIX_HAS_VFORK=1)
target_compile_definitions(ibccsweep_emulator
  PRIVATE IBCCSWEEP_LIBRARY_ARCHITECTURE="${CMAKE_LIBRARY_ARCHITECTURE}")
