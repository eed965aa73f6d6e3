#pragma once

#include <string>
#include <vector>

#include "cc/space.hpp"
#include "operate/tune/suite.hpp"

namespace ibccsweep::tuning {

/// A point of a TuningSpace: a place on each axis.
using Candidate = Space::Coordinates;

/// One of the campaigns that a tuning consists of.
struct Stage {
  std::string name;
  std::string comment;  ///< at the top of its file
  std::string site;     ///< the file's name
  TuningSpace space;
  std::vector<Candidate> candidates;  ///< the points, in this order; none for the whole space
  std::vector<Scenario> scenarios;
  double tolerance = 0;       ///< the share that any measure may lose
  std::string schedule;       ///< the keys `search` and `repeats`, as YAML
  bool tries_cc_off = false;  ///< beside what the fabric holds now

  /// The campaign file. Its score is the mean rate of the victims.
  [[nodiscard]] std::string text() const;
};

/// The adaptive search of `space`, on a few switches' worth of each kind of traffic.
Stage search_stage(const Suite& suite, TuningSpace space, std::string site, double tolerance,
                   unsigned budget);

/// The first guesses of that search's space, in its scenarios.
Stage guess_stage(Stage search);

}  // namespace ibccsweep::tuning
