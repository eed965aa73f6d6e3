#include "run/fabric_testbed.hpp"

#include <algorithm>

#include "cc/agreement.hpp"
#include "emulator/sim_topology.hpp"
#include "fabric/forwarding.hpp"
#include "opensm/binary.hpp"
#include "opensm/managed.hpp"
#include "restore/restore.hpp"
#include "run/announcement.hpp"
#include "run/flow_checks.hpp"
#include "run/router.hpp"
#include "run/site_checks.hpp"
#include "support/log.hpp"
#include "support/signals.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostNamed = 8;

void note(Trial& trial, const std::string& text) {
  if (contains(trial.notes, text)) return;
  log::warning("{}", text);
  trial.notes.push_back(text);
}

void note(Trial& trial, const std::vector<Mismatch>& excused) {
  if (!excused.empty()) {
    note(trial, "a bystander does not hold the settings: " + summarize(excused));
  }
}

/// Turns any failure of the fabric or its manager into a reason not to trust the trial.
template <typename Action>
void or_untrusted(std::string_view prefix, Action action) {
  try {
    action();
  } catch (const Untrusted& fault) {
    throw Untrusted(fmt::format("{}{}", prefix, fault.what()), *fault.mismatches);
  } catch (const Error& error) {
    throw Untrusted(fmt::format("{}{}", prefix, error.what()));
  }
}

}  // namespace

FabricTestbed::FabricTestbed(const Campaign& campaign, const Claim& claim)
    : Testbed(campaign),
      site_(campaign.required_site()),
      claim_(claim),
      port_(claim.attachment(), keys_for(campaign)),
      roster_(campaign, discover(port_)),
      meter_(port_, roster_) {
  require(check_managers(site_, port_.local(), find_managers(port_, roster_.subnet())));
  require(check_commands(site_, port_.local()));
  require(check_apply(campaign, roster_.subnet().topology));
  require(check_hosts(campaign, roster_));
  if (is_hardware()) require(check_switches(campaign, roster_.subnet().topology));
  if (campaign.simulates()) emulated_ = for_simulator(simulator_.emplace(campaign).topology());
  if (is_managed()) {
    journal_.opensm = find_opensm(site_.subnet_manager.binary);
    if (kind() == FabricKind::emulated) Emulator::check_redirectable(*journal_.opensm);
  } else if (!is_direct()) {
    journal_.files = SiteFiles::read(campaign.base_path.value_or(""), campaign.templates);
  }
}

FabricTestbed::~FabricTestbed() {
  if (journal_.results.empty()) return;  // nothing has been changed
  try {
    // Without it, the restore that follows would find nothing to do.
    if (!exists(claim_.files().journal())) save_journal();
  } catch (const std::exception& error) {
    log::error("the journal has gone, and cannot be written again: {}", error.what());
  }
}

FabricKind FabricTestbed::kind() const {
  return is_hardware() && !inside_emulator() ? FabricKind::hardware : FabricKind::emulated;
}

std::string FabricTestbed::announcement() const {
  return announce_changes(campaign(), roster_, port_.local());
}

void FabricTestbed::prepare(const Launcher& launcher, Ledger& ledger) {
  if (journal_.opensm) {
    const ManagedOpenSm::Setup own{*journal_.opensm, format_guid(port_.local().guid),
                                   claim_.files().opensm(), attachment(),
                                   kind() == FabricKind::emulated};
    auto manager = std::make_unique<ManagedOpenSm>(own, campaign().base);
    // CC MADs need LIDs and routes, and this OpenSM gives them without touching CC.
    manager->install({hands_off(campaign().dialect)}, {});
    driver_.emplace(std::move(manager), site_.subnet_manager, port_).restart();
    survey();
  } else if (journal_.files) {
    driver_.emplace(
        std::make_unique<SiteOpenSm>(commands_of(site_.subnet_manager, port_.local()),
                                     *journal_.files, campaign().base, claim_.files().errand()),
        site_.subnet_manager, port_);
  }

  if (!campaign().by_policy) {
    journal_.snapshot = FabricSnapshot::take(port_, roster_.subnet().ports);
    require(check_cc_support(campaign(), roster_, journal_.snapshot));
  }
  read_back_.emplace(port_, roster_, journal_.snapshot);
  if (simulator_) simulator_->check(routes());
  if (!is_hardware()) return;
  const FlowChecks flows(campaign(), port_, roster_);
  require(flows.check_paths());
  require(flows.send_short_flows(launcher, ledger));
}

