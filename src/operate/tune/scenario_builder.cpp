#include "operate/tune/scenario_builder.hpp"

#include <numeric>
#include <set>

#include "operate/tune/constants.hpp"
#include "operate/tune/scenario_length.hpp"
#include "support/hash.hpp"
#include "workload/flows/patterns.hpp"

namespace ibccsweep::tuning {
namespace {

using Kind = Job::Kind;

constexpr std::uint64_t kKiB = 1024;
constexpr std::uint64_t kMiB = 1024 * kKiB;

constexpr Choices<Kind, 8> kJobNames{{"allreduce", "allgather", "alltoall", "gather", "incast",
                                      "permutation", "checkpoint", "read"}};
constexpr Choices<Kind, 8> kJobPhrases{{"an allreduce", "an allgather", "an all-to-all", "a gather",
                                        "an incast", "a permutation", "a checkpoint", "a read"}};
constexpr Choices<Guess, 7> kGuessPhrases{
    {"", "half the buffer", "twice the buffer", "marking at half the queue",
     "marking at twice the queue", "static routes", "slow hosts"}};

Strings host_names(std::span<const HostRoles::Host> hosts) {
  Strings names;
  for (const HostRoles::Host& host : hosts) names.push_back(host.name);
  return names;
}

std::string describe(const Job& job, std::size_t hosts) {
  std::string text = fmt::format("{} of {} ({}", kJobPhrases[job.kind], hosts,
                                 job.bytes < kMiB ? fmt::format("{} KiB", job.bytes / kKiB)
                                                  : fmt::format("{} MiB", job.bytes / kMiB));
  if (job.queue_pairs > 1) text += fmt::format(", {} QPs", job.queue_pairs);
  return text + (job.rest > 0 ? ", in bursts)" : ")");
}

/// Says of each measure what it runs beside.
void name_neighbours(Scenario& scenario, const std::vector<Kind>& kinds, bool shares_hosts) {
  for (std::size_t own = 0; own < kinds.size() && kinds.size() > 1; ++own) {
    Strings others;
    for (std::size_t other = 0; other < kinds.size(); ++other) {
      if (other != own) others.emplace_back(kJobPhrases[kinds[other]]);
    }
    scenario.measures[own].description +=
        (shares_hosts ? " sharing hosts with " : " beside ") + join(others, " and ");
  }
}

bool has_own_hosts(const Job& job, const JobMix& mix) {
  return !mix.shares_hosts || job.uses_storage();
}

/// Jobs of each kind, size and placement that some setting has been seen to harm.
std::map<std::string, JobMix> guarding_mixes() {
  const Job exchange{Kind::alltoall, 12, 4 * kMiB};
  return {
      {"small", {{{Kind::allreduce, 16, 64 * kKiB}, {Kind::allgather, 8, kMiB, 4}}}},
      {"large", {{{Kind::alltoall, 8, 8 * kMiB}}}},
      {"ranks", {{{Kind::alltoall, 16, kMiB, 4}}, Spacing::scattered}},
      {"bursts", {{{Kind::incast, 9, 256 * kKiB, 1, 2}}}},
      {"rounds", {{{Kind::gather, 7, 2 * kMiB, 1, 1}}}},
      {"lockstep", {{{Kind::gather, 16, kMiB, 2, 1}}}},
      {"lockstep_ranks", {{{Kind::gather, 6, 512 * kKiB, 16}}}},
      {"untamed", {{{Kind::allreduce, 6, kMiB, 4}, {Kind::incast, 6, 64 * kKiB, 32}}}},
      {"elsewhere",
       {{{Kind::incast, kSmallHotspot, 0, kRanksPerHost.back()}}, Spacing::spread, false, true}},
      {"wide", {{{Kind::incast, kWidestJob, 64 * kKiB}}}},
      {"neighbours", {{{Kind::allreduce, 8, 4 * kMiB}, exchange}}},
      {"cohosted", {{{Kind::allreduce, 4, 4 * kMiB}, exchange}, Spacing::spread, true}},
      {"scattered", {{{Kind::permutation, 48, 64 * kKiB}}, Spacing::scattered}},
      {"restart", {{{Kind::read, 12, kMiB, 1, 1}}}}};
}

}  // namespace

Scenario ScenarioBuilder::empty_scenario(std::string name, Guess guess) const {
  Scenario scenario{.name = std::move(name),
                    .model = devices_.model,
                    .assumption = std::string(kGuessPhrases[guess])};
  Assumptions& model = scenario.model;
  switch (guess) {
    case Guess::none:
      break;
    case Guess::half_buffer:
      model.buffer_bytes /= 2;
      break;
    case Guess::double_buffer:
      model.buffer_bytes *= 2;
      break;
    case Guess::early_marks:
      model.threshold_scale /= 2;
      break;
    case Guess::late_marks:
      model.threshold_scale *= 2;
      break;
    case Guess::static_routes:
      model.routing = RoutingKind::by_tables;
      break;
    case Guess::slow_hosts:
      model.receive_gbps = Gbps(kSlowHostShare * roles_.link.count());
      break;
  }
  return scenario;
}

Scenario ScenarioBuilder::hotspot(const HostChooser::Hotspot& spot,
                                  const HotspotShape& shape) const {
  std::string suffix = std::to_string(spot.senders.size());
  std::string hotspot =
      fmt::format("a {}hotspot of {} senders", shape.is_brief ? "short " : "", suffix);
  if (shape.queue_pairs > 1) {
    suffix += fmt::format("_qps{}", shape.queue_pairs);
    hotspot += fmt::format(" with {} QPs each", shape.queue_pairs);
  }
  if (shape.guess == Guess::slow_hosts) suffix += "_slow";
  if (shape.is_brief) suffix += "_short";
  const bool has_probe = suffix.find('_') == std::string::npos;

  Scenario scenario = empty_scenario("hotspot" + suffix, shape.guess);
  scenario.flows = {{"victim",
                     {spot.from.name},
                     {spot.to.name},
                     Pairing::all,
                     {.probe = has_probe ? Probe::beside : Probe::none}},
                    {"senders",
                     host_names(spot.senders),
                     {spot.hot.name},
                     Pairing::all,
                     {.queue_pairs = shape.queue_pairs}}};
  const auto taken_in = [&](const HostRoles::Host& host) {
    return std::min(host.rate, scenario.model.receive_gbps.value_or(host.rate));
  };
  scenario.measures = {{"victim" + suffix, "a flow beside " + hotspot, "victim_gbps",
                        std::min(spot.from.rate, taken_in(spot.to)).count(), !shape.is_brief},
                       {scenario.name, hotspot, "senders_gbps", taken_in(spot.hot).count()}};
  if (has_probe) {
    scenario.measures.push_back(
        {"latency" + suffix, "a round trip beside " + hotspot, "victim_latency_us"});
  }
  set_first_look(scenario, roles_.link, devices_.slowness);
  if (shape.is_brief) {
    scenario.is_brief = true;
    scenario.model.warmup = Seconds(0);
    scenario.model.window = scenario.model.longest_window =
        in_whole_microseconds(kShortHotspot * TuningScale{roles_.link}.packet_time());
  }
  return scenario;
}

std::vector<Scenario> ScenarioBuilder::hotspots() const {
  const HostChooser hosts = chooser(1);
  const auto small = hosts.hotspot(kSmallHotspot, Spacing::packed);
  if (!small) return {};
  std::vector<Scenario> scenarios{hotspot(*small, {})};
  for (const unsigned ranks : kRanksPerHost) {
    scenarios.push_back(hotspot(*small, {.queue_pairs = ranks}));
  }
  if (contains(devices_.guesses, Guess::slow_hosts)) {
    scenarios.push_back(hotspot(*small, {.guess = Guess::slow_hosts}));
  }
  if (const auto wide = hosts.hotspot(kWideHotspot, Spacing::spread);
      wide && wide->senders.size() > 2 * kSmallHotspot) {
    scenarios.push_back(hotspot(*wide, {}));
  }
  scenarios.push_back(hotspot(*small, {.is_brief = true}));
  return scenarios;
}

FlowGroup ScenarioBuilder::group_of(const Job& job, const HostGroup& hosts,
                                    std::uint64_t seed) const {
  const std::string name(kJobNames[job.kind]);
  Strings names = host_names(hosts);
  if (job.kind <= Kind::gather) {
    return FlowGroup::of(kCollectives.parse("collective", name), name, names);
  }
  if (job.kind == Kind::permutation) {
    return {name, names, pattern_groups(TrafficPattern::permutation, names, seed).front().to,
            Pairing::in_order};
  }
  // A file is striped over a server for every three clients. Without storage, hosts stand in.
  const std::size_t stripes =
      job.uses_storage() ? std::clamp<std::size_t>(hosts.size() / 3, 1, 8) : 1;
  Strings servers;
  if (job.uses_storage() && !roles_.storage.empty()) {
    servers = host_names(roles_.storage);
    std::ranges::rotate(servers,
                        servers.begin() + static_cast<std::ptrdiff_t>(seed % servers.size()));
    servers.resize(std::min(stripes, servers.size()));
  } else {
    servers.assign(names.begin(), names.begin() + static_cast<std::ptrdiff_t>(stripes));
    names.erase(names.begin(), names.begin() + static_cast<std::ptrdiff_t>(stripes));
  }
  return job.kind == Kind::read ? FlowGroup{name, servers, names} : FlowGroup{name, names, servers};
}

void ScenarioBuilder::add_job(Scenario& scenario, const Job& job, const HostGroup& hosts,
                              std::uint64_t seed) const {
  FlowGroup group = group_of(job, hosts, seed);
  const std::string kind = group.name;
  for (int number = 2; std::ranges::count(scenario.flows, group.name, &FlowGroup::name) > 0;
       ++number) {
    group.name = kind + std::to_string(number);
  }
  group.shape.message_bytes = job.bytes;
  group.shape.queue_pairs = job.queue_pairs;
  if (job.rest > 0) {
    group.shape.pause =
        in_whole_microseconds(job.rest * ideal_round(group, roles_.link, scenario.model));
  }
  if (job.uses_storage() && !roles_.storage.empty()) {
    group.shape.service_level = devices_.storage_level;
    scenario.storage_groups.push_back(group.name);
  }
  scenario.measures.push_back({fmt::format("{}_{}", scenario.name, group.name),
                               describe(job, hosts.size()), judged_metric(group)});
  scenario.flows.push_back(std::move(group));
}

/// The hosts are shuffled and then dealt out in turn, so that the jobs share switches unevenly.
std::vector<HostGroup> ScenarioBuilder::deal_hosts(const JobMix& mix) const {
  std::vector<std::size_t> wanted(mix.jobs.size() +
                                  1);  // The last hand is the one that jobs share.
  for (std::size_t hand = 0; const Job& job : mix.jobs) {
    std::size_t& count = has_own_hosts(job, mix) ? wanted[hand] : wanted.back();
    count = std::max(count, job.hosts);
    ++hand;
  }
  HostGroup hosts =
      chooser(mix.seed).choose(mix.placement, std::reduce(wanted.begin(), wanted.end()));
  std::ranges::sort(hosts, {}, [&](const HostRoles::Host& host) {
    return ibccsweep::mix(raw(topology_.port(host.port).guid), mix.seed + 1);
  });
  std::vector<HostGroup> hands(wanted.size());
  for (std::size_t turn = 0; const HostRoles::Host& host : hosts) {
    while (hands[turn % hands.size()].size() >= wanted[turn % hands.size()]) ++turn;
    hands[turn++ % hands.size()].push_back(host);
  }
  for (std::size_t hand = 0; hand < mix.jobs.size(); ++hand) {
    if (!has_own_hosts(mix.jobs[hand], mix)) hands[hand] = hands.back();
    hands[hand].resize(std::min(hands[hand].size(), mix.jobs[hand].hosts));
  }
  hands.pop_back();
  return hands;
}

Scenario ScenarioBuilder::hotspot_from(const JobMix& mix, const std::string& name) const {
  const Job& job = mix.jobs.front();
  const auto spot = chooser(mix.seed).hotspot(job.hosts, mix.placement);
  if (!spot) return {};
  Scenario scenario = hotspot(*spot, {job.queue_pairs, mix.guess});
  scenario.name = name;
  for (Measure& measure : scenario.measures) {
    measure.name = fmt::format("{}_{}", name, measure.name);
    measure.description += " elsewhere";
    measure.is_target = false;
  }
  return scenario;
}

Scenario ScenarioBuilder::from_mix(const JobMix& mix, const std::string& name) const {
  if (mix.is_hotspot) return hotspot_from(mix, name);
  const std::vector<HostGroup> hands = deal_hosts(mix);
  Scenario scenario = empty_scenario(name, mix.guess);
  std::vector<Kind> kinds;
  std::size_t sharing = 0;
  for (std::size_t hand = 0; hand < hands.size(); ++hand) {
    if (hands[hand].size() < 2) continue;
    add_job(scenario, mix.jobs[hand], hands[hand], ibccsweep::mix(hand, mix.seed));
    kinds.push_back(mix.jobs[hand].kind);
    if (!has_own_hosts(mix.jobs[hand], mix)) ++sharing;
  }
  name_neighbours(scenario, kinds, sharing > 1);
  set_first_look(scenario, roles_.link, devices_.slowness);
  return scenario;
}

std::size_t ScenarioBuilder::steps_beside(const FlowGroup& ring,
                                          const FlowGroup& checkpoint) const {
  std::map<std::string, PortRef> ports;
  for (const HostGroup& leaf : roles_.leaves) {
    for (const HostRoles::Host& host : leaf) ports[host.name] = host.port;
  }
  for (const HostRoles::Host& server : roles_.storage) ports[server.name] = server.port;
  const auto path = [&](const std::string& from, const std::string& to) {
    return routes_.path(topology_, ports.at(from), ports.at(to));
  };
  std::set<PortRef> filled;
  for (const std::string& client : checkpoint.from) {
    for (const std::string& server : checkpoint.to) {
      std::ranges::copy(path(client, server), std::inserter(filled, filled.end()));
    }
  }
  std::size_t steps = 0;
  for (std::size_t step = 0; step < ring.from.size(); ++step) {
    if (std::ranges::any_of(path(ring.from[step], ring.to[step]),
                            [&](PortRef exit) { return filled.contains(exit); })) {
      ++steps;
    }
  }
  return steps;
}

/// Of some placements, it takes the one in which most steps of the job's ring meet the checkpoint.
std::optional<Scenario> ScenarioBuilder::job_beside_checkpoint() const {
  constexpr std::uint64_t kPlacements = 16;
  std::optional<Scenario> best;
  std::size_t most_steps = 0;
  for (std::uint64_t seed = 1; seed <= kPlacements && !roles_.storage.empty(); ++seed) {
    Scenario scenario =
        from_mix({.jobs = {{Kind::allreduce, 8, kMiB}, {Kind::checkpoint, 12, kMiB}}, .seed = seed},
                 "storage");
    if (scenario.flows.size() < 2) break;
    const std::size_t steps = steps_beside(scenario.flows[0], scenario.flows[1]);
    if (best && steps <= most_steps) continue;
    most_steps = steps;
    scenario.measures.front().is_target = true;
    best = std::move(scenario);
  }
  return best;
}

std::vector<Scenario> ScenarioBuilder::built_in() const {
  std::vector<Scenario> scenarios = hotspots();
  if (auto beside = job_beside_checkpoint()) scenarios.push_back(std::move(*beside));
  for (const auto& [name, mix] : guarding_mixes()) {
    if (Scenario scenario = from_mix(mix, name); !scenario.flows.empty()) {
      scenarios.push_back(std::move(scenario));
    }
  }
  return scenarios;
}

}  // namespace ibccsweep::tuning
