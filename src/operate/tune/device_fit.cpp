#include "operate/tune/device_fit.hpp"

#include <numbers>

#include "operate/tune/in_parallel.hpp"

namespace ibccsweep::tuning {
namespace {

/// The factors by which the buffer, the threshold and the delay differ from the guess.
using Factors = std::array<double, 3>;

Assumptions scaled(Assumptions devices, const Factors& factors) {
  devices.buffer_bytes =
      std::max<std::uint64_t>(
          std::llround(static_cast<double>(devices.buffer_bytes) * factors[0] / 1024), 8) *
      1024;
  devices.threshold_scale = std::round(100 * devices.threshold_scale * factors[1]) / 100;
  devices.delay = Seconds(std::round(devices.delay.count() * factors[2] * 1e9) * 1e-9);
  return devices;
}

class Fit {
 public:
  Fit(const Simulate& simulate, const std::vector<Observation>& observed, const Assumptions& guess)
      : simulate_(simulate), observed_(observed), guess_(guess) {
    least_error_ = error_of(best_);
  }

  /// Moves in one direction by each of these steps, and keeps the best. Returns whether that has
  /// changed.
  bool scan(const Factors& direction, const std::vector<double>& steps) {
    std::vector<Factors> tried;
    for (const double step : steps) {
      Factors factors = best_;
      for (std::size_t place = 0; place < factors.size(); ++place) {
        factors.at(place) *= std::pow(step, direction.at(place));
      }
      const auto is_near = [](double factor) {
        return std::abs(std::log(factor)) <= std::log(kWidestMisguess) * 1.001;
      };
      if (std::ranges::all_of(factors, is_near)) tried.push_back(factors);
    }
    const auto errors = in_parallel<double>(
        tried.size(), [&](std::size_t place) { return error_of(tried[place]); });
    const auto least = std::ranges::min_element(errors);
    // A guess stays unless another is clearly better, since many figures hardly depend on it.
    if (least == errors.end() || *least > least_error_ * (1 - kAsGood)) return false;
    least_error_ = *least;
    best_ = tried[least - errors.begin()];
    return true;
  }

  [[nodiscard]] Assumptions devices() const { return scaled(guess_, best_); }

 private:
  /// It stops adding once the sum is over the least so far. No one figure counts for more than 1.
  [[nodiscard]] double error_of(const Factors& factors) const {
    double error = 0;
    for (const auto& [remedy, scenario, figures] : observed_) {
      const auto simulated =
          simulate_(remedy, on_devices(scenario, scaled(guess_, factors))).figures;
      for (std::size_t place = 0; place < figures.size(); ++place) {
        const bool has_both =
            place < simulated.size() && simulated[place] > 0 && figures[place] > 0;
        error +=
            has_both ? std::min(std::pow(std::log(simulated[place] / figures[place]), 2), 1.0) : 1;
      }
      if (error > least_error_) break;
    }
    return error;
  }

  const Simulate& simulate_;
  const std::vector<Observation>& observed_;
  const Assumptions& guess_;
  Factors best_{1, 1, 1};
  double least_error_ = std::numeric_limits<double>::max();
};

}  // namespace

Scenario on_devices(Scenario scenario, const Assumptions& devices) {
  const Assumptions own = std::exchange(scenario.model, devices);
  scenario.model.warmup = own.warmup;
  scenario.model.window = own.window;
  scenario.model.longest_window = own.longest_window;
  return scenario;
}

Assumptions fit_devices(const Simulate& simulate, const std::vector<Observation>& observed,
                        const Assumptions& guess) {
  constexpr double kHalfStep = std::numbers::sqrt2;
  // A larger buffer can make up for a higher threshold or a lower one, so the two also move
  // together.
  constexpr std::array<Factors, 5> kDirections{
      {{1, 0, 0}, {0, 1, 0}, {1, 1, 0}, {1, -1, 0}, {0, 0, 1}}};
  Fit fit(simulate, observed, guess);
  for (const std::vector<double>& steps : {std::vector{0.25, 0.5, 2.0, 4.0},
                                           {1 / kHalfStep, kHalfStep},
                                           {1 / std::sqrt(kHalfStep), std::sqrt(kHalfStep)}}) {
    for (bool has_moved = true; has_moved;) {
      has_moved = false;
      for (const Factors& direction : kDirections) {
        has_moved = fit.scan(direction, steps) || has_moved;
      }
    }
  }
  return fit.devices();
}

double explained_by_model(const Changes& measured, const Changes& foretold) {
  double missed = 0;
  double whole = 0;
  for (std::size_t place = 0; place < measured.size(); ++place) {
    const double effect = std::log(measured[place].factor());
    missed += std::pow(effect - std::log(foretold.at(place).factor()), 2);
    whole += effect * effect;
  }
  return whole > 0 ? std::max(1 - (missed / whole), 0.0) : 0;
}

}  // namespace ibccsweep::tuning
