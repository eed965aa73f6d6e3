#pragma once

#include <deque>

#include "support/process/child.hpp"
#include "traffic/transport.hpp"
#include "workload/flows/options.hpp"
#include "workload/parsers/output.hpp"

namespace ibccsweep {

/// Runs each flow as an ib_write_bw server and client, which do all the sending and measuring. The
/// clients start together once every server listens, and their output is passed on as it is.
class PerftestTransport : public Transport {
 public:
  /// `port_arguments` name this rank's device to ib_write_bw.
  PerftestTransport(const TrafficOptions& options, Strings port_arguments, std::string port_name,
                    PartitionTable partitions)
      : options_(options),
        port_arguments_(std::move(port_arguments)),
        port_name_(std::move(port_name)),
        partitions_(std::move(partitions)) {}

  [[nodiscard]] std::string describe() const override { return "ib_write_bw on " + port_name_; }
  [[nodiscard]] std::vector<PartitionTable> partitions() const override { return {partitions_}; }
  Strings open(std::vector<FlowEnd> ends) override;
  void connect(const Strings& peers) override;
  void run(Window& window) override;
  void close() override;

 private:
  class Process {
   public:
    Process(const FlowEnd& end, std::size_t its_index, Strings arguments);

    /// Returns whether the process has ended. Throws Error if it has failed.
    [[nodiscard]] bool has_ended() const;
    [[nodiscard]] std::string text() const;
    /// The rate in each row so far.
    [[nodiscard]] std::vector<double> rates() const;
    [[noreturn]] void fail(std::string_view how) const;

    std::size_t index;  ///< of its end
    bool is_client;

   private:
    std::string name_;
    Descriptor output_ = memory_file();
    Child child_;
  };

  void start(std::size_t index, const std::string& port);
  void start_clients();
  /// Returns once `done` holds for every process.
  void await(const std::function<bool(const Process&)>& done) const;
  void run_for_set_time(Window& window);
  void run_until_told(Window& window);

  const TrafficOptions& options_;
  Strings port_arguments_;
  std::string port_name_;
  PartitionTable partitions_;
  std::vector<FlowEnd> ends_;
  Strings server_ports_;
  std::deque<Process> processes_;
};

}  // namespace ibccsweep
