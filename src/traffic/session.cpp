#include "traffic/session.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <map>
#include <numeric>
#include <thread>

#include "support/environment.hpp"
#include "support/files.hpp"
#include "support/signals.hpp"
#include "workload/flows/rails.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

void emit(std::string_view text) { write_all(STDOUT_FILENO, text, "standard output"); }

/// Splits a message about several flows into its lines, each of which starts with a flow number.
std::multimap<std::size_t, std::string_view> numbered_lines(std::string_view text) {
  std::multimap<std::size_t, std::string_view> lines;
  for (const auto line : words(text, "\n")) {
    const std::size_t blank = line.find(' ');
    lines.emplace(std::stoull(std::string(line.substr(0, blank))), line.substr(blank + 1));
  }
  return lines;
}

/// Reads a mean and a 99th percentile. Any other text stands for no time.
std::optional<RoundTime> parse_round_time(std::string_view text) {
  const auto numbers = words(text);
  if (numbers.size() != 2) return std::nullopt;
  return RoundTime{std::stod(std::string(numbers[0])), std::stod(std::string(numbers[1]))};
}

/// Any input but an empty line means stop, as does its end. Empty lines are the heartbeat.
bool input_says_stop() {
  for (char byte = 0; wait_readable(STDIN_FILENO, Clock::now());) {
    if (::read(STDIN_FILENO, &byte, 1) <= 0 || byte != '\n') return true;
  }
  return false;
}

class Session {
 public:
  Session(const TrafficOptions& options, Team& team, Transport& transport)
      : options_(options), plan_(options.plan), team_(team), transport_(transport) {}

  void run(std::string_view source) {
    if (team_.leads()) {
      emit(report_heading(source, plan_.flow_count(), plan_.steps(), plan_.warmup / plan_.steps()));
    }
    const std::string self = fmt::format("host {} is {}: {}\n", hosts_[team_.rank()], host_name(),
                                         transport_.describe());
    emit(join(team_.gather(self), ""));
    if (team_.leads()) {
      for (const std::string& text : transport_.warnings()) emit("warning: " + text + '\n');
    }
    ports_ = count_ports();
    offset_ = team_.clock_offset();
    began_ = Clock::now();
    for (step_ = 0; step_ < plan_.steps(); ++step_) run_step();
    if (team_.leads()) emit(kReportEnd);
  }

 private:
  void run_step() {
    flows_ = plan_.flows(step_);
    std::vector<FlowEnd> ends = flow_ends(plan_, flows_, team_.rank(), ports_);
    join_partitions(ends);
    transport_.connect(exchange(ends, transport_.open(ends)));

    const auto steps = static_cast<double>(plan_.steps());
    const Window::Times times{common_start(), plan_.warmup / steps, plan_.duration / steps,
                              options_.until_input};
    stopped_ = false;
    Window window(times, ends.size(), series_length(flows_.size() * plan_.steps()),
                  [this](bool measuring) { return watch(measuring); });
    std::this_thread::sleep_until(times.start);
    const Seconds late = Clock::now() - times.start - times.warmup;
    if (late > times.length / 2 && std::ranges::any_of(ends, &FlowEnd::sends)) {
      throw Error("{} woke up {} late for a measuring window of {}; lengthen the warm-up",
                  hosts_[team_.rank()], format_duration(late), format_duration(times.length));
    }
    transport_.run(window);
    // The leader must watch the window even if it only receives. Other receivers need not.
    while (team_.leads() && window.tick()) std::this_thread::sleep_for(20ms);
    if (options_.until_input && !stopped_) team_.scatter(Strings(team_.size()));

    team_.barrier();
    transport_.close();
    report(ends, window, late > times.length / 50 ? late : 0s);
  }

  /// Returns how many ports each rank sends from.
  std::vector<unsigned> count_ports() {
    std::vector<unsigned> ports(team_.size(), 1);
    if (std::ranges::max(wanted_rails(plan_)) == 1) return ports;
    const std::size_t own = std::max<std::size_t>(transport_.partitions().size(), 1);
    const Strings counts = team_.gather(std::to_string(own));
    const std::string all = team_.scatter(Strings(counts.size(), join(counts, " ")));
    std::ranges::transform(words(all), ports.begin(), [](std::string_view count) {
      return static_cast<unsigned>(std::stoul(std::string(count)));
    });
    return ports;
  }

