#pragma once

#include <string>

#include "results/analysis/best.hpp"
#include "results/analysis/comparison.hpp"
#include "results/analysis/inspection.hpp"
#include "results/analysis/point_setup.hpp"
#include "results/analysis/recommendation.hpp"
#include "results/analysis/run_status.hpp"
#include "results/index/results.hpp"
#include "sweep/search/run_plan.hpp"
#include "workload/parsers/output.hpp"

// What the commands print for other programs.
namespace ibccsweep {

struct HotspotReport;
struct WatchSummary;

// These functions give what the commands print with --json.

std::string to_json(const Best& view);
std::string to_json(const Comparison& comparison);
std::string to_json(const RunStatus& view);
std::string to_json(const Topology& topology);
std::string to_json(const BenchmarkOutput& output);
std::string to_json(const Plan& plan);
std::string to_json(const Inspection& found);
std::string to_json(const HotspotReport& report);
std::string to_json(const Recommendation& answer);
std::string to_json(const PointView& view);

/// For node_exporter's textfile collector. However large the fabric, it names at most 20 ports.
std::string to_prometheus(const Inspection& found, WallTime now);

/// The same for a watch. It names at most 20 roots and 20 jobs.
std::string to_prometheus(const HotspotReport& report);

/// Reads what `to_json` has written of a watch. Throws InputError.
WatchSummary read_watch_summary(const Source& source);

/// A test case for each trial, and for each of its expectations.
std::string to_junit(const Results& results);

/// The timeline, for the Jedule viewer.
std::string to_jedule(const Results& results);

}  // namespace ibccsweep
