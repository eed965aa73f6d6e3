#include "sweep/testbed/fabric.hpp"

#include "fabric/emulator/emulator.hpp"
#include "fabric/restore/restore.hpp"
#include "support/log.hpp"
#include "sweep/testbed/hardware_testbed.hpp"
#include "sweep/testbed/model_testbed.hpp"
#include "workload/simulation_cost.hpp"

namespace ibccsweep {
namespace {

class HardwareFabric : public Fabric {
 public:
  HardwareFabric(const Site& site, const std::string& purpose)
      : attachment_(local_attachment(site.fabric.device, site.fabric.port)),
        files_(state_directory(), MadPort(attachment_).local().guid),
        lock_(files_, purpose) {
    if (exists(files_.journal())) {
      log::warning(
          "an earlier run has left the fabric changed, so ibccsweep is putting it back first");
    }
    ibccsweep::restore(files_);
  }

  [[nodiscard]] std::unique_ptr<Testbed> testbed(const Campaign& campaign,
                                                 unsigned /*threads*/) const override {
    return std::make_unique<HardwareTestbed>(campaign, attachment_, files_);
  }

  [[nodiscard]] std::optional<Guardian::RestoreDuty> restore_duty() const override {
    return Guardian::RestoreDuty{files_, lock_.descriptor()};
  }

  void restore() const override { ibccsweep::restore(files_); }

 private:
  Attachment attachment_;
  StateFiles files_;
  FabricLock lock_;
};

class EmulatedFabric : public Fabric {
 public:
  explicit EmulatedFabric(const Site& site) : topology_(site.fabric.topology) {}

  void start() override { emulator_ = std::make_unique<Emulator>(*topology_); }

  [[nodiscard]] std::unique_ptr<Testbed> testbed(const Campaign& campaign,
                                                 unsigned /*threads*/) const override {
    const Attachment attachment = emulator_->attachment();
    return std::make_unique<SubnetTestbed>(
        campaign, attachment, StateFiles(attachment.directory, MadPort(attachment).local().guid));
  }

 private:
  std::shared_ptr<const Topology> topology_;
  std::unique_ptr<Emulator> emulator_;
};

class ModelFabric : public Fabric {
 public:
  [[nodiscard]] std::unique_ptr<Testbed> testbed(const Campaign& campaign,
                                                 unsigned threads) const override {
    if (!campaign.simulates()) return std::make_unique<Testbed>(campaign);
    return std::make_unique<ModelTestbed>(campaign, threads_that_fit(campaign, threads));
  }
};

}  // namespace

std::unique_ptr<Fabric> Fabric::claim(const Site& site, const std::string& purpose) {
  if (site.fabric.is_attached()) {
    return std::make_unique<HardwareFabric>(site, purpose);
  }
  if (site.fabric.needs_emulator()) return std::make_unique<EmulatedFabric>(site);
  return std::make_unique<ModelFabric>();
}

}  // namespace ibccsweep