  /// Both ends of a flow must be in one partition before either opens, so they swap their tables.
  void join_partitions(std::vector<FlowEnd>& ends) {
    const std::vector<PartitionTable> own = transport_.partitions();
    if (own.empty()) return;
    Strings tables;
    for (const PartitionTable& table : own) tables.push_back(table.text());
    const Strings peers = exchange(ends, Strings(ends.size(), join(tables, ",")));
    for (std::size_t i = 0; i < ends.size(); ++i) {
      const auto theirs = words(peers.at(i), ",");
      for (unsigned rail = 0; rail < ends[i].rails; ++rail) {
        ends[i].join_partition(own.at(rail), PartitionTable::parse(theirs.at(rail)));
      }
    }
  }

  /// Gives each end's line to the other end, by way of the leader.
  Strings exchange(const std::vector<FlowEnd>& ends, const Strings& own) {
    std::string message;
    for (std::size_t i = 0; i < ends.size(); ++i) {
      message += fmt::format("{} {}\n", ends[i].number, own.at(i));
    }
    const Strings all = team_.gather(std::move(message));
    Strings sorted(all.size());
    for (std::size_t rank = 0; rank < all.size(); ++rank) {
      for (const auto& [number, line] : numbered_lines(all[rank])) {
        const Flow& flow = flows_.at(number);
        sorted[flow.from == rank ? flow.to : flow.from] += fmt::format("{} {}\n", number, line);
      }
    }
    const std::string theirs = team_.scatter(std::move(sorted));
    Strings peers;
    for (const auto& [number, line] : numbered_lines(theirs)) peers.emplace_back(line);
    return peers;
  }

  /// Waits for all ranks, and returns a start on our own clock that all can hear of in time.
  Clock::time_point common_start() {
    team_.gather("");
    const Deadline start =
        after(std::max<Seconds>(30ms, Seconds(0.2) / plan_.steps()) + (50us * team_.size()));
    const std::string ticks = std::to_string(start.time_since_epoch().count());
    return Clock::time_point(Clock::duration(
               std::stoll(team_.scatter(Strings(team_.leads() ? team_.size() : 0, ticks))))) +
           offset_;
  }

  /// Returns whether the window is to close now.
  bool watch(bool measuring) {
    if (stopped_) return true;
    if (team_.leads()) {
      if (measuring && !std::exchange(announced_, true)) emit(kMeasuringLine);
      stopped_ = options_.until_input && measuring && input_says_stop();
    } else {
      stopped_ = team_.leader_has_spoken();  // or has died, which throws below
    }
    if (stopped_) team_.scatter(Strings(team_.size()));
    return stopped_;
  }

  /// Returns the time of each end's bursts or rounds. The senders of a gather get its root's.
  std::vector<std::optional<RoundTime>> round_times(const std::vector<FlowEnd>& ends,
                                                    const Window& window) {
    std::vector<std::optional<RoundTime>> times;
    Strings lines;
    for (std::size_t i = 0; i < ends.size(); ++i) {
      const std::size_t timed = ends[i].place ? ends[i].place->first_end : i;
      const auto time = timed == i ? window.round_time(i) : times[timed];
      times.push_back(time);
      lines.push_back(time ? fmt::format("{} {}", time->mean_us, time->p99_us) : "none");
    }
    const auto gathers = [](const FlowGroup& group) {
      return group.shape.collective == Collective::gather;
    };
    if (std::ranges::none_of(plan_.groups, gathers)) return times;

    const Strings peers = exchange(ends, lines);
    for (std::size_t i = 0; i < ends.size(); ++i) {
      if (const auto& place = ends[i].place; place && place->follows_root()) {
        times[i] = parse_round_time(peers.at(i));
      }
    }
    return times;
  }

