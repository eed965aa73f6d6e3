#include "operate/doctor.hpp"

#include <unistd.h>

#include "cc/registry/registry.hpp"
#include "fabric/emulator/emulator.hpp"
#include "fabric/opensm/binary.hpp"
#include "fabric/opensm/site_commands.hpp"
#include "fabric/restore/restore.hpp"
#include "results/index/results.hpp"
#include "support/process/job.hpp"
#include "support/process/programs.hpp"
#include "sweep/checks/flow_checks.hpp"
#include "sweep/checks/preflight.hpp"
#include "workload/cluster.hpp"
#include "workload/tasks.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

/// For a site without a campaign: each of its hosts sends to the next.
Campaign with_ring_of_flows(Campaign campaign) {
  FlowGroup ring{"ring", campaign.required_site().hosts, campaign.required_site().hosts,
                 Pairing::in_order};
  std::ranges::rotate(ring.to, ring.to.begin() + 1);
  campaign.workloads.push_back({.name = "a ring of flows", .groups = {std::move(ring)}});
  return campaign;
}

class Doctor {
 public:
  explicit Doctor(const Campaign& campaign)
      : campaign_(campaign), site_(campaign.required_site()) {}

  Findings examine() && {
    add(check_rehearsal(site_));
    attempt("base config", [&] { return look_at_base(); });
    for (const std::string& note : campaign_.sweep.notes) warn("base config", note);
    if (!site_.fabric.routes) {  // a model needs it only for flows
      attempt(
          "opensm", [&] { return look_at_opensm(); },
          !site_.fabric.has_devices() ? Verdict::warning : Verdict::failure);
    }
    if (uses_stand_in(campaign_)) warn("stand-in", kStandInNotice);
    if (!campaign_.is_verifiable() || !campaign_.site_templates.verify.empty()) {
      attempt(
          "verify", [&] { return look_at_verify(); },
          campaign_.site_templates.verify.empty() ? Verdict::warning : Verdict::failure);
    }
    if (site_.fabric.is_attached()) {
      look_at_hardware();
    } else {
      attempt("topology", [&] { return look_at_topology(); });
      add(check_switches(campaign_, *site_.fabric.topology));
      add(check_apply(campaign_, *site_.fabric.topology));
    }
    if (!campaign_.workloads.empty()) {
      attempt("campaign", [&] {
        require_runnable(campaign_);
        return "the campaign's programs and users exist";
      });
    }
    look_at_launching();
    if (site_.fabric.is_attached()) look_at_traffic();
    return std::move(findings_);
  }

 private:
  void look_at_launching() {
    if (site_.rehearses_flows &&
        std::ranges::none_of(campaign_.workloads, &Workload::is_launched)) {
      return;
    }
    if (site_.launcher.kind == LauncherKind::slurm) {
      if (attempt("launcher", [&] { return look_at_slurm(); })) {
        look_at_queue(site_.launcher, site_task(campaign_, first_point_), Verdict::failure);
      }
    } else {
      attempt("launcher", [&] { return look_at_launcher(); });
      if (asks_local_slurm(site_)) look_at_queue(Launcher(), Task(), Verdict::warning);
    }
  }

  /// Goes as far as a run does before its first change.
  void look_at_traffic() {
    if (!campaign_.workloads.empty()) return try_workloads(campaign_);
    if (site_.hosts.size() < 2 || (site_.rehearsal && inside_emulator())) return;
    const std::size_t first = findings_.size();
    try_workloads(with_ring_of_flows(campaign_));
    // A site that names no traffic program may be meant for commands alone, and a ring may need
    // other SLs than a campaign's flows do.
    const auto traffic = campaign_.definition.lower_bound("site.traffic");
    const bool sends_flows =
        traffic != campaign_.definition.end() && traffic->first.starts_with("site.traffic");
    for (Finding& finding : std::span(findings_).subspan(first)) {
      if (!sends_flows || inside_emulator() || finding.check == "paths") {
        finding.verdict = std::min(finding.verdict, Verdict::warning);
      }
    }
  }

  void try_workloads(const Campaign& campaign) {
    constexpr Seconds kLongestQueue = 15s;
    // This host's verbs have no bearing on jobs that run on others.
    const auto all_is_well = [&] {
      return std::ranges::none_of(findings_, [](const Finding& finding) {
        return finding.verdict == Verdict::failure && finding.check != "verbs";
      });
    };
    if (!all_is_well()) return warn("flows", "no job was tried; first mend what has failed");
    if (roles_) add(FlowChecks(campaign, *port_, *roles_).check_paths());
    try {
      Cluster cluster(campaign, jobs_);
      cluster.open(after(kLongestQueue));
      add(check_launches(campaign, cluster.launcher(), jobs_));
      if (roles_ && all_is_well()) {
        add(FlowChecks(campaign, *port_, *roles_).send_short_flows(cluster.launcher(), jobs_));
      }
    } catch (const Error& error) {
      // On a shared fabric the hosts may well be busy until the window.
      add({{"launch", site_.fabric.shared ? Verdict::warning : Verdict::failure, error.what()}});
    }
    if (!roles_ && std::ranges::any_of(campaign.workloads, &Workload::has_flows)) {
      warn("flows",
           "the flows were not sent, because no subnet manager has routed the fabric yet; a run "
           "sends them before its first change");
    }
  }

