#include <set>

#include "campaign/yaml/readers.hpp"

namespace ibccsweep {
namespace {

constexpr std::size_t kMostFlows = 4'000'000;

class TrafficReader {
 public:
  TrafficReader(Strings placeholders, const Site* site, Workload& workload)
      : placeholders_(std::move(placeholders)), site_(site), workload_(workload) {
    // A baseline must send the same as the points that are compared with it.
    std::erase_if(placeholders_,
                  [](const std::string& name) { return !name.starts_with(kVariablePrefix); });
    if (site != nullptr && site->fabric.topology) {
      index_.emplace(*site->fabric.topology, site->ports);
    }
  }

  void read_flows(const Yaml& yaml) {
    yaml.allow(fmt::format("{} flows", kCommonKeys));
    const Yaml flows = yaml.at("flows");
    for (const Yaml& entry : flows.entries()) {
      entry.allow("from to pairing collective hosts sl size depth qps probe pause rails");
      entry.check([&] { check_name(entry.key()); });
      const FlowGroup& group = workload_.groups.emplace_back(read_group(entry));
      entry.check([&] { group.check(); });
      read_shape(yaml, entry, workload_.groups.size() - 1);
      if (group.shape.collective && !group.shape.has_bulk()) {
        entry.fail(
            "the workload's `probe: only` would leave nothing of this collective; give that key to "
            "the other groups");
      }
    }
    if (workload_.groups.empty()) flows.fail("flows has no groups; add one with from and to");
  }

  void read_pattern(const Yaml& yaml) {
    yaml.allow(fmt::format("{} pattern hosts seed", kCommonKeys));
    const Yaml name = yaml.at("pattern");
    const TrafficPattern pattern = workload_.pattern.emplace(name.choice(kTrafficPatterns));
    std::uint64_t seed = 1;
    if (const auto given = yaml.find("seed")) {
      if (pattern != TrafficPattern::permutation) {
        given->fail_at_key("only the pattern permutation takes a seed");
      }
      seed = given->integer(0, ~0ULL);
    }

    const Strings& hosts = workload_.hosts.emplace(pattern_hosts());
    yaml.find("hosts").value_or(name).check([&] {
      require_ports(hosts);
      workload_.groups = pattern_groups(pattern, hosts, seed);
    });
    for (std::size_t group = 0; group < workload_.groups.size(); ++group) {
      read_shape(yaml, yaml, group);
    }
  }

 private:
  static constexpr std::string_view kCommonKeys =
      "name duration warmup timeout alongside cleanup user env simulate model sl size depth qps "
      "probe pause rails";

  [[nodiscard]] FlowGroup read_group(const Yaml& entry) const {
    if (const auto collective = entry.find("collective")) {
      entry.allow("collective hosts sl size qps pause rails");
      return entry.check([&] {
        return FlowGroup::of(collective->choice(kCollectives), entry.key(),
                             endpoints(entry.at("hosts")));
      });
    }
    if (const auto hosts = entry.find("hosts")) {
      hosts->fail_at_key("hosts belongs to a collective; other flows take from and to");
    }
    FlowGroup group{entry.key(), endpoints(entry.at("from")), endpoints(entry.at("to"))};
    if (const auto pairing = entry.find("pairing")) group.pairing = pairing->choice(kPairings);
    return group;
  }

  [[nodiscard]] Strings pattern_hosts() const {
    if (workload_.hosts) return *workload_.hosts;
    // Without a site nothing is run, but the rest of the workload should still be checked.
    if (site_ == nullptr) return {"1", "2", "3", "4", "5"};
    // On hardware, only hosts that someone has named get loaded.
    if (!site_->hosts.empty() || !index_ || site_->fabric.is_attached()) return site_->hosts;
    Strings hosts = index_->all();
    std::erase_if(hosts, [&](const std::string& host) { return contains(site_->excluded, host); });
    return hosts;
  }

  void require_ports(const Strings& hosts) const {
    if (!index_) return;
    std::map<PortRef, std::string_view> taken;
    for (const std::string& host : hosts) {
      const auto [first, is_new] = taken.emplace(index_->at(host), host);
      if (!is_new) throw InputError("{} and {} are the same port", first->second, host);
    }
  }

  [[nodiscard]] Strings endpoints(const Yaml& yaml) const {
    Strings hosts = read_known_hosts(yaml, site_);
    yaml.check([&] { require_ports(hosts); });
    return hosts;
  }

  /// A group takes each key from its workload, unless it has its own.
  void read_shape(const Yaml& workload, const Yaml& own, std::size_t group) {
    for (const std::string key : FlowShape::kKeys) {
      const auto yaml = own.find(key) ? own.find(key) : workload.find(key);
      if (!yaml) continue;
      const Template text = yaml->check([&] { return Template(yaml->text(), placeholders_); });
      if (text.is_constant()) {
        yaml->check([&] { workload_.groups[group].shape.set(key, yaml->text()); });
      } else if (key == "probe") {
        yaml->fail("probe decides which metrics there are, so it cannot be swept");
      } else {
        if (key == "pause") {
          workload_.groups[group].shape.pause = Seconds(0);  // so that it has time_us
        }
        workload_.swept_shapes.push_back({group, key, text, yaml->where()});
      }
    }
  }

  Strings placeholders_;
  const Site* site_;
  Workload& workload_;
  std::optional<HostIndex> index_;
};

}  // namespace

void read_traffic(const Yaml& yaml, const Strings& placeholders, const Site* site,
                  Workload& workload) {
  TrafficReader reader(placeholders, site, workload);
  if (yaml.find("flows")) {
    reader.read_flows(yaml);
  } else {
    reader.read_pattern(yaml);
  }
  std::size_t flows = 0;
  for (const FlowGroup& group : workload.groups) {
    flows += group.from.size() * (group.pairing == Pairing::in_order ? 1 : group.to.size());
    if (workload.alongside && group.steps() > 1) {
      yaml.at("alongside").fail("flows that run in steps cannot be another workload's background");
    }
  }
  if (flows > kMostFlows) {
    yaml.fail("this workload has {} flows, and the limit is {}", grouped(flows),
              grouped(kMostFlows));
  }
  workload.parser = &find_format("flows");
  workload.model = read_assumptions(yaml, site != nullptr ? site->fabric.model : Assumptions());
  for (const char* key : {"simulate", "model"}) {
    if (const auto own = yaml.find(key); own && workload.alongside) {
      own->fail_at_key(
          "these flows are simulated with the workload that they are alongside, so {} belongs "
          "there",
          key);
    }
  }
}

Strings read_known_hosts(const Yaml& yaml, const Site* site) {
  Strings hosts = read_hosts(yaml);
  if (hosts.empty()) yaml.fail("{} names no host", yaml.key());
  if (site == nullptr) return hosts;
  const std::set<std::string_view> known(site->hosts.begin(), site->hosts.end());
  for (const std::string& host : hosts) {
    if (!known.empty() && !known.contains(host) && !contains(site->storage, host)) {
      yaml.fail("{} is not among the site's hosts{}", host, did_you_mean(host, site->hosts));
    }
    if (contains(site->excluded, host)) {
      yaml.fail("the site excludes {}, so no workload may use it", host);
    }
  }
  return hosts;
}

}  // namespace ibccsweep