  void report(const std::vector<FlowEnd>& ends, const Window& window, Seconds late) {
    const auto times = round_times(ends, window);
    std::string message;
    const auto warn = [&](const std::string& text) {
      message += fmt::format("{} -1 warning: {}\n", flows_.size(), text);
    };
    for (std::size_t i = 0; i < ends.size(); ++i) {
      const FlowEnd& end = ends[i];
      if (!end.sends) continue;
      if (end.shape.has_bulk() && window.is_coarse(i) && !std::exchange(called_coarse_, true)) {
        warn(end.label +
             " ended under 20 messages in its measuring window, which is too few for a precise "
             "rate; raise `duration`, or lower `size`" +
             (end.shape.pause ? " or `pause`" : ""));
      }
      FlowResult result = window.result(i, end.shape);
      result.time = times[i];
      message += fmt::format("{} {} {}{}\n", end.number, result.gbps ? result.gbps->count() : -1,
                             flow_line(plan_.groups[end.flow.group], step_, hosts_[end.flow.from],
                                       hosts_[end.flow.to], result),
                             transport_.report_fields(end));
    }
    if (late > 0s && !message.empty()) {
      warn(fmt::format("{} started late and missed the first {} of the measuring window",
                       hosts_[team_.rank()], format_duration(late)));
    }

    const std::string all = join(team_.gather(std::move(message)), "");
    std::string text;
    std::vector<double> rates;
    for (const auto& [number, line] : numbered_lines(all)) {
      const std::size_t blank = line.find(' ');
      const double rate = std::stod(std::string(line.substr(0, blank)));
      if (rate >= 0) rates.push_back(rate);
      text.append(line.substr(blank + 1)) += '\n';
    }
    emit(text + summary(rates));
  }

  /// Returns a line of progress for people who watch a test of several steps.
  [[nodiscard]] std::string summary(const std::vector<double>& rates) const {
    if (plan_.steps() == 1 || rates.empty()) return "";
    const auto [least, most] = std::ranges::minmax(rates);
    const double mean = std::reduce(rates.begin(), rates.end()) / static_cast<double>(rates.size());
    const std::size_t done = step_ + 1;
    const Seconds left = Seconds(Clock::now() - began_) / done * (plan_.steps() - done);
    return fmt::format("step {} of {}: min {:.4g}, mean {:.4g}, max {:.4g} Gb/s; {} left\n", done,
                       plan_.steps(), least, std::clamp(mean, least, most), most,
                       format_duration(left));
  }

  const TrafficOptions& options_;
  const TrafficPlan& plan_;
  Team& team_;
  Transport& transport_;
  Strings hosts_ = plan_.hosts();
  std::vector<unsigned> ports_;
  Clock::duration offset_{};
  Clock::time_point began_;
  bool announced_ = false;
  bool called_coarse_ = false;

  std::size_t step_ = 0;
  std::vector<Flow> flows_;
  bool stopped_ = false;
};

}  // namespace

void run_session(const TrafficOptions& options, std::string_view source, Team& team,
                 Transport& transport) {
  Session(options, team, transport).run(source);
}

int traffic_main(std::string_view source, std::span<char*> command_line,
                 const std::function<void(const TrafficOptions&)>& work) {
  const std::string program = fmt::format("ibccsweep-{}", source);
  const auto fail = [&](int status, const std::exception& error) {
    (void)std::fputs(fmt::format("{}: {}: {}\n", program, host_name(), error.what()).c_str(),
                     stderr);
    return status;
  };
  (void)std::signal(SIGPIPE, SIG_IGN);
  try {
    const Strings arguments(command_line.begin() + 1, command_line.end());
    if (contains(arguments, "--help") || contains(arguments, "-h")) {
      emit(traffic_usage(program));
    } else if (contains(arguments, "--version")) {
      emit(program + " " IBCCSWEEP_VERSION "\n");
    } else {
      work(TrafficOptions::parse(arguments));
    }
    return 0;
  } catch (const InputError& error) {
    return fail(2, error);
  } catch (const std::exception& error) {
    return fail(1, error);
  }
}

}  // namespace ibccsweep
