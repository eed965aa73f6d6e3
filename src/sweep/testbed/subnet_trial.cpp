#include <algorithm>
#include <utility>

#include "fabric/mad/managers.hpp"
#include "support/signals.hpp"
#include "sweep/testbed/router.hpp"
#include "sweep/testbed/subnet_testbed.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostNamed = 8;

void note_excused(Trial& trial, const std::vector<Mismatch>& excused) {
  if (!excused.empty()) {
    note_warning(trial, "an adapter outside the test hosts does not hold the settings: " +
                            summarize(excused));
  }
}

}  // namespace

void SubnetTestbed::apply(const Setup& wanted, Trial& trial) {
  Setup setup = wanted;
  if (trial.slot.baseline == Baseline::current) setup.cc = current_cc();

  or_untrusted("", [&] {
    // Senders recover from throttling before the settings change, because the new timer may be
    // slower, or stopped.
    pause_for(throttling_ends_ - Clock::now());
    const bool distrust = std::exchange(distrust_manager_, true);
    read_back_->want(setup.cc.expected);
    if (is_direct()) {
      send_directly(distrust, trial);
    } else {
      send_through_manager(setup, distrust, trial);
    }
    check_paths(setup, trial);
    verifier_->await(trial, setup.cc.expected);
    note_deviations(setup, trial);
    distrust_manager_ = false;
  });
}

void SubnetTestbed::restart_manager() {
  driver_->restart();
  survey();
}

void SubnetTestbed::send_directly(bool distrust, Trial& trial) {
  if (distrust) {
    if (driver_) driver_->restart();
    survey();
    check_master();
  }
  await_settings(true, site_.subnet_manager.timeout, trial);
}

void SubnetTestbed::send_through_manager(const Setup& setup, bool distrust, Trial& trial) {
  using Trigger = ManagerDriver::Trigger;
  // Without a read-back, nothing would show that a reload has taken effect.
  const Trigger trigger = driver_->install(setup, distrust || campaign().protocol() == nullptr);
  if (trigger == Trigger::unproven_reload) return prove_reload(trial);
  if (trigger == Trigger::reload) driver_->reload();
  if (trigger == Trigger::restart) restart_manager();
  await_settings(!setup.cc.expected, site_.subnet_manager.timeout, trial);
}

