#include "run/manager_driver.hpp"

#include <algorithm>

#include "fabric/managers.hpp"
#include "restore/restore.hpp"

namespace ibccsweep {

bool ManagerDriver::change_to(const Setup& setup, bool must_restart) {
  const Setup before = installed_.value_or(Setup());
  // A third of OpenSM's options do not reload, and it does not know of settings that we send.
  const bool by_restart = must_restart || site_.apply == ApplyMethod::restart || !setup.settings ||
                          (installed_ && !installed_->settings) ||
                          setup.options != before.options || setup.files != before.files;
  if (!by_restart && installed_ && installed_->settings == setup.settings) return false;

  installed_ = setup;
  manager_->install(setup.config_changes(), setup.files);
  if (by_restart) {
    restart();
  } else {
    manager_->reload();
  }
  return by_restart;
}

void ManagerDriver::check_files() const {
  if (installed_ && !(installed_->options.empty() && installed_->files.empty())) {
    manager_->check_files();
  }
}

void ManagerDriver::restart() {
  const auto start = Clock::now();
  if (site_.control == Control::managed) {
    manager_->restart(nullptr);
  } else {
    restart_and_await_exit(*manager_, port_, site_.timeout);
  }
  refuse_foreign_master(await_sweep(port_, after(site_.timeout), [&] { manager_->check(); }));
  slowest_restart_ = std::max<Seconds>(slowest_restart_, Clock::now() - start);
}

}  // namespace ibccsweep
