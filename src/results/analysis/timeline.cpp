#include "results/analysis/timeline.hpp"

#include <set>

namespace ibccsweep {
namespace {

std::vector<Timeline::Range> ranges_of(const std::set<std::size_t>& places) {
  std::vector<Timeline::Range> ranges;
  for (const std::size_t place : places) {
    if (ranges.empty() || ranges.back().first + ranges.back().count != place) {
      ranges.push_back({place, 0});
    }
    ++ranges.back().count;
  }
  return ranges;
}

/// Within one name, `h2` comes before `h10`.
bool host_before(std::string_view a, std::string_view b) {
  const auto key = [](std::string_view host) {
    return std::tuple(host.substr(0, host.find_last_not_of("0123456789") + 1), host.size(), host);
  };
  return key(a) < key(b);
}

Strings all_hosts(const Run& run) {
  std::set<std::string, decltype(&host_before)> hosts(host_before);
  for (const Occupation& each : run.occupations) hosts.insert(each.hosts.begin(), each.hosts.end());
  return hosts.empty() ? Strings{"fabric"} : Strings(hosts.begin(), hosts.end());
}

bool runs_during(const Timeline::Kind& kind, const Step& step) {
  return step.kind == Step::Kind::workload &&
         (kind.name == step.name || kind.alongside == step.name);
}

}  // namespace

Timeline::Timeline(const Results& results) : hosts(all_hosts(results.latest())) {
  kinds.push_back({"apply", "", {{0, hosts.size()}}});
  for (const auto& [workload, own_hosts, alongside] : results.latest().occupations) {
    std::set<std::size_t> places;
    for (const std::string& host : own_hosts) {
      places.insert(std::ranges::lower_bound(hosts, host, host_before) - hosts.begin());
    }
    kinds.push_back({workload, alongside, ranges_of(places)});
  }
  // The trials of merged shards are not in the order of time.
  std::vector<std::optional<WallTime>> starts;
  for (const Trial& trial : results.trials) {
    origin = std::min(origin, starts.emplace_back(parse_timestamp(trial.started)).value_or(origin));
  }
  for (Seconds last_end{0}; const Trial& trial : results.trials) {
    const auto started = starts[&trial - results.trials.data()];
    if (!started) continue;
    // Starts are cut to milliseconds, which must not make a trial overlap the one before.
    Seconds begin = *started - origin;
    if (last_end - begin < Seconds(0.001)) begin = std::max(begin, last_end);
    last_end = begin + trial.length();
    for (const Step& step : trial.steps) {
      const Seconds start = begin + step.start;
      for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
        if (kind == 0 ? step.kind == Step::Kind::apply : runs_during(kinds[kind], step)) {
          tasks.push_back({&trial, kind, start, start + step.length});
        }
      }
    }
  }
}

}  // namespace ibccsweep
