// Which comparison most shrinks a weighted sum of variances, tr(W S), where S is the covariance of
// the scores. A comparison of a and b measures d = e_a - e_b with noise variance v, and gains
//
//   d' M d / (v + d' S d),   M = S W S.
//
// Taking it changes S by rank one and M by rank two, so a pick costs O(systems^2).
#pragma once

#include <Eigen/Core>
#include <optional>
#include <utility>

#include "prefrank/core/ids.hpp"
#include "prefrank/core/math.hpp"
#include "prefrank/core/on_use.hpp"

namespace prefrank::detail {

/// Only the lower triangles are kept up to date.
class variance_gain {
 public:
  /// No pair can be picked until it is given a finite noise.
  PREFRANK_ON_USE
  void reset(Eigen::MatrixXd covariance, const Eigen::MatrixXd& weights) {
    s_ = std::move(covariance);
    m_ = s_ * weights * s_;
    noise_.setConstant(s_.rows(), s_.rows(), math::infinity);
  }

  void set_noise(system_id a, system_id b, double variance) {
    noise_(std::max(a, b), std::min(a, b)) = variance;
  }

  /// Adds so much information about s_a - s_b. A negative amount takes it back.
  PREFRANK_ON_USE
  void add_information(system_id a, system_id b, double amount) {
    if (amount == 0) return;
    times_gap(s_, a, b, u_);
    times_gap(m_, a, b, h_);
    const double c = 1 / (1 / amount + u_[a] - u_[b]);
    h_ = c * (h_ - (c * (h_[a] - h_[b]) / 2) * u_);
    for (Eigen::Index j = 0, rest = s_.rows(); rest > 0; ++j, --rest) {
      s_.col(j).tail(rest) -= (c * u_[j]) * u_.tail(rest);
      m_.col(j).tail(rest) -= h_[j] * u_.tail(rest) + u_[j] * h_.tail(rest);
    }
  }

  PREFRANK_ON_USE
  [[nodiscard]] std::optional<system_pair> best() {
    u_ = s_.diagonal();
    h_ = m_.diagonal();
    const auto gains = [&](Eigen::Index j) {
      const Eigen::Index rest = s_.rows() - j - 1;
      return (h_[j] + h_.tail(rest).array() - 2 * m_.col(j).tail(rest).array()) /
             (u_[j] + u_.tail(rest).array() - 2 * s_.col(j).tail(rest).array() +
              noise_.col(j).tail(rest).array());
    };
    Eigen::Index column = -1;
    double most = 0;
    for (Eigen::Index j = 0; j + 1 < s_.rows(); ++j)
      if (const double gain = gains(j).maxCoeff(); gain > most) {
        most = gain;
        column = j;
      }
    if (column < 0) return std::nullopt;
    Eigen::Index row = 0;
    gains(column).maxCoeff(&row);
    return system_pair{static_cast<system_id>(column), static_cast<system_id>(column + 1 + row)};
  }

  [[nodiscard]] double variance(system_id i) const { return s_(i, i); }
  [[nodiscard]] double gap_variance(system_id a, system_id b) const {
    return s_(a, a) + s_(b, b) - 2 * s_(std::max(a, b), std::min(a, b));
  }

 private:
  /// out = matrix (e_a - e_b).
  PREFRANK_ON_USE
  static void times_gap(const Eigen::MatrixXd& matrix, system_id a, system_id b,
                        Eigen::VectorXd& out) {
    const Eigen::Index n = matrix.rows();
    out.resize(n);
    out.head(a) = matrix.row(a).head(a);
    out.tail(n - a) = matrix.col(a).tail(n - a);
    out.head(b) -= matrix.row(b).head(b);
    out.tail(n - b) -= matrix.col(b).tail(n - b);
  }

  Eigen::MatrixXd s_;
  Eigen::MatrixXd m_;
  Eigen::MatrixXd noise_;
  Eigen::VectorXd u_;
  Eigen::VectorXd h_;
};

}  // namespace prefrank::detail