void FabricTestbed::open(const Path& results, Ledger& ledger) {
  verifier_.emplace(campaign(), absolute(results), attachment(), ledger);
  start_journal(results, ledger);
  if (journal_.files) prove_restart();
  if (!is_direct()) align_ports_with_manager();
}

void FabricTestbed::start_journal(const Path& results, const Ledger& ledger) {
  journal_.job_variable = ledger.variable();
  journal_.results = weakly_canonical(absolute(results));
  journal_.port = port_.local();
  journal_.by_policy = campaign().by_policy;
  journal_.base_config = campaign().base.with({});
  journal_.timeout = site_.subnet_manager.timeout;
  journal_.commands = commands_of(site_.subnet_manager, port_.local());
  save_journal();
}

void FabricTestbed::save_journal() const {
  if (is_hardware()) journal_.save(claim_.files().journal());
}

/// The restore will need the site's restart command, and the window its time. This is the moment to
/// learn that it does not work: OpenSM has not yet seen a config of ours.
void FabricTestbed::prove_restart() {
  log::info("trying the site's restart command, which the restore will need");
  try {
    restart_manager();
  } catch (const Error& error) {
    throw InputError(error.what());
  }
  journal_.swapped = true;
  save_journal();
}

/// OpenSM believes the ports to hold what it sent them, or else zeros, and a reload sends only what
/// differs from that.
void FabricTestbed::align_ports_with_manager() {
  if (site_.subnet_manager.apply == ApplyMethod::restart) return;
  read_back_->want(is_managed() ? Settings() : settings_of(campaign().base));
  const auto astray = read_back_->read(roster_.cc_ports()).pending;
  read_back_->write(astray);
  distrust_manager_ = !read_back_->read(astray).pending.empty();
}

Strings FabricTestbed::survey() {
  Strings lost = roster_.update(discover(port_));
  if (!read_back_ || campaign().by_policy) return lost;
  // OpenSM gives a newcomer the trial's settings, and it may be gone again before the restore.
  const std::size_t known = journal_.snapshot.ports.size();
  for (const EndPort& port : roster_.subnet().ports) {
    if (journal_.snapshot.ports.contains(port.guid)) continue;
    journal_.snapshot.ports[port.guid] = {port.name(), port.is_switch(),
                                          roster_.is_exempt(port) ? Answer::silent : Answer::given,
                                          PortState::from(settings_of(campaign().base)), true};
  }
  if (journal_.snapshot.ports.size() > known) save_journal();
  return lost;
}

void FabricTestbed::note_deviations(const Setup& setup, Trial& trial) const {
  if (const Strings lost = roster_.lost_since_start(); !lost.empty()) {
    note(trial, "the fabric lacks what it had at the start: " + join_some(lost, kMostNamed));
  }
  if (const auto fallback =
          driver_ ? routing_fallback(driver_->manager(), setup.options) : std::nullopt) {
    note(trial, *fallback);
  }
}

Facts FabricTestbed::facts() const {
  const Topology& topology = roster_.subnet().topology;
  Facts facts = is_hardware()
                    ? Facts{{"topology", topology.summary()}, {"topology_hash", topology.hash()}}
                    : Testbed::facts();
  facts["port"] = fmt::format("{} ({})", port_.local().name(), format_guid(port_.local().guid));
  if (journal_.opensm) facts["opensm"] = opensm_version(*journal_.opensm);
  return facts;
}

FabricMap FabricTestbed::map() const {
  return {simulator_ ? simulator_->topology() : roster_.subnet().topology,
          [this] { return routes(); }, kind() == FabricKind::hardware};
}

Routes FabricTestbed::routes() const {
  Routes found = read_routes(port_, roster_.subnet());
  return simulator_ ? std::move(found).carried_over(roster_.subnet().topology, emulated_) : found;
}

/// The model gets what each port was read back with, and knows nothing of what it should hold.
SimulatedFlows FabricTestbed::simulate(const Slot& slot) {
  std::map<PortRef, Settings> held;
  for (const PortRef port : emulated_.end_ports()) {
    held[port] = read_back_->last_seen(emulated_.port(port).guid);
  }
  Simulator::Conditions conditions{slot.axes, slot.repeat, nullptr,
                                   [&](PortRef port) -> const Settings& { return held.at(port); }};
  or_untrusted("", [&] { conditions.routes = std::make_shared<const Routes>(routes()); });
  return simulator_->run(conditions, throw_if_interrupted);
}