  void warn(const std::string& check, std::string_view text) {
    findings_.push_back({check, Verdict::warning, std::string(text)});
  }

  void add(const Findings& more) { findings_.insert(findings_.end(), more.begin(), more.end()); }

  /// Records one check. `look` returns the text of a success, or throws that of a failure.
  template <typename Look>
  bool attempt(const std::string& check, Look look, Verdict otherwise = Verdict::failure) {
    try {
      std::string text = look();
      findings_.push_back({check, Verdict::ok, std::move(text)});
      return true;
    } catch (const std::runtime_error& error) {
      findings_.push_back({check, otherwise, std::string(split(error.what(), '\n').front())});
      return false;
    }
  }

  std::string look_at_base() {
    const auto& path = site_.subnet_manager.base_config;
    if (!path) return "the site names none, so OpenSM's defaults apply";
    if (!campaign_.sweep.base_path) {
      throw Error("cannot read {}; run as root, or correct subnet_manager.config", path->string());
    }
    for (const std::string& warning : campaign_.sweep.base.warnings()) warn("base config", warning);
    if (site_.subnet_manager.control == Control::commands &&
        site_.subnet_manager.apply != ApplyMethod::direct) {
      SiteFiles::read(*path, campaign_.side_files());
    }
    const bool on =
        mechanism_set_by(campaign_.sweep.base, *campaign_.mechanism).is_on(campaign_.sweep.base);
    return fmt::format("{}: {}, CC {}", path->string(),
                       counted(campaign_.sweep.base.options().size(), "option"), on ? "on" : "off");
  }

  [[nodiscard]] std::string look_at_opensm() const {
    const Site::SubnetManager& manager = site_.subnet_manager;
    if (const auto conflict = dialect_conflict(campaign_)) throw Error(*conflict);
    if (manager.control == Control::managed) {
      const Path binary = find_opensm(manager.binary);
      const std::string version = opensm_version(binary);
      if (version.empty()) {
        throw Error("{} --version does not name OpenSM; correct subnet_manager.binary",
                    binary.string());
      }
      return fmt::format("{} ({})", version, binary.string());
    }
    for (const Strings* command : {&manager.reload, &manager.restart}) {
      if (!command->empty() && !find_program(command->front())) {
        throw Error("cannot find {}; correct subnet_manager.reload and restart", command->front());
      }
    }
    return "the site runs its own OpenSM; its commands were found, but not run";
  }

  [[nodiscard]] std::string look_at_verify() const {
    if (campaign_.site_templates.verify.empty()) {
      throw Error(
          "the settings of {} {} read back, so all trials say verified false; to check them, add a "
          "subnet_manager.verify command",
          campaign_.mechanism->label,
          campaign_.mechanism->can_read_back() ? "are not" : "cannot be");
    }
    const std::string program = verify_command(campaign_, first_point_).front();
    if (program.empty()) return "the program was not looked for, because a campaign names it";
    if (!find_program(program)) {
      throw Error("cannot find {}; correct subnet_manager.verify", program);
    }
    return "the site's command was found, but not run";
  }

  [[nodiscard]] std::string look_at_topology() const {
    if (site_.fabric.needs_emulator()) const Emulator trial(*site_.fabric.topology);
    return site_.fabric.topology->summary();
  }

  std::string look_at_launcher() {
    const Launcher& launcher = site_.launcher;
    // The hosts of an emulated fabric are not machines, unless ssh is told to reach them.
    const bool real =
        launcher.kind == LauncherKind::ssh ||
        (launcher.kind == LauncherKind::mpirun && site_.fabric.is_attached() && !inside_emulator());
    if (launcher.kind == LauncherKind::ssh && site_.hosts.empty()) {
      return "ssh was not tried, because the site names no hosts";
    }
    const Placement placement{.hosts = real ? site_.hosts : Strings(), .ranks_per_host = 1};
    Task task = site_task(campaign_, first_point_);
    task.command.arguments = {"true"};
    task.command.directory = "/";
    const Captured result = capture_job(launcher.launch(task, placement), 60s, jobs_);
    if (!result.ok()) {
      throw Error("a trial launch of `true` {}; check the launcher's keys and the hosts",
                  result.complaint());
    }
    std::string where = launcher.via.empty() ? "here" : "on " + launcher.via;
    if (!placement.hosts.empty()) where = "on each host";
    return fmt::format("{} starts a rank {}{}", kLauncherKinds[launcher.kind], where,
                       launcher.user.empty() ? "" : " as " + launcher.user);
  }

