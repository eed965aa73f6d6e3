#include "workload/flows/plan.hpp"

#include <cmath>
#include <set>
#include <unordered_map>

#include "support/number.hpp"
#include "topology/hostlist.hpp"

namespace ibccsweep {
namespace {

/// Calls `visit(i, j)` for each flow of `step` from `group.from[i]` to `group.to[j]`.
template <typename Visit>
void for_each_pair(const FlowGroup& group, std::size_t step, Visit visit) {
  for (std::size_t i = 0; i < group.from.size(); ++i) {
    if (group.pairing == Pairing::all) {
      for (std::size_t j = 0; j < group.to.size(); ++j) visit(i, j);
    } else if (group.pairing == Pairing::in_order) {
      visit(i, i);
    } else if (const std::size_t j = (i + step) % group.steps(); j < group.to.size()) {
      visit(i, j);
    }
  }
}

/// Returns the senders and the receivers in the order in which a user names them. A gather's
/// receiver is the first of its `hosts`.
std::array<const Strings*, 2> sides_as_named(const FlowGroup& group) {
  if (group.shape.collective == Collective::gather) return {&group.to, &group.from};
  return {&group.from, &group.to};
}

/// Returns the collective among `hosts` that has the name and the shape of `given`.
FlowGroup with_members(const FlowGroup& given, Collective collective, const Strings& hosts) {
  if (!given.from.empty() || !given.to.empty() || given.pairing != Pairing::all) {
    throw InputError("a collective takes hosts, and not from, to or pairing");
  }
  FlowGroup group = FlowGroup::of(collective, given.name, hosts);
  group.shape = given.shape;
  return group;
}

}  // namespace

std::uint64_t parse_size(std::string_view what, std::string_view text) {
  constexpr std::uint64_t kLargestMessage = 1U << 30;
  text = trim(text);
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::string unit = lower(trim(text.substr(digits)));
  double factor = unit == "b" ? 1 : 0;
  for (int power = 1; const std::string prefix : {"k", "m", "g"}) {
    if (unit == prefix + 'b') factor = std::pow(1000, power);
    if (unit == prefix || unit == prefix + 'i' || unit == prefix + "ib") {
      factor = std::pow(1024, power);
    }
    ++power;
  }
  if (factor == 0 || digits == 0) return parse_integer(what, text, 1, kLargestMessage);
  const double bytes = parse_number(what, text.substr(0, digits)) * factor;
  return parse_integer(what, format_number(bytes), 1, kLargestMessage);
}

void FlowShape::set(std::string_view key, std::string_view text) {
  const auto count = [&](unsigned least, unsigned most) {
    return static_cast<unsigned>(parse_integer(key, text, least, most));
  };
  if (key == "sl") {
    service_level = count(0, 15);
  } else if (key == "size") {
    message_bytes = parse_size(key, text);
  } else if (key == "depth") {
    depth = count(1, 8192);
  } else if (key == "qps") {
    queue_pairs = count(1, 1024);
  } else if (key == "probe") {
    probe = kProbes.parse(key, text);
  } else if (key == "pause") {
    pause = parse_duration(key, text);
    if (pause > Seconds(60)) throw InputError("pause must not be longer than 60s");
  } else if (key == "rails") {
    rails = lower(trim(text)) == "all" ? kAllRails : count(1, kAllRails);
  } else {
    throw InputError("flows have no key \"{}\"{}", printable(key),
                     did_you_mean(key, {kKeys.begin(), kKeys.end()}));
  }
}

FlowGroup FlowGroup::of(Collective collective, std::string name, const Strings& hosts) {
  if (hosts.size() < 2) throw InputError("a collective needs at least two hosts");
  if (std::set(hosts.begin(), hosts.end()).size() < hosts.size()) {
    throw InputError("a host is listed twice in `hosts`");
  }
  FlowGroup group{std::move(name), hosts, hosts, Pairing::all, {.collective = collective}};
  if (collective == Collective::gather) {
    group.from.erase(group.from.begin());
    group.to.resize(1);
  } else if (collective != Collective::alltoall) {
    std::ranges::rotate(group.to, group.to.begin() + 1);
    group.pairing = Pairing::in_order;
  }
  return group;
}

Strings FlowGroup::members() const {
  Strings hosts = from;
  if (shape.collective == Collective::gather) hosts.insert(hosts.begin(), to.front());
  return hosts;
}

FlowGroup FlowGroup::parse(std::string_view text) {
  FlowGroup group{.name = "flows"};
  Strings hosts;
  for (const auto field : words(text)) {
    const std::size_t equals = field.find('=');
    if (equals == std::string_view::npos) {
      throw InputError("expected key=value, as in from=h1, and not \"{}\"", printable(field));
    }
    const auto key = field.substr(0, equals);
    const auto value = field.substr(equals + 1);
    if (key == "name") {
      group.name = value;
    } else if (key == "from" || key == "to") {
      (key == "from" ? group.from : group.to) = expand_hostlist(value);
    } else if (key == "pairing") {
      group.pairing = kPairings.parse(key, value);
    } else if (key == "collective") {
      group.shape.collective = kCollectives.parse(key, value);
    } else if (key == "hosts") {
      hosts = expand_hostlist(value);
    } else {
      group.shape.set(key, value);
    }
  }
  if (group.shape.collective) {
    group = with_members(group, *group.shape.collective, hosts);
  } else if (!hosts.empty()) {
    throw InputError("hosts belongs to a collective; other flows take from and to");
  }
  group.check();
  return group;
}

std::string FlowGroup::text() const {
  const std::string hosts = shape.collective
                                ? fmt::format("collective={} hosts={}",
                                              kCollectives[*shape.collective], join(members(), ","))
                                : fmt::format("from={} to={} pairing={}", join(from, ","),
                                              join(to, ","), kPairings[pairing]);
  std::string line =
      fmt::format("name={} {} sl={} size={} qps={} probe={}", name, hosts, shape.service_level,
                  shape.message_bytes, shape.queue_pairs, kProbes[shape.probe]);
  if (shape.depth) line += fmt::format(" depth={}", *shape.depth);
  if (shape.pause) line += fmt::format(" pause={:.9f}s", shape.pause->count());
  if (shape.rails > 1) line += fmt::format(" rails={}", shape.rails);
  return line;
}

void FlowGroup::check() const {
  if (from.empty() || to.empty()) throw InputError("flows need hosts in both `from` and `to`");
  for (const Strings* hosts : {&from, &to}) {
    if (std::set(hosts->begin(), hosts->end()).size() < hosts->size()) {
      throw InputError("a host is listed twice in `{}`", hosts == &from ? "from" : "to");
    }
  }
  if (pairing == Pairing::all) {
    if (from.size() == 1 && from == to) throw InputError("a flow needs two different hosts");
    return;
  }
  if (pairing == Pairing::in_order && from.size() != to.size()) {
    throw InputError(
        "`pairing: in-order` needs as many hosts in `to` as in `from`, but they have {} and {}",
        to.size(), from.size());
  }
  for (std::size_t step = 0; step < steps(); ++step) {
    for_each_pair(*this, step, [&](std::size_t i, std::size_t j) {
      if (from[i] == to[j]) throw InputError("{} would send to itself", from[i]);
    });
  }
}

std::size_t FlowGroup::steps() const {
  return pairing == Pairing::in_steps ? std::max(from.size(), to.size()) : 1;
}

Strings TrafficPlan::hosts() const {
  Strings names;
  std::set<std::string_view> seen;
  for (const FlowGroup& group : groups) {
    for (const Strings* side : sides_as_named(group)) {
      for (const std::string& host : *side) {
        if (seen.insert(host).second) names.push_back(host);
      }
    }
  }
  return names;
}

std::size_t TrafficPlan::steps() const {
  std::size_t most = 1;
  for (const FlowGroup& group : groups) most = std::max(most, group.steps());
  return most;
}

std::size_t TrafficPlan::flow_count() const {
  std::size_t count = 0;
  for (std::size_t step = 0; step < steps(); ++step) count += flows(step).size();
  return count;
}

std::vector<Flow> TrafficPlan::flows(std::size_t step) const {
  std::unordered_map<std::string_view, std::uint32_t> ranks;
  const auto ranks_of = [&](const Strings& side) {
    std::vector<std::uint32_t> numbers;
    for (const std::string& host : side) {
      numbers.push_back(ranks.emplace(host, ranks.size()).first->second);
    }
    return numbers;
  };
  std::vector<Flow> all;
  for (std::uint32_t index = 0; index < groups.size(); ++index) {
    ranks_of(*sides_as_named(groups[index]).front());
    const auto from = ranks_of(groups[index].from);
    const auto to = ranks_of(groups[index].to);
    for_each_pair(groups[index], step, [&](std::size_t i, std::size_t j) {
      if (from[i] != to[j]) all.push_back({index, from[i], to[j]});
    });
  }
  return all;
}

Seconds default_warmup(Seconds duration) { return std::min(duration / 10, Seconds(2)); }

}  // namespace ibccsweep
