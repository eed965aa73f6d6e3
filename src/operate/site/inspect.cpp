#include "operate/site/inspect.hpp"

#include "cc/registry/registry.hpp"
#include "fabric/mad/snapshot.hpp"
#include "fabric/restore/fabric_lock.hpp"
#include "operate/site/live_site.hpp"
#include "operate/site/offered_config.hpp"
#include "operate/site/storage_check.hpp"
#include "results/index/results.hpp"
#include "support/log.hpp"
#include "sweep/checks/preflight.hpp"

namespace ibccsweep {
namespace {

using State = Inspection::State;

/// Leaves out what a single SL has, unless that tells more than the common value does.
Values settings_of(const PortProtocol& protocol, bool is_switch, const PortState& state) {
  const std::span one(&state, 1);
  Values values = is_switch ? protocol.agreed_values(one, {}) : protocol.agreed_values({}, one);
  const Values all = values;
  std::erase_if(values, [&](const auto& entry) {
    const auto ref = find_parameter(entry.first);
    return ref && ref->level &&
           (entry.second.number == 0 || find_in(all, ref->parameter->name) == entry.second);
  });
  if (find_in(values, "cct") == Value::word("current")) values["cct"] = Value::word("custom");
  values.erase("switch_control_map");  // it says what a Set changes, and means nothing in an answer
  return values;
}

class Inspector {
 public:
  Inspector(const LiveSite& site, const WantedCc& wanted) : site_(site), wanted_(wanted) {}

  void add_ports(Inspection& found) {
    const auto& ports = site_.subnet().ports;
    const CcPorts cc(site_.port(), protocol_);
    const FabricSnapshot snapshot = FabricSnapshot::take(site_.port(), protocol_, ports);
    for (const EndPort& port : ports) {
      const FabricSnapshot::Entry& held = snapshot.ports.at(port.guid);
      State state = held.answer == Answer::refused ? State::unsupported : State::silent;
      std::vector<Mismatch> mismatches;
      if (site_.roles().is_exempt(port)) {
        state = State::exempt;
      } else if (wanted_.is_on || held.answer != Answer::refused) {
        mismatches = cc.compare(port, expected_.of(port.is_switch()),
                                {held.answer, held.state, held.status});
        if (held.answer == Answer::given) {
          state = expected_.is_conclusive(port.is_switch()) ? State::matching : State::uncertain;
          if (!mismatches.empty()) state = State::drifted;
        }
      }
      const std::string& name = names_[port.ref.node];
      for (Mismatch& mismatch : mismatches) {
        found.drift.push_back({name, port.ref.port, port.guid, std::move(mismatch.difference)});
      }
      group_for(port, state, state <= State::drifted ? held.state : PortState(), found)
          .ports.push_back(port.ref.port > 1 ? fmt::format("{} port {}", name, port.ref.port)
                                             : name);
    }
  }

 private:
  /// States can differ in bytes that mean nothing, so only the first of each is decoded and
  /// compared.
  Inspection::Group& group_for(const EndPort& port, State state, const PortState& held,
                               Inspection& found) {
    const auto [known, is_new] =
        places_.try_emplace({port.is_switch(), state, held}, found.groups.size());
    if (!is_new) return found.groups[known->second];
    Inspection::Group group{
        port.is_switch(), state,
        held.empty() ? Values() : settings_of(protocol_, port.is_switch(), held)};
    for (std::size_t place = 0; place < found.groups.size() && !held.empty(); ++place) {
      const Inspection::Group& other = found.groups[place];
      if (other.is_switch == group.is_switch && other.state == state &&
          other.settings == group.settings &&
          (state == State::matching ||
           protocol_.differences(port.device(), firsts_[place], held).empty())) {
        return found.groups[known->second = place];
      }
    }
    firsts_.push_back(held);
    return found.groups.emplace_back(std::move(group));
  }

  const LiveSite& site_;
  const WantedCc& wanted_;
  ExpectedState expected_ = wanted_.expected();
  const PortProtocol& protocol_ = *wanted_.mechanism->protocol;
  Strings names_ = site_.node_names();
  std::map<std::tuple<bool, State, PortState>, std::size_t> places_;
  std::vector<PortState> firsts_;  ///< by group
};

}  // namespace

Inspection inspect(const Path& site_file, const std::optional<Path>& against) {
  const Campaign own = load_hardware_site(site_file);
  if (own.sweep.base.is_something_else()) {
    throw InputError("the site's config is not an opensm.conf");
  }
  const Mechanism& usual = usual_mechanism(*own.sweep.dialect);
  const auto offered = against ? std::optional(OfferedConfig(*against, usual)) : std::nullopt;
  for (const std::string& warning : offered ? offered->config().warnings() : Strings()) {
    if (!is_same_place(*against, own.sweep.base.path())) log::warning("{}", warning);
  }
  const WantedCc wanted = offered ? offered->wanted() : WantedCc(own.sweep.base, usual);
  Campaign campaign = own;
  campaign.mechanism = wanted.mechanism;
  if (campaign.protocol() == nullptr) {
    throw InputError(
        "inspect asks the ports itself, but this site's subnet_manager.read_back is not mads, "
        "which rules that out");
  }
  const LiveSite site(campaign);
  site.require_routed();

  const auto path = against ? against : own.sweep.base_path;
  Inspection found{std::string(wanted.mechanism->name),
                   path ? path->string() + (wanted.is_on ? "" : ", which has CC off") : "CC off"};
  Inspector(site, wanted).add_ports(found);
  for (Inspection::Group& group : found.groups) {
    std::ranges::sort(group.ports, {}, [](const std::string& name) {
      return std::pair(name.size(), std::string_view(name));
    });
  }
  std::ranges::stable_sort(found.groups, std::greater(), [](const auto& group) {
    return std::pair(group.is_switch, group.ports.size());
  });

  const auto policy = qos_policy_of(own.sweep.base);
  if (const auto rule = offered
                            ? offered->storage_rule()
                            : StorageRule::in(try_read_file(policy.value_or("")).value_or(""))) {
    const auto drifts =
        check_storage_level(site, offered ? offered->config() : own.sweep.base, *rule);
    found.drift.insert(found.drift.end(), drifts.begin(), drifts.end());
    if (drifts.empty()) found.notes.push_back(describe_storage_level(*rule));
  }
  for (const ExpectedState expected = wanted.expected(); const Gap& gap : expected.gaps) {
    found.notes.push_back(gap.sentence);
  }
  if (const auto edit = offered ? offered->describe_edit() : std::nullopt) {
    found.notes.push_back(*edit);
  }
  if (const auto holder =
          FabricLock::holder(StateFiles(state_directory(), site.port().local().guid))) {
    found.notes.push_back(fmt::format("The fabric is being changed by {}.", *holder));
  }
  if (const Strings& deaf = site.subnet().unanswered; !deaf.empty()) {
    found.notes.push_back(fmt::format("Nothing answers behind {}.", join_some(deaf, 8)));
  }
  if (uses_stand_in(campaign)) found.notes.emplace_back(kStandInNotice);
  return found;
}

}  // namespace ibccsweep
