#include "operate/tune/scenario_builder.hpp"

#include "topology/hostlist.hpp"
#include "workload/flows/patterns.hpp"

namespace ibccsweep::tuning {
namespace {

constexpr std::size_t kSmallHotspot = 6;
constexpr std::size_t kSamplePorts = 24;
constexpr std::size_t kEveryHost = kMaxHosts;

Strings host_names(const HostGroup& hosts) {
  Strings names;
  for (const HostRoles::Host& host : hosts) names.push_back(host.name);
  return names;
}

FlowGroup flows_between(std::string name, const HostGroup& from, const HostGroup& to,
                        FlowShape shape = {}) {
  return {std::move(name), host_names(from), host_names(to), Pairing::all, shape};
}

std::vector<FlowGroup> flows_of(const HostChooser::Hotspot& spot, const FlowShape& victim) {
  return {flows_between("victim", {spot.from}, {spot.to}, victim),
          flows_between("senders", spot.senders, {spot.hot})};
}

}  // namespace

/// Adds scenarios on one choice of hosts, under one set of assumptions. Times count in packets.
class ScenarioBuilder::Variant {
 public:
  /// `patience` stretches all simulated times.
  Variant(const ScenarioBuilder& builder, std::vector<Scenario>& scenarios, std::uint64_t seed,
          double patience)
      : builder_(builder),
        scenarios_(scenarios),
        hosts_(builder.roles_, builder.topology_, builder.routes_, seed),
        seed_(seed),
        packet_us_(TuningScale{builder.roles_.link}.packet_time().count() * 1e6),
        patience_(patience),
        model_(builder.model_) {}

  /// The same builder for further checks, whose names end in `suffix`.
  [[nodiscard]] Variant varied(std::string suffix, std::string assumption,
                               const std::function<void(Assumptions&)>& change = nullptr) const {
    Variant other = *this;
    other.suffix_ = '_' + std::move(suffix);
    other.assumption_ = std::move(assumption);
    if (change) change(other.model_);
    return other;
  }

  void hotspots() const {
    hotspot(kSmallHotspot);
    if (builder_.roles_.host_count() > 2 * kSmallHotspot) hotspot(kWidestHotspot);
  }

  void hotspot(std::size_t size) const {
    const auto spot = hosts_.hotspot(size);
    if (!spot) return;
    const std::size_t count = spot->senders.size();
    const std::string name = fmt::format("hotspot{}", count);
    const std::string beside = fmt::format("beside a hotspot of {} senders", count);
    add(name, flows_of(*spot, {.probe = Probe::beside}), 3000 + (400 * count), 8,
        {{fmt::format("victim{}", count), "a flow " + beside, "victim_gbps",
          std::min(spot->from.rate, spot->to.rate).count(), true},
         {name, "that hotspot itself", "senders_gbps", spot->hot.rate.count()},
         {fmt::format("latency{}", count), "a small message's round trip " + beside,
          "victim_latency_us"}});
  }

  void own_level() const {
    if (const auto spot = hosts_.hotspot(kSmallHotspot)) {
      add("own_level", flows_of(*spot, {.service_level = 1}), 4000, 1, {}, false);
    }
  }

  /// Adds nothing if the fabric has no more hosts than an earlier incast took.
  void incast(std::size_t size) const {
    HostGroup senders = hosts_.spread(size + 1);
    const bool is_to_storage = size >= kWidestHotspot && !builder_.roles_.storage.empty();
    const HostRoles::Host hot =
        is_to_storage ? builder_.roles_.storage[seed_ % builder_.roles_.storage.size()]
                      : senders.front();
    senders.erase(senders.begin());
    const std::string name =
        fmt::format("{}{}", is_to_storage ? "storage" : "incast", senders.size());
    add(name, {flows_between("all", senders, {hot})}, 3000 + (300 * senders.size()),
        senders.size() > 100 ? 2 : 8,
        {{name,
          fmt::format("{} hosts send to {}", senders.size(),
                      is_to_storage ? "a storage server" : "one"),
          "all_gbps", hot.rate.count()}});
  }

