#pragma once

#include "campaign/campaign.hpp"
#include "operate/tune/remedy.hpp"
#include "operate/tune/storage_level.hpp"
#include "results/analysis/recommendation.hpp"

namespace ibccsweep::tuning {

/// A config of `--against`, of which only the CC is weighed.
struct RivalConfig {
  std::string name;
  CcConfig cc;
};

/// Says what each remedy sets, and what it is called.
class RemedyConfigs {
 public:
  /// `campaign` must sweep the whole of `space`. It and `rivals` must outlive this object.
  RemedyConfigs(const Campaign& campaign, TuningSpace space, const std::vector<RivalConfig>& rivals,
                std::optional<StorageLevel> storage);

  [[nodiscard]] const Campaign& campaign() const { return campaign_; }
  [[nodiscard]] const TuningSpace& space() const { return space_; }
  [[nodiscard]] bool can_move_storage() const { return storage_.has_value(); }
  /// The options that a service level for storage needs.
  [[nodiscard]] Options qos_options() const { return storage_ ? storage_->options : Options(); }
  [[nodiscard]] std::size_t rival_count() const { return rivals_.size(); }
  [[nodiscard]] bool has_cc_today() const { return has_cc_today_; }

  [[nodiscard]] unsigned storage_level(const Remedy& remedy) const {
    return remedy.moves_storage && storage_ ? storage_->level : 0;
  }
  /// All parameters of a remedy with tuned CC, and none for any other.
  [[nodiscard]] Values parameters(const Remedy& remedy) const;
  /// The CC that the ports would hold.
  [[nodiscard]] CcConfig cc(const Remedy& remedy) const;
  /// What its config has to change in the base file, and the files that go beside it.
  [[nodiscard]] Setup setup(const Remedy& remedy) const;

  /// A row of the table of options, without its figures.
  [[nodiscard]] Recommendation::Option describe(const Remedy& remedy) const;

 private:
  const Campaign& campaign_;
  TuningSpace space_;
  const std::vector<RivalConfig>& rivals_;
  std::optional<StorageLevel> storage_;
  CcConfig today_;
  bool has_cc_today_;
};

}  // namespace ibccsweep::tuning
