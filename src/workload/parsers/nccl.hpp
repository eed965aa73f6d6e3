#pragma once

#include <string>
#include <string_view>

#include "workload/parsers/output.hpp"

// What the readers of nccl-tests' table and of its JSON file share.
namespace ibccsweep {

/// One run of a program of nccl-tests. It takes the rows, and checks that they measured a fabric.
class NcclRun {
 public:
  explicit NcclRun(BenchmarkOutput& output) : output_(output) {}

  /// Sets the operation of the next rows from a program's name, such as `build/all_reduce_perf`.
  void set_program(std::string_view program);
  /// `row` has the table's names for its columns, such as `busbw_gbps` and `in_place_wrong`.
  void add_row(Values row);
  /// Warns of the last error that NCCL recorded in a run that still finished.
  void note_last_error(std::string_view error);
  /// Fails the output if no data left a rank. The next row belongs to a new run.
  void close(bool had_one_rank);

 private:
  BenchmarkOutput& output_;
  std::string operation_;
  bool only_copied_ = false;  ///< data moved, but none of it between ranks
};

/// Reads the files that `-J` writes, with any text before, between and after them.
void read_nccl_json(const Lines& lines, BenchmarkOutput& output);

}  // namespace ibccsweep