  void bisection() const {
    HostGroup from = hosts_.whole_switches(kSamplePorts);
    const auto half = static_cast<std::ptrdiff_t>(from.size() / 2);
    const HostGroup to(from.end() - half, from.end());
    from.resize(half);
    add("bisection", {{"all", host_names(from), host_names(to), Pairing::in_order}}, 2500, 4,
        {{"bisection", fmt::format("{} hosts send to {} others", half, half), "all_gbps",
          std::min(capacity(from, false), capacity(to, false))}});
  }

  void permutation(std::size_t ports, unsigned kibibytes) const {
    const HostGroup hosts = hosts_.whole_switches(ports);
    const Strings names = host_names(hosts);
    const std::string name = fmt::format("permutation{}_{}k", hosts.size(), kibibytes);
    add(name,
        {{"all",
          names,
          pattern_groups(TrafficPattern::permutation, names, seed_).front().to,
          Pairing::in_order,
          {.message_bytes = std::uint64_t{kibibytes} << 10,
           .rails = builder_.has_rails_ ? FlowShape::kAllRails : 1}}},
        (kibibytes < 4 ? 800 : 2000) / (hosts.size() > 100 ? 2 : 1), hosts.size() > 100 ? 2 : 4,
        {{name,
          fmt::format("{} hosts each send {} KiB messages to another", hosts.size(), kibibytes),
          "all_gbps", capacity(hosts, true)}});
  }

  void all_to_all(std::size_t size) const {
    const HostGroup hosts = hosts_.spread(size);
    const std::string name = fmt::format("alltoall{}", hosts.size());
    add(name, {flows_between("all", hosts, hosts)}, 2500, 4,
        {{name, fmt::format("{} hosts all send to each other", hosts.size()), "all_gbps",
          capacity(hosts, false)}});
  }

  /// The ring's first step is the victim's flow.
  void allreduce() const {
    constexpr std::size_t kRanks = 8;
    constexpr std::uint64_t kBytesEach = 128 << 10;
    const auto spot = hosts_.hotspot(kSmallHotspot);
    if (!spot) return;
    HostGroup ring{spot->from, spot->to};
    for (const HostRoles::Host& host : hosts_.spread(kRanks + kSmallHotspot + 3)) {
      const auto is_in = [&](const HostGroup& group) {
        return std::ranges::count(group, host.port, &HostRoles::Host::port) > 0;
      };
      if (ring.size() < kRanks && host.port != spot->hot.port && !is_in(ring) &&
          !is_in(spot->senders)) {
        ring.push_back(host);
      }
    }
    const auto ranks = static_cast<double>(ring.size());
    FlowGroup job = FlowGroup::of(Collective::allreduce, "job", host_names(ring));
    job.shape.message_bytes = kBytesEach * ring.size();
    add("allreduce", {job, flows_between("senders", spot->senders, {spot->hot})}, 8000, 4,
        {{"allreduce", fmt::format("an allreduce of {} hosts beside an incast", ring.size()),
          "job_time_us",
          2 * (ranks - 1) * kBytesEach / builder_.roles_.link.bytes_in(Seconds(1e-6))}},
        false);
  }

  /// The receiver is busy about half of the time, and bursts often meet. The window never grows:
  /// every setting must get the same random pauses, or chance would pass for a loss of several
  /// percent.
  void bursts() const {
    constexpr double kPackets = 64;
    HostGroup senders = hosts_.spread(9);
    const HostRoles::Host hot = senders.front();
    senders.erase(senders.begin());
    const Seconds pause = whole_microseconds(1.5 * kPackets * static_cast<double>(senders.size()));
    add("bursts",
        {flows_between("all", senders, {hot}, {.message_bytes = 256 << 10, .pause = pause})},
        80'000, 1,
        {{"bursts", fmt::format("{} hosts send bursts to one", senders.size()), "all_gbps",
          hot.rate.count()}},
        false);
  }

  void everyday_traffic() const {
    for (const std::size_t size : {2, 12, 64}) incast(size);
    bisection();
    bursts();
    allreduce();
    permutation(kSamplePorts, 64);
    all_to_all(12);
    permutation(kSamplePorts, 1);
  }

