#include "traffic/perftest/perftest_transport.hpp"

#include <unistd.h>

#include <csignal>
#include <numeric>

#include "support/signals.hpp"
#include "traffic/sockets.hpp"
#include "workload/flows/limits.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

BenchmarkOutput read_perftest_output(const std::string& text) {
  BenchmarkFormat format = find_format("perftest");
  format.zero_is_a_result = true;  // one flow of many can be starved
  return format.parse(text);
}

}  // namespace

PerftestTransport::Process::Process(const FlowEnd& end, std::size_t its_index, Strings arguments)
    : index(its_index),
      is_client(end.sends),
      name_(fmt::format("{}: the ib_write_bw {}", end.label, end.sends ? "client" : "server")),
      child_({.arguments = std::move(arguments),
              .output = output_.get(),
              .errors = output_.get(),
              .own_session = false,
              .death_signal = SIGKILL}) {}

bool PerftestTransport::Process::has_ended() const {
  const auto status = child_.status();
  if (status && !status->ok()) fail(status->text());
  return status.has_value();
}

std::string PerftestTransport::Process::text() const {
  return read_file(path_of_descriptor(output_.get()));
}

std::vector<double> PerftestTransport::Process::rates() const {
  std::vector<double> found;
  for (const Values& row : read_perftest_output(text()).rows) {
    if (const auto rate = find_in(row, "gbps")) found.push_back(rate->number.value_or(0));
  }
  return found;
}

void PerftestTransport::Process::fail(std::string_view how) const {
  const Strings problems = read_perftest_output(text()).problems;
  write_all(STDERR_FILENO, text(), "standard error");
  const bool named = !problems.empty() && !problems.front().starts_with("there is no result");
  throw Error("{} {}: {}", name_, how, named ? problems.front() : last_line(text()));
}

Strings PerftestTransport::open(std::vector<FlowEnd> ends) {
  allow_many_descriptors();
  ends_ = std::move(ends);
  Strings lines(ends_.size(), "-");
  for (std::size_t index = 0; index < ends_.size(); ++index) {
    if (ends_[index].sends) continue;
    // The servers start one at a time, so that no two are offered the same free port.
    const unsigned port = port_of(listen_on(0, true));
    lines[index] = std::to_string(port);
    start(index, lines[index]);
    // ib_write_bw says "waiting" before it listens, and would take a test connection for a client.
    for (const Backoff backoff; !is_listened_on(port); backoff.pause()) {
      if (processes_.back().has_ended()) {
        processes_.back().fail("ended before its client connected");
      }
    }
  }
  return lines;
}

void PerftestTransport::start(std::size_t index, const std::string& port) {
  const FlowEnd& end = ends_[index];
  const auto text = [](auto number) { return std::to_string(number); };
  // --report_gbits is not passed, because the default unit has a hundred times its resolution.
  Strings line{"ib_write_bw", "-F",
               "-p",          port,
               "-s",          text(end.shape.message_bytes),
               "-S",          text(end.shape.service_level),
               "-q",          text(end.shape.queue_pairs)};
  line.insert(line.end(), port_arguments_.begin(), port_arguments_.end());
  line.push_back("--pkey_index=" + text(end.partition_indices.front()));
  if (end.shape.depth) line.insert(line.end(), {"-t", text(*end.shape.depth)});
  if (options_.until_input) {
    line.insert(line.begin(), {"stdbuf", "-oL"});
    line.insert(line.end(), {"--run_infinitely", "-D", "1"});
  } else {
    const PerftestTimes times(options_.plan);
    line.insert(line.end(), {"-D", text(times.total), "-f", text(times.margin)});
  }
  if (end.sends) line.push_back(options_.address_of(end.peer()));
  processes_.emplace_back(end, index, std::move(line));
}

void PerftestTransport::start_clients() {
  for (std::size_t index = 0; index < ends_.size(); ++index) {
    if (ends_[index].sends) start(index, server_ports_.at(index));
  }
}

void PerftestTransport::await(const std::function<bool(const Process&)>& done) const {
  for (;; pause_for(20ms)) {
    bool all = true;
    for (const Process& process : processes_) all = done(process) && all;
    if (all) return;
  }
}

void PerftestTransport::connect(const Strings& peers) {
  server_ports_ = peers;
  if (!options_.until_input) return;
  // Background load must be up when the window opens, and only a row proves that it is.
  start_clients();
  await([](const Process& process) {
    if (process.has_ended()) process.fail("ended early");
    return !process.is_client || !process.rates().empty();
  });
}

void PerftestTransport::run(Window& window) {
  if (options_.until_input) {
    run_until_told(window);
  } else {
    run_for_set_time(window);
  }
}

void PerftestTransport::run_for_set_time(Window& window) {
  start_clients();
  await([&](const Process& process) {
    window.tick();
    return process.has_ended();
  });
  for (const Process& process : processes_) {
    if (!process.is_client) continue;
    const BenchmarkOutput output = read_perftest_output(process.text());
    const auto rate = find_in(output.metrics, "gbps");
    if (!rate) process.fail("gave no result");
    window.set_rate(process.index, Gbps(rate->number.value_or(0)));
  }
}

/// A flow's rate is the mean of the rows printed within the window, or else the row before it.
void PerftestTransport::run_until_told(Window& window) {
  std::map<std::size_t, std::size_t> rows_before;
  await([&](const Process& process) {
    if (process.has_ended()) process.fail("ended early");
    const bool open = window.tick();
    if (process.is_client && !rows_before.contains(process.index) &&
        (window.is_measuring() || !open)) {
      rows_before[process.index] = process.rates().size();
    }
    return !open;
  });
  for (const Process& process : processes_) {
    if (!process.is_client) continue;
    const auto all = process.rates();
    const auto rows = std::span(all).subspan(std::min(rows_before[process.index], all.size() - 1));
    window.set_rate(process.index,
                    Gbps(std::reduce(rows.begin(), rows.end()) / static_cast<double>(rows.size())));
  }
}

void PerftestTransport::close() {
  for (const Process& process : processes_) {
    if (!process.is_client) continue;
    write_all(STDERR_FILENO, fmt::format("# {}\n{}", ends_[process.index].label, process.text()),
              "standard error");
  }
  processes_.clear();
}

}  // namespace ibccsweep
