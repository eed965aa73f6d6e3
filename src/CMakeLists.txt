# Each folder is a library that names what it uses. Data flows down this list.
component(support  PUBLIC fmt::fmt PRIVATE spdlog::spdlog PkgConfig::re2 PkgConfig::xxhash SQLite::SQLite3)
component(cc       USES support)
component(topology USES support)
component(parsers  USES support)
component(process  USES support PRIVATE Boost::filesystem Threads::Threads)
component(opensm   USES cc process)
component(campaign USES opensm parsers topology PRIVATE yaml-cpp)
component(search   USES campaign)
component(fabric   USES cc process topology PRIVATE PkgConfig::ibmad PkgConfig::ibumad PkgConfig::ibverbs ${CMAKE_DL_LIBS})
component(emulator USES fabric)
component(restore  USES fabric opensm PRIVATE Boost::headers nlohmann_json::nlohmann_json)
component(workload USES campaign)
component(index    USES fabric search PRIVATE nlohmann_json::nlohmann_json)
component(report   USES index PRIVATE nlohmann_json::nlohmann_json)
component(run      USES emulator report restore workload)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(ibccsweep ${cli_sources})
target_link_libraries(ibccsweep PRIVATE ibccsweep_run ibccsweep_warnings CLI11::CLI11)

target_compile_definitions(ibccsweep_run PUBLIC IBCCSWEEP_VERSION="${PROJECT_VERSION}")
# Boost.Process offers vfork only where POSIX still lists it; Linux has it regardless.
target_compile_definitions(ibccsweep_process PRIVATE BOOST_POSIX_HAS_VFORK=1)
target_compile_definitions(ibccsweep_emulator
  PRIVATE IBCCSWEEP_LIBRARY_ARCHITECTURE="${CMAKE_LIBRARY_ARCHITECTURE}")
