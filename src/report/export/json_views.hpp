#pragma once

#include "results/analysis/best.hpp"
#include "results/analysis/comparison.hpp"
#include "results/analysis/congestion.hpp"
#include "results/analysis/inspection.hpp"
#include "results/analysis/point_trials.hpp"
#include "results/analysis/recommendation.hpp"
#include "results/analysis/run_status.hpp"
#include "sweep/search/run_plan.hpp"
#include "workload/parsers/output.hpp"

// These functions give what the commands print with --json.

namespace ibccsweep {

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

}  // namespace ibccsweep