Values FabricTestbed::current_values() const {
  if (!is_hardware()) return Testbed::current_values();
  std::vector<Settings> switches;
  std::vector<Settings> adapters;
  for (const auto& [guid, entry] : journal_.snapshot.ports) {
    if (entry.answer == Answer::given) {
      (entry.is_switch ? switches : adapters).push_back(entry.state.settings());
    }
  }
  return agreed_values(switches, adapters);
}

Seconds FabricTestbed::time_to_restore() const {
  if (!is_hardware()) return 0s;
  const Seconds by_size = 5ms * static_cast<double>(roster_.subnet().ports.size());
  const int restarts = campaign().by_policy ? 3 : 2;  // with one to spare
  return 1s + by_size + (driver_ ? restarts * std::max(driver_->slowest_restart(), by_size) : 0s);
}

std::string FabricTestbed::manager_log() const {
  return driver_ ? driver_->manager().log_tail() : "";
}

void FabricTestbed::apply(const Setup& wanted, Trial& trial) {
  Setup setup = wanted;
  if (!setup.settings && !is_hardware() && !campaign().by_policy) {
    setup.settings = settings_of(campaign().base);
  }
  or_untrusted("", [&] {
    // Under the old timer, because the new one may be slower, or stopped.
    pause_for(throttling_ends_ - Clock::now());
    const bool distrust = std::exchange(distrust_manager_, true);
    read_back_->want(setup.settings);
    if (is_direct()) {
      send_directly(distrust, trial);
    } else {
      send_through_manager(setup, distrust, trial);
    }
    if (is_hardware()) {
      FlowChecks(campaign(), port_, roster_)
          .require_path_levels(setup.options, [&](const std::string& name) {
            return trial.find(name, campaign().fixed);
          });
    }
    verifier_->await(trial);
    note_deviations(setup, trial);
    distrust_manager_ = false;
  });
}

void FabricTestbed::restart_manager() {
  driver_->restart();
  survey();
}

void FabricTestbed::send_directly(bool distrust, Trial& trial) {
  if (distrust) {
    if (driver_) driver_->restart();
    survey();
    check_master();
  }
  await_settings(true, site_.subnet_manager.timeout, trial);
}

void FabricTestbed::send_through_manager(const Setup& setup, bool distrust, Trial& trial) {
  using Trigger = ManagerDriver::Trigger;
  const Trigger trigger = driver_->install(setup, distrust);
  if (trigger == Trigger::unproven_reload) return prove_reload(trial);
  if (trigger == Trigger::reload) driver_->reload();
  if (trigger == Trigger::restart) restart_manager();
  await_settings(!setup.settings, site_.subnet_manager.timeout, trial);
}

/// Applies the installed config by the site's reload command, or else by a restart. The command is
/// at fault only if that restart succeeds.
void FabricTestbed::prove_reload(Trial& trial) {
  const Seconds timeout = site_.subnet_manager.timeout;
  const bool shows_effect = read_back_->must_change(roster_.cc_ports());
  std::string fault;
  try {
    driver_->reload();
    // A reload is a sweep, and so is most of a restart.
    await_settings(false, std::min<Seconds>(timeout, 3s + (3 * driver_->slowest_restart())), trial);
    driver_->check_survival();
    if (shows_effect) driver_->trust_reload();
    return;
  } catch (const Error& error) {
    fault = error.what();
  }
  restart_manager();
  await_settings(false, timeout, trial);
  driver_->give_up_reload(fault);
}