/// Applies the installed config by the site's reload command, or else by a restart. The command is
/// at fault only if that restart succeeds.
void SubnetTestbed::prove_reload(Trial& trial) {
  const Seconds timeout = site_.subnet_manager.timeout;
  const bool shows_effect = read_back_->must_change(roles_.cc_ports());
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

void SubnetTestbed::await_settings(bool by_mads, Seconds patience, Trial& trial) {
  const Deadline deadline = after(patience);
  const Seconds between_surveys = 500ms + (3ms * static_cast<double>(roles_.subnet().ports.size()));
  Deadline next_survey = after(between_surveys);
  std::vector<EndPort> pending = roles_.cc_ports();
  // When we send the MADs ourselves, OpenSM is not sweeping, so the known LIDs are still right. If
  // one were wrong, the check after the traffic would find the port that our MADs missed, because
  // it asks each port for its GUID.
  Identity identity = by_mads ? Identity::assume : Identity::ask;

  for (const Backoff backoff;; backoff.pause()) {
    if (driver_) driver_->manager().check();
    const bool last = passed(deadline);
    if (last || passed(next_survey)) {
      // This is taking long. Ports may have come, gone, moved or rebooted, or the master changed.
      survey();
      check_master();
      pending = roles_.cc_ports();
      std::vector<EndPort> rebooted = pending;
      std::erase_if(rebooted, [&](const EndPort& end) { return !read_back_->has_rebooted(end); });
      read_back_->write(rebooted);
      next_survey = after(between_surveys);
    } else if (!by_mads && !pending.empty()) {
      // Watching one port leaves the fabric and the processor to OpenSM while it sweeps.
      const auto sentinel = read_back_->read(std::span(pending).last(1));
      if (!sentinel.pending.empty() && !sentinel.refused) continue;
    }

    if (by_mads) read_back_->write(pending);
    auto result = read_back_->read(pending, std::exchange(identity, Identity::ask));
    note_excused(trial, result.excused);
    pending = result.pending;
    if (pending.empty() && roles_.missing().empty()) return;
    if (last || result.refused) give_up_waiting(result, by_mads);
  }
}

void SubnetTestbed::give_up_waiting(const ReadBack::Result& last, bool by_mads) {
  if (const Strings missing = roles_.missing(); !missing.empty()) {
    throw Untrusted(
        "switches or hosts of the test are gone from the fabric: " + join_some(missing, kMostNamed),
        last.mismatches);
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

void SubnetTestbed::check_master() const {
  const auto managers = find_managers(port_, roles_.subnet());
  refuse_foreign_master(foreign_master(port_, managers));
  if (std::ranges::count(managers, ManagerState::master, &Manager::state) == 0) {
    throw Error("the subnet manager is gone");
  }
}

void SubnetTestbed::confirm(Trial& trial) {
  throttling_ends_ = after(read_back_->longest_decay());
  distrust_manager_ = true;
  or_untrusted("spoiled during the traffic: ", [&] {
    const bool is_same_subnet = is_unchanged(port_, roles_.subnet());
    Strings lost = is_same_subnet ? Strings() : survey();
    if (lost.empty()) lost = read_counters(trial);
    if (!lost.empty()) throw Error("lost {}", join_some(lost, kMostNamed));
    if (driver_) driver_->manager().check();
    check_master();
    // If the subnet is unchanged, is_unchanged has just confirmed each port's LID by a directed
    // route.
    check_unchanged(trial, is_same_subnet ? Identity::assume : Identity::ask);
    if (driver_) driver_->check_files(campaign().protocol() != nullptr);
    verifier_->check(trial);
  });
  trial.verified = campaign().is_verifiable() && verifier_->is_conclusive();
  distrust_manager_ = false;
}

void SubnetTestbed::check_unchanged(Trial& trial, Identity identity) {
  auto result = read_back_->read(roles_.cc_ports(), identity);
  note_excused(trial, result.excused);
  std::vector<EndPort> changed;
  for (const EndPort& end : result.pending) {
    if (read_back_->has_rebooted(end)) {
      note_warning(trial,
                   fmt::format("{}, which is no test host, has lost its settings, as in a reboot",
                               end.name()));
    } else {
      changed.push_back(end);
    }
  }
  // A bystander that has just come back may have been half-way through getting its settings.
  if (!changed.empty() &&
      std::ranges::all_of(changed, [&](const EndPort& end) { return roles_.is_bystander(end); })) {
    pause_for(100ms);
    result = read_back_->read(changed);
    changed = result.pending;
  }
  if (!changed.empty()) throw Untrusted(summarize(result.mismatches), result.mismatches);
}

void SubnetTestbed::note_deviations(const Setup& setup, Trial& trial) const {
  if (const Strings lost = roles_.lost_since_start(); !lost.empty()) {
    note_warning(trial,
                 "the fabric lacks what it had at the start: " + join_some(lost, kMostNamed));
  }
  if (const auto fallback =
          driver_ ? routing_fallback(driver_->manager(), setup.other_options) : std::nullopt) {
    note_warning(trial, *fallback);
  }
}

/// The model gets the settings that were read back from each port. If ports cannot be read back, it
/// gets the settings that they should hold.
SimulatedFlows SubnetTestbed::simulate(const Slot& slot, const std::string& foreground) {
  Simulator::Conditions conditions{slot.axes,
                                   slot.repeat,
                                   nullptr,
                                   [&](PortRef end) -> const PortState& {
                                     if (campaign().protocol() != nullptr) {
                                       return read_back_->last_seen(emulated_.port(end).guid);
                                     }
                                     return read_back_->wanted_of_all(end.port == 0);
                                   },
                                   campaign().setup(slot).other_options,
                                   nullptr,
                                   campaign().name + slot.full_label()};
  or_untrusted("", [&] { conditions.routes = std::make_shared<const Routes>(routes()); });
  return simulator_->run(foreground, conditions, throw_if_interrupted);
}

}  // namespace ibccsweep