  std::string look_at_slurm() {
    const Slurm slurm(site_.launcher, site_task(campaign_, first_point_), jobs_);
    if (const Strings unfit = slurm.unusable(site_.hosts); !unfit.empty()) {
      throw Error("Slurm cannot give us {}; mend that, or list them under exclude",
                  join_some(unfit, 8));
    }
    return site_.hosts.empty() ? "Slurm answers" : "Slurm has every host in service";
  }

  /// `if_silent` is the verdict on a Slurm that does not answer.
  void look_at_queue(const Launcher& launcher, const Task& task, Verdict if_silent) {
    Strings jobs;
    const auto ask = [&] {
      jobs = Slurm(launcher, task, jobs_).queue_state().other_jobs;
      return "none are running";
    };
    if (!attempt("other jobs", ask, if_silent) || jobs.empty()) return;
    findings_.back() =
        site_.fabric.shared
            ? Finding{"other jobs", Verdict::warning,
                      "these are running, and will feel the sweep: " + join_some(jobs, 5)}
            : Finding{"other jobs", Verdict::failure, describe_other_jobs(jobs)};
  }

  void look_at_hardware() {
    const Attachment attachment = local_attachment(site_.fabric.device, site_.fabric.port);

    attempt("port", [&] {
      const LocalPort& local = port_.emplace(attachment, keys_for(campaign_)).local();
      return fmt::format("{} ({}) is up and open to us{}", local.name(), format_guid(local.guid),
                         inside_emulator() ? ", emulated" : "");
    });
    attempt(
        "verbs", [&] { return look_at_verbs(attachment, port_ ? &port_->local() : nullptr); },
        inside_emulator() ? Verdict::warning : Verdict::failure);
    if (!port_) return;
    add(check_commands(site_, port_->local()));
    attempt("state",
            [&] { return look_at_state(StateFiles(state_directory(), port_->local().guid)); });
    attempt("subnet", [&] { return look_at_subnet(*port_); });
  }

  [[nodiscard]] std::string look_at_verbs(const Attachment& attachment,
                                          const LocalPort* local) const {
    Command command{.arguments = internal_command("verbs-probe"),
                    .directory = attachment.directory};
    command.arguments.emplace_back(local != nullptr ? local->device.data() : site_.fabric.device);
    command.arguments.push_back(std::to_string(local != nullptr ? local->number : 1));
    const Captured result = capture(command, 30s);
    if (!result.ok()) throw Error(last_line(result.output));
    return last_line(result.output);
  }

  static std::string look_at_state(const StateFiles& files) {
    if (const auto holder = FabricLock::holder(files)) {
      throw Error("the port is in use by {}; wait for that to end", *holder);
    }
    if (exists(files.journal())) {
      throw Error("an earlier run has left the fabric changed; run `ibccsweep restore`");
    }
    Path existing = files.stem.parent_path();
    while (!exists(existing)) existing = existing.parent_path();
    if (::access(existing.c_str(), W_OK) != 0) {
      throw Error("cannot keep a journal in {}; run as root, or set IBCCSWEEP_STATE_DIR",
                  existing.string());
    }
    return "no other run is active, and no restore is pending";
  }

  std::string look_at_subnet(const MadPort& port) {
    const PortRoles roles(campaign_, discover(port));
    const auto managers = find_managers(port, roles.subnet());
    add(check_managers(site_, port.local(), managers));
    add(check_switches(campaign_, roles.subnet().topology));
    add(check_apply(campaign_, roles.subnet().topology));
    add(check_hosts(campaign_, roles));
    if (!managers.empty()) roles_.emplace(roles);
    if (campaign_.protocol() == nullptr) {
      findings_.push_back(
          {"cc", Verdict::ok,
           fmt::format("CC is left to {}; no port is asked", campaign_.mechanism->label)});
    } else if (roles.subnet().active || !managers.empty()) {
      add(check_cc_support(campaign_, roles, take_snapshot(campaign_, port, roles)));
      add(describe_support(port, roles.subnet()));
    } else {
      warn("cc",
           "the ports were not asked, because no subnet manager has routed the fabric yet; a run "
           "checks them before its first change");
    }
    return roles.subnet().topology.summary();
  }

  const Campaign& campaign_;
  const Site& site_;
  Lookup first_point_ = campaign_.sample_placeholders();
  std::optional<MadPort> port_;
  std::optional<PortRoles> roles_;  ///< of a subnet that a subnet manager has routed
  JobRegistry jobs_;
  Findings findings_;
};

}  // namespace

Findings examine(const Campaign& campaign) { return Doctor(campaign).examine(); }

}  // namespace ibccsweep
