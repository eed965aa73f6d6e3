#pragma once

#include <set>

#include "cc/tuning_space.hpp"
#include "operate/scenario.hpp"

// How long a scenario is simulated.
namespace ibccsweep::tuning {

/// The time of one round of a collective, or of one burst of every flow, if the hosts' own links
/// were all that held it up.
Seconds ideal_round(const FlowGroup& group, Gbps link, const Assumptions& model);

/// Rounds up, so that a campaign file can state the time exactly.
Seconds in_whole_microseconds(Seconds span);

/// Gives the scenario the times of a first look at its flows. `slowness` is the mechanism's.
void set_first_look(Scenario& scenario, Gbps link, double slowness);

/// Shortens the rests, and then the rounds, of its slowest groups until a first look is affordable.
/// Returns the names of the groups that have changed.
std::set<std::string> scale_down(Scenario& scenario, Gbps link, double slowness);

/// The same scenario for up to `factor` times as long, as far as the limit on packets allows.
Scenario lengthened(Scenario scenario, unsigned factor);

/// The same scenario, with a window that grows until its flows are steady or `packets` are sent.
Scenario until_settled(Scenario scenario, double packets);

}  // namespace ibccsweep::tuning
