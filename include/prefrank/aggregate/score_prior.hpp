// What is believed about the scores before the votes.
//
// Without earlier scores, each is N(0, 2^2), which only keeps a fit finite. With them,
//
//   s_i = b1 z_i + b2 q_i + e_i,   b ~ N(0, 1.5^2),   e_i ~ sigma * Student's t with 3 degrees
//
// where z is the earlier score and q its rank, both standardised. The votes decide the slopes, sign
// included, and sigma (by the evidence updates of MacKay 1992). So a useless prior only shrinks the
// scores a little, and the heavy tails free a system that the prior gets badly wrong. A system with
// no earlier score has z = q = 0, and the spread of all systems.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "prefrank/core/ids.hpp"
#include "prefrank/core/statistics.hpp"

namespace prefrank::detail {

/// A Gaussian over (scores, slopes). Each system has its own residual variance, which makes the t.
class score_prior {
 public:
  /// `earlier` goes by system id. It may be short, or hold NaN, for systems that have none.
  score_prior(std::size_t systems, std::span<const double> earlier)
      : n_(static_cast<Eigen::Index>(systems)),
        covariates_(n_, 0),
        variance_(Eigen::VectorXd::Constant(n_, flat_variance)) {
    std::vector<double> known;
    for (system_id i = 0; i < std::min(systems, earlier.size()); ++i)
      if (std::isfinite(earlier[i])) {
        with_prior_.push_back(i);
        known.push_back(earlier[i]);
      }
    if (std::adjacent_find(known.begin(), known.end(), std::not_equal_to{}) == known.end()) return;
    covariates_.setZero(n_, 2);
    set_covariate(0, known);
    set_covariate(1, mid_ranks(known));
    for (const system_id i : with_prior_) variance_[i] = first_guess;
  }

  [[nodiscard]] Eigen::Index parameters() const { return n_ + covariates_.cols(); }
  [[nodiscard]] bool learns() const { return covariates_.cols() > 0; }

  [[nodiscard]] Eigen::MatrixXd precision() const {
    const Eigen::Index k = covariates_.cols();
    const Eigen::MatrixXd scaled = variance_.cwiseInverse().asDiagonal() * covariates_;
    Eigen::MatrixXd p = Eigen::MatrixXd::Zero(n_ + k, n_ + k);
    p.diagonal().head(n_) = variance_.cwiseInverse();
    p.topRightCorner(n_, k) = -scaled;
    p.bottomLeftCorner(k, n_) = -scaled.transpose();
    p.bottomRightCorner(k, k) = covariates_.transpose().lazyProduct(scaled);
    p.diagonal().tail(k).array() += 1 / slope_variance;
    return p;
  }

  /// Re-estimates the variances from a posterior. Returns their largest relative change.
  double learn(const Eigen::VectorXd& mode, const Eigen::MatrixXd& covariance) {
    const Eigen::VectorXd predicted = covariates_.lazyProduct(mode.tail(2));
    const Eigen::VectorXd before = variance_;
    Eigen::VectorXd second_moment(n_);
    double squares = first_guess;  // The first guess counts as one residual.
    double determined = 1;         // How many residuals the votes pin down.
    for (const system_id i : with_prior_) {
      const Eigen::Vector2d z = covariates_.row(i);
      const double doubt = covariance(i, i) - 2 * z.dot(covariance.col(i).tail<2>()) +
                           z.dot(covariance.bottomRightCorner<2, 2>() * z);
      const double square = (mode[i] - predicted[i]) * (mode[i] - predicted[i]);
      second_moment[i] = square + doubt;
      squares += square * sigma_squared_ / before[i];
      determined += 1 - doubt / before[i];
    }
    sigma_squared_ = squares / determined;
    const double explained = predicted.squaredNorm() / static_cast<double>(with_prior_.size());
    variance_.setConstant(std::max(sigma_squared_ + explained, 1.0));
    for (const system_id i : with_prior_)
      variance_[i] = (degrees * sigma_squared_ + second_moment[i]) / (degrees + 1);
    return (variance_.array() / before.array() - 1).abs().maxCoeff();
  }

 private:
  static constexpr double flat_variance = 4;
  static constexpr double slope_variance = 2.25;
  static constexpr double first_guess = 0.05;  // Of sigma^2.
  static constexpr double degrees = 3;

  void set_covariate(Eigen::Index column, std::vector<double> values) {
    double largest = 0;
    for (const double x : values) largest = std::max(largest, std::abs(x));
    for (double& x : values) x /= largest;  // So that squares neither overflow nor vanish.
    const double centre = mean(values);
    const double spread = standard_deviation(values);
    for (std::size_t k = 0; k < values.size(); ++k)
      covariates_(with_prior_[k], column) = (values[k] - centre) / spread;
  }

  Eigen::Index n_;
  std::vector<system_id> with_prior_;
  Eigen::MatrixXd covariates_;
  Eigen::VectorXd variance_;
  double sigma_squared_ = first_guess;
};

}  // namespace prefrank::detail
