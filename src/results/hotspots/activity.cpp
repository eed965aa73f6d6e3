#include "results/hotspots/activity.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "results/hotspots/reading.hpp"
#include "topology/hostlist.hpp"

namespace ibccsweep {
namespace {

/// Rates that differ by less than this factor count as the same.
constexpr double kSameSpeed = 1.1;

void take_in(Activity& mean, const Activity& more) {
  const double weight = more.sending_ports / (mean.sending_ports += more.sending_ports);
  mean.gbps += weight * (more.gbps - mean.gbps);
  mean.held += weight * (more.held - mean.held);
}

/// Makes one row of each run of hosts whose speeds have changed alike.
std::vector<WatchChange::Row> hosts_in_groups(const std::vector<WatchChange::Row>& rows) {
  std::vector<WatchChange::Row> groups;
  for (auto row = rows.begin(); row != rows.end();) {
    WatchChange::Row& group = groups.emplace_back();
    Strings hosts;
    for (const double first = row->speed(); row != rows.end() && row->speed() * kSameSpeed >= first;
         ++row) {
      hosts.push_back(row->before.name);
      take_in(group.before, row->before);
      take_in(group.after, row->after);
    }
    group.before.name = group.after.name = to_hostlist(hosts);
  }
  return groups;
}

}  // namespace

WatchChange::WatchChange(WatchSummary earlier, WatchSummary later)
    : before(std::move(earlier)),
      after(std::move(later)),
      is_by_job(!before.jobs.empty() && !after.jobs.empty()) {
  std::map<std::pair<std::string, std::string>, Row> pairs;
  for (const Activity& each : is_by_job ? before.jobs : before.hosts) {
    pairs[{each.user, each.name}].before = each;
  }
  for (const Activity& each : is_by_job ? after.jobs : after.hosts) {
    pairs[{each.user, each.name}].after = each;
  }
  double common = 0;
  double either = 0;
  for (const auto& [key, row] : pairs) {
    const auto& [then, now] = row;
    common += std::min(then.sending_ports, now.sending_ports);
    either += std::max(then.sending_ports, now.sending_ports);
    // A cause that is held up as before still wants to send, and it is the fabric that has changed.
    const bool is_held_back =
        2 * now.sending_ports >= then.sending_ports && 2 * now.held > then.held;
    if (then.is_cause && !is_held_back &&
        2 * now.sending_ports * now.gbps < then.sending_ports * then.gbps) {
      absent_causes.push_back(then.name);
    }
    if (std::min({then.gbps, then.sending_ports, now.gbps, now.sending_ports}) <= 0) continue;
    if (std::max(then.held, now.held) >= PortSample::kWaiting ||
        std::abs(std::log(row.speed())) > std::log(kSameSpeed)) {
      rows.push_back(row);
    }
  }
  similarity = either > 0 ? common / either : 1;
  std::ranges::stable_sort(rows, std::greater(), &Row::speed);
  if (!is_by_job) rows = hosts_in_groups(rows);
}

}  // namespace ibccsweep
