#include "search/surrogate.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>

#include <cmath>

namespace ibccsweep {
namespace {

using Eigen::ArrayXXd;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

// Log-normal priors. They keep a fit to a dozen points from becoming absurd.
constexpr double kUsualLength = 0.7;
constexpr double kUsualNoise = 0.1;
constexpr double kLeastNoise = 0.02;
constexpr double kPriorSpread = 1.2;

MatrixXd to_matrix(std::span<const Features> places, Index width) {
  MatrixXd matrix(static_cast<Index>(places.size()), width);
  for (Index row = 0; const Features& place : places) {
    matrix.row(row++) = Eigen::Map<const Eigen::RowVectorXd>(place.data(), width);
  }
  return matrix;
}

/// The square root of 3 times the distance between each row of `a` and each of `b`.
ArrayXXd distances(const MatrixXd& a, const MatrixXd& b) {
  MatrixXd squares = -2 * a * b.transpose();
  squares.colwise() += a.rowwise().squaredNorm();
  squares.rowwise() += b.rowwise().squaredNorm().transpose();
  return (3 * squares.array().max(0)).sqrt();
}

MatrixXd correlations(const ArrayXXd& distance) { return (1 + distance) * (-distance).exp(); }

}  // namespace

struct Surrogate::State {
  Index width = 0;
  VectorXd logs;  ///< of the length scales, and last of the noise as a share of the signal
  VectorXd prior;

  MatrixXd scaled;
  ArrayXXd distance;
  Eigen::LLT<MatrixXd> factor;
  VectorXd weights;
  double mean = 0;
  double variance = 1;

  [[nodiscard]] MatrixXd scale(std::span<const Features> places) const {
    return to_matrix(places, width) * (-logs.head(width)).array().exp().matrix().asDiagonal();
  }
  [[nodiscard]] double noise() const { return std::exp(2 * logs[width]); }

  /// Of the log posterior, with the mean and the variance at their best.
  [[nodiscard]] VectorXd gradient() const {
    const Index count = scaled.rows();
    const MatrixXd surprise =
        weights * weights.transpose() / variance - factor.solve(MatrixXd::Identity(count, count));
    const MatrixXd pull = surprise.array() * (-distance).exp();
    VectorXd slope(width + 1);
    // The sum over all pairs of pull * (x_i - x_j)^2, for each feature.
    slope.head(width) =
        3 * (scaled.array().square().matrix().transpose() * pull.rowwise().sum() -
             (scaled.array() * (pull * scaled).array()).colwise().sum().transpose().matrix());
    slope[width] = noise() * surprise.trace();
    return slope - (logs - prior) / (kPriorSpread * kPriorSpread);
  }
};

Surrogate::Surrogate(std::size_t features) : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.width = static_cast<Index>(features);
  state.prior = VectorXd::Constant(state.width + 1, std::log(kUsualLength));
  state.prior[state.width] = std::log(kUsualNoise);
  state.logs = state.prior;
}

Surrogate::Surrogate(Surrogate&&) noexcept = default;
Surrogate& Surrogate::operator=(Surrogate&&) noexcept = default;
Surrogate::~Surrogate() = default;

void Surrogate::fit(std::span<const Features> places, std::span<const double> values) {
  State& state = *state_;
  const auto count = static_cast<Index>(values.size());
  state.scaled = state.scale(places);
  state.distance = distances(state.scaled, state.scaled);
  MatrixXd covariance = correlations(state.distance);
  covariance.diagonal().array() += state.noise();
  state.factor.compute(covariance);

  // Weighted so that a cluster of good points does not raise our hopes of all the rest.
  const Eigen::Map<const VectorXd> seen(values.data(), count);
  const VectorXd shares = state.factor.solve(VectorXd::Ones(count));
  state.mean = shares.dot(seen) / shares.sum();
  const VectorXd centred = seen.array() - state.mean;
  state.weights = state.factor.solve(centred);
  state.variance = std::max(centred.dot(state.weights) / static_cast<double>(count), 1e-12);
}

void Surrogate::tune(std::span<const Features> places, std::span<const double> values, int steps) {
  State& state = *state_;
  for (int step = 0; step < steps; ++step) {
    fit(places, values);
    const double rate = 1.5 / (10 + static_cast<double>(values.size()));
    state.logs.array() += (rate * state.gradient().array()).min(0.25).max(-0.25);
    state.logs[state.width] = std::max(state.logs[state.width], std::log(kLeastNoise));
  }
}

std::vector<Surrogate::Belief> Surrogate::predict(std::span<const Features> places) const {
  const State& state = *state_;
  MatrixXd across = correlations(distances(state.scaled, state.scale(places)));
  const VectorXd offsets = across.transpose() * state.weights;
  state.factor.matrixL().solveInPlace(across);
  std::vector<Belief> beliefs;
  for (Index i = 0; i < offsets.size(); ++i) {
    const double unexplained = std::max(1 - across.col(i).squaredNorm(), 1e-12);
    beliefs.push_back({state.mean + offsets[i], std::sqrt(state.variance * unexplained)});
  }
  return beliefs;
}

}  // namespace ibccsweep
