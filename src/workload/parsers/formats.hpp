#pragma once

#include "workload/parsers/output.hpp"

// Each format has its own file. A new format also needs a line here and a row in output.cpp.
namespace ibccsweep {

using FormatReader = void(const Lines& lines, const ParserOptions& options,
                          BenchmarkOutput& output);

FormatReader read_perftest;
FormatReader read_osu;
FormatReader read_imb;
FormatReader read_mpigraph;
FormatReader read_mpibench;
FormatReader read_gpcnet;
FormatReader read_lst;
FormatReader read_nccl;
FormatReader read_linktest;
FormatReader read_flows;

}  // namespace ibccsweep
