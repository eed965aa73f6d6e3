#pragma once

#include <functional>
#include <set>

#include "operate/tune/appraisal.hpp"
#include "operate/tune/constants.hpp"

namespace ibccsweep::tuning {

struct Simulation {
  std::vector<double> figures;  ///< by measure; none if the scenario cannot run, as in a deadlock
  bool is_settled = true;
};

/// It must be safe to call from several threads.
using Simulate = std::function<Simulation(const Remedy&, const Scenario&)>;

/// Compares remedies with today's settings in a list of scenarios that grows.
///
/// A loss is counted against today, with one exception. If today's CC is worse than none, some jobs
/// are fast only because it cripples their neighbours, and every cure would slow those. Losses are
/// then counted against CC off, except in the user's own traffic.
///
/// Whatever frees a job must slow those that had its share of a link. That is no loss if the freed
/// job gains by a greater factor, is still the one that is further from its speed alone, and the
/// other loses nothing when it runs alone. Between storage and a job on lanes of their own, it is
/// enough that the slower keeps half of its speed alone. In the user's own traffic it is a loss all
/// the same.
class Appraiser {
 public:
  /// If CC is on today and the user has named no traffic, the jobs that it slows become targets.
  Appraiser(Simulate simulate, std::vector<Scenario> scenarios, double tolerance,
            bool has_cc_today);

  [[nodiscard]] const std::vector<Scenario>& scenarios() const { return scenarios_; }
  [[nodiscard]] double tolerance() const { return tolerance_; }
  [[nodiscard]] bool has_cc_today() const { return has_cc_today_; }
  [[nodiscard]] bool is_today_worse_than_off() const { return is_today_worse_than_off_; }
  /// The descriptions of the targets whose flows never became steady under today's settings.
  [[nodiscard]] Strings unsettled_today() const;

  /// Today's figures are the settled ones, unless the scenario is brief.
  [[nodiscard]] Changes against_today(const Remedy& remedy, const Scenario& scenario,
                                      unsigned length = 1) const;
  /// The changes by which losses are counted, from a look that is long enough to tell whether a
  /// loss is beyond the tolerance.
  [[nodiscard]] Changes confirmed(const Remedy& remedy, const Scenario& scenario,
                                  unsigned least_length = 1,
                                  unsigned most_repeats = kRepeatsInDoubt.back()) const;

  /// From now on, every remedy is tried in this scenario too.
  void add(Scenario found) { scenarios_.push_back(std::move(found)); }

  /// From now on, losses in that measure's scenario are never taken from a first look alone.
  /// Returns false if that changes nothing.
  bool look_longer_at(const std::string& measure);

  [[nodiscard]] Appraisal appraise(const Remedy& remedy, unsigned length = kAnswerLength) const;

 private:
  [[nodiscard]] Simulation today(const Scenario& scenario, unsigned length) const;
  [[nodiscard]] Simulation settled_today(const Scenario& scenario) const;
  [[nodiscard]] Changes changes(const Scenario& scenario, const Simulation& before,
                                const Simulation& after) const;
  [[nodiscard]] Changes against_reference(const Remedy& remedy, const Scenario& scenario,
                                          unsigned length) const;
  [[nodiscard]] Changes repeated(const Remedy& remedy, Scenario scenario,
                                 unsigned most_repeats) const;
  void excuse_making_room(const Remedy& remedy, const Scenario& scenario, unsigned length,
                          Changes& changes) const;
  void weigh_today();

  Simulate simulate_;
  std::vector<Scenario> scenarios_;
  double tolerance_;
  bool has_cc_today_;
  bool is_today_worse_than_off_ = false;
  std::set<std::string> needs_longer_look_;
  std::set<std::string> first_targets_;  ///< the scenarios that had a target from the start
};

}  // namespace ibccsweep::tuning
