file(GLOB_RECURSE assets RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/configs/* ${PROJECT_SOURCE_DIR}/experiments/* ${PROJECT_SOURCE_DIR}/templates/*)
list(TRANSFORM assets REPLACE "(.+)" "\\1=${PROJECT_SOURCE_DIR}/\\1")
embedded_assets(${assets} chart.js=${IBCCSWEEP_CHART_JS})

# Each folder is a library that names what it uses, and may include only that and what that uses.
# Data flows down this list.
component(support          PUBLIC fmt::fmt Threads::Threads PRIVATE Boost::headers spdlog::spdlog PkgConfig::re2 PkgConfig::xxhash)
component(support/sql      USES support PRIVATE SQLite::SQLite3)
component(support/process  USES support PRIVATE Boost::filesystem)
component(topology         USES support)
component(formats          USES topology support/process PRIVATE PkgConfig::ibmad)
component(workload/flows   USES topology)
component(workload/launch  USES support/process)
component(workload/parsers USES support/sql PRIVATE nlohmann_json::nlohmann_json)
component(traffic          USES support/process workload/flows)
component(model            USES workload/flows)

component(cc               USES formats model)
component(cc/standard      USES cc HIDDEN)
component(cc/dcqcn         USES cc HIDDEN)
component(cc/policy        USES cc HIDDEN)
component(cc/registry      USES cc cc/standard cc/dcqcn cc/policy)

component(fabric/mad       USES cc support/process PRIVATE PkgConfig::ibmad PkgConfig::ibumad ${CMAKE_DL_LIBS})
component(fabric/opensm    USES formats support/process)
component(fabric/emulator  USES cc/registry fabric/mad fabric/opensm)
component(fabric/restore   USES cc/registry fabric/mad fabric/opensm PRIVATE Boost::headers nlohmann_json::nlohmann_json)

component(campaign          USES cc/registry workload/launch workload/parsers)
component(campaign/yaml     USES campaign fabric/opensm PRIVATE yaml-cpp)
component(campaign/starters USES campaign support/assets PRIVATE nlohmann_json::nlohmann_json)
component(workload          USES campaign fabric/restore)

component(results/index    USES campaign fabric/mad PRIVATE Boost::headers nlohmann_json::nlohmann_json)
component(results/analysis USES results/index PRIVATE Boost::headers)
component(results/hotspots USES results/analysis PRIVATE Boost::headers)
component(results/import   USES campaign/yaml results/analysis PRIVATE ${LIBCSV})

component(sweep/search     USES results/analysis PRIVATE Eigen3::Eigen)
component(sweep/checks     USES workload)
component(sweep/testbed    USES fabric/emulator results/index sweep/checks PRIVATE Boost::headers)
component(sweep            USES sweep/search sweep/testbed)

component(report           USES results/hotspots PRIVATE nlohmann_json::nlohmann_json)
component(report/terminal  USES report sweep/search)
component(report/export    USES report sweep/search PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml)
component(report/html      USES report/export support/assets PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml)

component(operate          USES campaign/yaml report/html report/terminal sweep)
component(operate/tune     USES operate)
component(operate/site     USES operate PRIVATE nlohmann_json::nlohmann_json)
component(operate/hotspots USES operate/site)
component(cli              USES campaign/starters operate/hotspots operate/tune results/import PRIVATE CLI11::CLI11)

# These folders only direct the work of others. At -O1 they compile in three fifths of the time.
if(CMAKE_CXX_FLAGS_RELEASE STREQUAL "-O2")
  foreach(folder cli operate_hotspots operate_site operate_tune campaign_starters campaign_yaml fabric_opensm fabric_restore
                 report_terminal results_import sweep_checks sweep_testbed workload_launch)
    target_compile_options(ibccsweep_${folder} PRIVATE $<$<CONFIG:Release>:-O1>)
  endforeach()
endif()

# The traffic programs must not need the libraries that only ibccsweep itself uses.
set_source_files_properties(support/log.cpp support/process/spawn.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(ibccsweep main.cpp)
target_link_libraries(ibccsweep PRIVATE ibccsweep_cli ibccsweep_warnings)

if(TARGET PkgConfig::ibverbs)
  traffic_program(verbs LINKS PkgConfig::ibverbs)
  traffic_program(perftest SOURCES traffic/verbs/rdma_port.cpp LINKS ibccsweep_workload_parsers PkgConfig::ibverbs)
  target_link_libraries(ibccsweep_fabric_mad PRIVATE PkgConfig::ibverbs)
  target_compile_definitions(ibccsweep_fabric_mad PRIVATE IBCCSWEEP_HAS_VERBS)
endif()
include(${PROJECT_SOURCE_DIR}/cmake/mpi_program.cmake)

target_compile_definitions(ibccsweep_results_index PUBLIC IBCCSWEEP_VERSION="${PROJECT_VERSION}")
target_compile_definitions(ibccsweep_traffic PRIVATE IBCCSWEEP_VERSION="${PROJECT_VERSION}")
# An enum goes into JSON by its name, never by its number.
target_compile_definitions(ibccsweep_support PUBLIC JSON_DISABLE_ENUM_SERIALIZATION=1)
# Boost.Process offers vfork only where POSIX still lists it; Linux has it regardless.
target_compile_definitions(ibccsweep_support_process PRIVATE BOOST_POSIX_HAS_VFORK=1)
target_compile_definitions(ibccsweep_fabric_emulator
  PRIVATE IBCCSWEEP_LIBRARY_ARCHITECTURE="${CMAKE_LIBRARY_ARCHITECTURE}")
