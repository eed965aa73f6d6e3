#include "sweep/testbed/manager_driver.hpp"

#include <algorithm>

#include "fabric/mad/managers.hpp"
#include "fabric/restore/restore.hpp"
#include "support/log.hpp"
#include "support/signals.hpp"

namespace ibccsweep {

ManagerDriver::ManagerDriver(std::unique_ptr<SubnetManager> manager,
                             const Site::SubnetManager& site, const MadPort& port,
                             const Dialect& dialect)
    : manager_(std::move(manager)),
      site_(site),
      port_(port),
      reload_verdict_(site.control == Control::managed && dialect.reloads_cc
                          ? ReloadVerdict::works
                          : ReloadVerdict::open) {}

ManagerDriver::Trigger ManagerDriver::install(const Setup& setup, bool must_restart) {
  if (must_restart && reloaded_since_restart_ && site_.control == Control::commands &&
      !ask_own_manager(port_, false).self) {
    give_up_reload("the subnet manager ended after the reload");
  }
  const Setup before = installed_.value_or(Setup());
  // A restart is needed if other options change, because OpenSM does not reload a third of them. It
  // is also needed around settings that we send ourselves, because OpenSM does not know of those.
  const bool by_restart = must_restart || site_.apply == ApplyMethod::restart ||
                          !setup.cc.expected || (installed_ && !installed_->cc.expected) ||
                          setup.other_options != before.other_options ||
                          setup.other_files != before.other_files;
  if (!by_restart && installed_ && installed_->cc.options == setup.cc.options &&
      installed_->cc.files == setup.cc.files) {
    return Trigger::none;
  }

  installed_ = setup;
  manager_->install(setup.options(), setup.files());
  if (by_restart || reload_verdict_ == ReloadVerdict::fails) return Trigger::restart;
  return reload_verdict_ == ReloadVerdict::works ? Trigger::reload : Trigger::unproven_reload;
}

void ManagerDriver::reload() {
  reloaded_since_restart_ = true;
  manager_->reload();
}

void ManagerDriver::check_survival() const {
  using namespace std::chrono_literals;
  for (const Deadline deadline = after(500ms); !passed(deadline); pause_for(50ms)) {
    if (!ask_own_manager(port_, false).is(ManagerState::master)) {
      throw Error("the subnet manager ended after the reload");
    }
  }
}

void ManagerDriver::give_up_reload(std::string_view reason) {
  if (std::exchange(reload_verdict_, ReloadVerdict::fails) == ReloadVerdict::fails) return;
  log::warning(
      "the site's reload command does not work ({}); the rest of this run restarts OpenSM instead",
      reason);
}

void ManagerDriver::check_files(bool cc_was_read_back) const {
  if (installed_ &&
      !(cc_was_read_back && installed_->other_options.empty() && installed_->other_files.empty())) {
    manager_->check_files();
  }
}

void ManagerDriver::restart() {
  const auto start = Clock::now();
  reloaded_since_restart_ = false;
  if (site_.control == Control::managed) {
    manager_->restart(nullptr);
  } else {
    restart_and_await_exit(*manager_, port_, site_.timeout);
  }
  refuse_foreign_master(await_sweep(port_, after(site_.timeout), [&] { manager_->check(); }));
  slowest_restart_ = std::max<Seconds>(slowest_restart_, Clock::now() - start);
  manager_->accept_rewrite();
}

}  // namespace ibccsweep
