#include "sweep/search/surrogate.hpp"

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
constexpr double kUsualLength = 0.35;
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
template <typename Matrix>
auto distances(const Matrix& a, const Matrix& b) {
  Matrix squares = -2 * a * b.transpose();
  squares.colwise() += a.rowwise().squaredNorm();
  squares.rowwise() += b.rowwise().squaredNorm().transpose();
  return (3 * squares.array().max(0)).sqrt().eval();
}

/// One summand of the kernel, which sees only some of the features.
struct Term {
  double share = 1;
  std::vector<Index> features;
  ArrayXXd decay;  ///< exp(-distance) between the fitted places
};

std::vector<Term> terms_for(Index width) {
  constexpr double kPairsShare = 0.35;
  std::vector<Term> terms{{width > 1 ? 1 - kPairsShare : 1, {0}}};
  for (Index feature = 1; feature < width; ++feature) {
    terms.front().features.push_back(feature);
    terms.push_back({kPairsShare / static_cast<double>(width - 1), {0, feature}});
  }
  return terms;
}

MatrixXd seen_by(const Term& term, const MatrixXd& places) {
  return places(Eigen::all, term.features);
}

}  // namespace

struct Surrogate::State {
  Index width = 0;
  VectorXd logs;  ///< of the length scales, and last of the noise as a share of the signal
  VectorXd prior;

  MatrixXd scaled;
  std::vector<Term> terms;
  Eigen::LLT<MatrixXd> factor;
  VectorXd weights;
  double mean = 0;
  double variance = 1;

  [[nodiscard]] MatrixXd scale(std::span<const Features> places) const {
    return to_matrix(places, width) * (-logs.head(width)).array().exp().matrix().asDiagonal();
  }
  [[nodiscard]] double noise() const { return std::exp(2 * logs[width]); }

  /// Returns the gradient of the log posterior, at the best mean and variance.
  [[nodiscard]] VectorXd gradient() const {
    const Index count = scaled.rows();
    const MatrixXd surprise =
        weights * weights.transpose() / variance - factor.solve(MatrixXd::Identity(count, count));
    VectorXd slope = VectorXd::Zero(width + 1);
    for (const Term& term : terms) {
      const MatrixXd pull = surprise.array() * term.decay;
      const MatrixXd places = seen_by(term, scaled);
      // The sum over all pairs of pull * (x_i - x_j)^2, for each feature.
      slope(term.features) +=
          3 * term.share *
          (places.array().square().matrix().transpose() * pull.rowwise().sum() -
           (places.array() * (pull * places).array()).colwise().sum().transpose().matrix());
    }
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
  state.terms = terms_for(state.width);
}

Surrogate::Surrogate(Surrogate&&) noexcept = default;
Surrogate& Surrogate::operator=(Surrogate&&) noexcept = default;
Surrogate::~Surrogate() = default;

std::size_t Surrogate::features() const { return state_->width; }

void Surrogate::fit(std::span<const Features> places, std::span<const double> values) {
  State& state = *state_;
  const auto count = static_cast<Index>(values.size());
  state.scaled = state.scale(places);
  MatrixXd covariance = state.noise() * MatrixXd::Identity(count, count);
  for (Term& term : state.terms) {
    const MatrixXd seen = seen_by(term, state.scaled);
    const ArrayXXd distance = distances(seen, seen);
    term.decay = (-distance).exp();
    covariance.array() += term.share * (1 + distance) * term.decay;
  }
  state.factor.compute(covariance);

  // The mean is weighted so that a cluster of good points does not raise all other predictions.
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
  const MatrixXd asked = state.scale(places);
  // A search spends most of its own time here, and single precision halves that.
  using Eigen::MatrixXf;
  MatrixXf across = MatrixXf::Zero(state.scaled.rows(), asked.rows());
  for (const Term& term : state.terms) {
    const auto distance = distances<MatrixXf>(seen_by(term, state.scaled).cast<float>(),
                                              seen_by(term, asked).cast<float>());
    across.array() += static_cast<float>(term.share) * (1 + distance) * (-distance).exp();
  }
  const VectorXd offsets = across.cast<double>().transpose() * state.weights;
  const MatrixXf lower = state.factor.matrixLLT().cast<float>();
  lower.triangularView<Eigen::Lower>().solveInPlace(across);
  std::vector<Belief> beliefs;
  for (Index i = 0; i < offsets.size(); ++i) {
    const double unexplained = std::max(1.0 - across.col(i).squaredNorm(), 1e-6);
    beliefs.push_back({state.mean + offsets[i], std::sqrt(state.variance * unexplained)});
  }
  return beliefs;
}

}  // namespace ibccsweep
