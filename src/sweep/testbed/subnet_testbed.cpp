#include "sweep/testbed/subnet_testbed.hpp"

#include "fabric/emulator/emulator.hpp"
#include "fabric/emulator/ibsim_files.hpp"
#include "fabric/mad/subnet.hpp"
#include "fabric/opensm/binary.hpp"
#include "fabric/opensm/managed.hpp"
#include "support/log.hpp"
#include "sweep/checks/preflight.hpp"
#include "sweep/checks/site_checks.hpp"

namespace ibccsweep {
SubnetTestbed::SubnetTestbed(const Campaign& campaign, Attachment attachment, StateFiles files)
    : Testbed(campaign),
      site_(campaign.required_site()),
      attachment_(std::move(attachment)),
      files_(std::move(files)),
      port_(attachment_, keys_for(campaign)),
      roles_(campaign, discover(port_)) {
  require(check_managers(site_, port_.local(), find_managers(port_, roles_.subnet())));
  require(check_commands(site_, port_.local()));
  require(check_apply(campaign, roles_.subnet().topology));
  require(check_hosts(campaign, roles_));

  if (campaign.simulates()) emulated_ = for_simulator(simulator_.emplace(campaign).topology());
  if (is_managed()) {
    journal_.opensm = find_opensm(site_.subnet_manager.binary);
  } else if (!is_direct()) {
    journal_.files = SiteFiles::read(campaign.sweep.base_path.value_or(""), campaign.side_files());
  }
}

void SubnetTestbed::prepare(const Launcher& /*launcher*/, JobRegistry& /*jobs*/) {
  if (journal_.opensm) {
    const bool is_emulated = kind() == FabricKind::emulated;
    if (is_emulated) Emulator::check_redirectable(*journal_.opensm);
    const ManagedOpenSm::Setup own{*journal_.opensm, format_guid(port_.local().guid),
                                   files_.opensm(), attachment(), is_emulated};
    auto manager = std::make_unique<ManagedOpenSm>(own, campaign().sweep.base);
    // CC MADs need LIDs and routes, and this OpenSM gives them without touching CC.
    manager->install({hands_off(*campaign().sweep.dialect)}, {});
    driver_.emplace(std::move(manager), site_.subnet_manager, port_, *campaign().sweep.dialect)
        .restart();
    survey();
  } else if (journal_.files) {
    driver_.emplace(std::make_unique<SiteOpenSm>(commands_of(site_.subnet_manager, port_.local()),
                                                 *journal_.files, files_.running_command()),
                    site_.subnet_manager, port_, *campaign().sweep.dialect);
  }

  if (campaign().protocol() != nullptr) {
    journal_.snapshot = take_snapshot(campaign(), port_, roles_);
    require(check_cc_support(campaign(), roles_, journal_.snapshot));
  }
  if (campaign().sweep.sets_option("qos") && campaign().sweep.base.meaning_of("qos") != "TRUE") {
    journal_.lanes = read_lane_tables(port_, roles_.subnet());
  }
  read_back_.emplace(port_, campaign().protocol(), roles_, journal_.snapshot);
  if (simulator_) simulator_->check(routes());
}

void SubnetTestbed::open(const Path& results, JobRegistry& jobs) {
  verifier_.emplace(campaign(), absolute(results), attachment(), port_, roles_, jobs);
  start_journal(results, jobs);
  if (uses_stand_in(campaign())) log::warning("{}", kStandInNotice);
  if (journal_.files) prove_restart();
  if (!is_direct()) align_ports_with_manager();
}

void SubnetTestbed::start_journal(const Path& results, const JobRegistry& jobs) {
  journal_.job_variable = jobs.variable();
  journal_.results = weakly_canonical(absolute(results));
  journal_.port = port_.local();
  journal_.mechanism = &mechanism();
  journal_.reads_back = campaign().protocol() != nullptr;
  journal_.take_base(campaign().sweep.base);
  journal_.timeout = site_.subnet_manager.timeout;
  journal_.commands = commands_of(site_.subnet_manager, port_.local());
  save_journal();
}

/// Tries the site's restart command, because the restore needs it, and the time limit needs to know
/// how long it takes. A failure is harmless now, since OpenSM has not yet seen a config of ours.
void SubnetTestbed::prove_restart() {
  log::info("trying the site's restart command, which the restore will need");
  try {
    restart_manager();
  } catch (const Error& error) {
    throw InputError(error.what());
  }
  journal_.files = journal_.files->read_again(journal_.config_path, campaign().side_files());
  journal_.base_config = journal_.files->config.bytes.value_or("");
  journal_.swapped = true;
  save_journal();
}

/// OpenSM believes the ports to hold what it sent them, or else zeros, and a reload sends only what
/// differs from that.
void SubnetTestbed::align_ports_with_manager() {
  if (site_.subnet_manager.apply == ApplyMethod::restart || mechanism().is_set_by_manager_only()) {
    return;
  }
  read_back_->want((is_managed() ? mechanism().writer.configure_off() : base_cc()).expected);
  const auto astray = read_back_->read(roles_.cc_ports()).pending;
  read_back_->write(astray);
  distrust_manager_ = !read_back_->read(astray).pending.empty();
}

Strings SubnetTestbed::survey() {
  Strings lost = roles_.update(discover(port_));
  if (!read_back_ || campaign().protocol() == nullptr) return lost;
  // OpenSM gives a newcomer the trial's settings, and it may be gone again before the restore.
  const std::size_t known = journal_.snapshot.ports.size();
  for (const EndPort& end : roles_.subnet().ports) {
    if (journal_.snapshot.ports.contains(end.guid)) continue;
    const auto original = base_cc().expected;
    journal_.snapshot.ports[end.guid] = {
        end.name(), end.is_switch(), roles_.is_exempt(end) ? Answer::silent : Answer::given,
        original.value_or(ExpectedState()).of(end.is_switch()), true};
  }
  if (journal_.snapshot.ports.size() > known) save_journal();
  return lost;
}

Facts SubnetTestbed::facts() const {
  Facts facts = Testbed::facts();
  facts["port"] = fmt::format("{} ({})", port_.local().name(), format_guid(port_.local().guid));
  if (journal_.opensm) facts["opensm"] = opensm_version(*journal_.opensm);
  if (uses_stand_in(campaign())) facts["stand_in"] = "for NVIDIA's OpenSM";
  return facts;
}

FabricMap SubnetTestbed::map() const {
  return {simulator_ ? simulator_->topology() : roles_.subnet().topology,
          [this] { return routes(); }, kind() == FabricKind::hardware};
}

Routes SubnetTestbed::routes() const {
  Routes found = read_routes(port_, roles_.subnet());
  return simulator_ ? std::move(found).carried_over(roles_.subnet().topology, emulated_) : found;
}

std::string SubnetTestbed::manager_log() const {
  return driver_ ? driver_->manager().log_tail() : "";
}

}  // namespace ibccsweep