void FabricTestbed::await_settings(bool by_mads, Seconds patience, Trial& trial) {
  const Deadline deadline = after(patience);
  const Seconds between_surveys =
      500ms + (3ms * static_cast<double>(roster_.subnet().ports.size()));
  Deadline next_survey = after(between_surveys);
  std::vector<EndPort> pending = roster_.cc_ports();
  // With no sweep under way, the LIDs of the last survey hold. And if they did not, a port that our
  // MADs missed would still lack the settings after the traffic, when it is asked by GUID.
  Identity identity = by_mads ? Identity::assume : Identity::ask;

  for (const Backoff backoff;; backoff.pause()) {
    if (driver_) driver_->manager().check();
    const bool last = passed(deadline);
    if (last || passed(next_survey)) {
      // This is taking long. Ports may have come, gone, moved or rebooted, or the master changed.
      survey();
      check_master();
      pending = roster_.cc_ports();
      std::vector<EndPort> rebooted = pending;
      std::erase_if(rebooted, [&](const EndPort& port) { return !read_back_->has_rebooted(port); });
      read_back_->write(rebooted);
      next_survey = after(between_surveys);
    } else if (!by_mads && !pending.empty()) {
      // Watching one port leaves the fabric and the processor to OpenSM while it sweeps.
      const auto sentinel = read_back_->read(std::span(pending).last(1));
      if (!sentinel.pending.empty() && !sentinel.refused) continue;
    }

    if (by_mads) read_back_->write(pending);
    auto result = read_back_->read(pending, std::exchange(identity, Identity::ask));
    note(trial, result.excused);
    pending = result.pending;
    if (pending.empty() && roster_.missing().empty()) return;
    if (last || result.refused) give_up_waiting(result, by_mads);
  }
}

void FabricTestbed::give_up_waiting(const ReadBack::Result& last, bool by_mads) {
  if (const Strings missing = roster_.missing(); !missing.empty()) {
    throw Untrusted("gone from the fabric: " + join_some(missing, kMostNamed), last.mismatches);
  }
  std::vector<Mismatch> mismatches;
  if (!by_mads) {
    // OpenSM keeps the status of a refused Set to itself. The same Set from us shows it.
    read_back_->write(std::span(last.pending).first(std::min(last.pending.size(), kMostNamed)));
    for (const auto& [guid, refusal] : read_back_->refusals()) mismatches.push_back(refusal);
  }
  mismatches.insert(mismatches.end(), last.mismatches.begin(), last.mismatches.end());
  throw Untrusted(summarize(mismatches), mismatches);
}

void FabricTestbed::check_master() const {
  const auto managers = find_managers(port_, roster_.subnet());
  refuse_foreign_master(foreign_master(port_, managers));
  if (std::ranges::count(managers, ManagerState::master, &Manager::state) == 0) {
    throw Error("the subnet manager is gone");
  }
}

void FabricTestbed::watch() {
  if (is_hardware()) or_untrusted("", [&] { meter_.start(); });
}

void FabricTestbed::confirm(Trial& trial) {
  throttling_ends_ = after(read_back_->longest_decay());
  distrust_manager_ = true;
  or_untrusted("spoiled during the traffic: ", [&] {
    const bool is_same_subnet = is_unchanged(port_, roster_.subnet());
    Strings lost = is_same_subnet ? Strings() : survey();
    if (lost.empty() && is_hardware()) lost = meter_.stop(trial);
    if (!lost.empty()) throw Error("lost {}", join_some(lost, kMostNamed));
    if (driver_) driver_->manager().check();
    check_master();
    // Each port has then just shown its LID, when it was asked along its cables.
    check_unchanged(trial, is_same_subnet ? Identity::assume : Identity::ask);
    if (driver_) driver_->check_files();
    verifier_->check(trial);
  });
  trial.verified = !campaign().by_policy || !campaign().verify.empty();
  distrust_manager_ = false;
}

PortBytes FabricTestbed::bytes_sent() const {
  return kind() == FabricKind::hardware ? port_bytes(roster_, meter_.changes()) : nullptr;
}

void FabricTestbed::check_unchanged(Trial& trial, Identity identity) {
  auto result = read_back_->read(roster_.cc_ports(), identity);
  note(trial, result.excused);
  std::vector<EndPort> changed;
  for (const EndPort& port : result.pending) {
    if (read_back_->has_rebooted(port)) {
      note(trial,
           fmt::format("the bystander {} has lost its settings, as in a reboot", port.name()));
    } else {
      changed.push_back(port);
    }
  }
  // A bystander that has just come back may have been half-way through getting its settings.
  if (!changed.empty() && std::ranges::all_of(changed, [&](const EndPort& port) {
        return roster_.is_bystander(port);
      })) {
    pause_for(100ms);
    result = read_back_->read(changed);
    changed = result.pending;
  }
  if (!changed.empty()) throw Untrusted(summarize(result.mismatches), result.mismatches);
}

}  // namespace ibccsweep