  /// What CC does if the model's guess at the switches is wrong.
  void under_other_assumptions(bool all) const {
    std::vector<Variant> others{varied("half_buffer", "half the buffer",
                                       [](Assumptions& model) { model.buffer_bytes /= 2; }),
                                varied("early_marks", "marking at half the queue",
                                       [](Assumptions& model) { model.threshold_scale = 0.5; })};
    if (all) {
      others.push_back(varied("double_buffer", "twice the buffer",
                              [](Assumptions& model) { model.buffer_bytes *= 2; }));
      others.push_back(varied("late_marks", "marking at twice the queue",
                              [](Assumptions& model) { model.threshold_scale = 2; }));
      others.push_back(
          varied("small_mtu", "an MTU of 2,048", [](Assumptions& model) { model.mtu = 2048; }));
    }
    if (model_.routing == RoutingKind::adaptive) {
      others.push_back(varied("static", "static routes",
                              [](Assumptions& model) { model.routing = RoutingKind::by_tables; }));
    }
    for (const Variant& other : others) other.hotspot(kSmallHotspot);
    for (const Variant& other : others) other.bisection();
    for (const Variant& other : others) other.permutation(kSamplePorts, 64);
  }

 private:
  /// The time of so many packets, rounded up so that a campaign file can state it exactly.
  [[nodiscard]] Seconds whole_microseconds(double packets) const {
    return Seconds(std::ceil(packets * packet_us_) * 1e-6);
  }

  [[nodiscard]] double capacity(const HostGroup& hosts, bool on_all_rails) const {
    double sum = 0;
    for (const HostRoles::Host& host : hosts) {
      sum += host.rate.count() *
             static_cast<double>(on_all_rails && builder_.has_rails_ ? host.rails : 1);
    }
    return sum;
  }

  /// The window may grow to `growth` times its `packets`.
  void add(std::string name, std::vector<FlowGroup> flows, std::size_t packets, unsigned growth,
           std::vector<Measure> measures, bool is_for_hardware = true) const {
    name += suffix_;
    if (std::ranges::count(scenarios_, name, &Scenario::name) > 0) return;
    for (Measure& measure : measures) {
      measure.name += suffix_;
      measure.metric = fmt::format("{}_{}", name, measure.metric);
    }
    Assumptions model = model_;
    model.window = model.warmup = whole_microseconds(static_cast<double>(packets) * patience_);
    model.longest_window = model.window * growth;
    scenarios_.push_back({name, std::move(flows), model, std::move(measures), assumption_,
                          is_for_hardware && assumption_.empty()});
  }

  const ScenarioBuilder& builder_;
  std::vector<Scenario>& scenarios_;
  HostChooser hosts_;
  std::uint64_t seed_;
  double packet_us_;
  double patience_;
  Assumptions model_;
  std::string suffix_;
  std::string assumption_;
};

std::vector<Scenario> ScenarioBuilder::hotspots() const {
  std::vector<Scenario> scenarios;
  Variant(*this, scenarios, 1, 1).hotspots();
  return scenarios;
}

std::vector<Scenario> ScenarioBuilder::for_search() const {
  std::vector<Scenario> scenarios = hotspots();
  const Variant main(*this, scenarios, 1, 1);
  main.everyday_traffic();
  main.under_other_assumptions(false);
  return scenarios;
}

std::vector<Scenario> ScenarioBuilder::for_plateau() const {
  std::vector<Scenario> scenarios;
  Variant(*this, scenarios, 4, 1).hotspots();
  return scenarios;
}

std::vector<Scenario> ScenarioBuilder::for_check() const {
  std::vector<Scenario> scenarios;
  const Variant first(*this, scenarios, 2, 2);
  first.hotspots();
  first.own_level();
  first.everyday_traffic();

  const Variant second = Variant(*this, scenarios, 3, 2).varied("elsewhere", "other hosts");
  second.hotspots();
  second.everyday_traffic();
  first.under_other_assumptions(true);

  first.incast(kEveryHost);
  first.all_to_all(32);
  for (const unsigned kibibytes : {64, 1}) first.permutation(kEveryHost, kibibytes);
  return scenarios;
}

}  // namespace ibccsweep::tuning
