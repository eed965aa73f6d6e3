#pragma once

#include <functional>
#include <span>

#include "traffic/team.hpp"
#include "traffic/transport.hpp"
#include "workload/flows/options.hpp"

namespace ibccsweep {

/// Takes one rank through every step of the plan. The leader prints the report.
void run_session(const TrafficOptions& options, std::string_view source, Team& team,
                 Transport& transport);

/// The `main` of `ibccsweep-<source>`: reads the command line, calls `work`, and turns what that
/// throws into a message and an exit status.
int traffic_main(std::string_view source, std::span<char*> command_line,
                 const std::function<void(const TrafficOptions&)>& work);

}  // namespace ibccsweep
