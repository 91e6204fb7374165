// Dense matrices over the systems.
#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <cstdint>
#include <vector>

#include "prefrank/aggregate/vote_graph.hpp"
#include "prefrank/core/limits.hpp"
#include "prefrank/core/on_use.hpp"

namespace prefrank::detail {

inline Eigen::Index as_index(std::size_t size) { return static_cast<Eigen::Index>(size); }

/// Adds the Laplacian of the weighted pairs to the top left of a dense matrix.
inline void add_laplacian(const tally& totals, const std::vector<double>& weights,
                          Eigen::MatrixXd& matrix) {
  for (std::size_t e = 0; e < weights.size(); ++e) {
    const pair_total& p = totals.pairs[e];
    matrix(p.a, p.a) += weights[e];
    matrix(p.b, p.b) += weights[e];
    matrix(p.a, p.b) -= weights[e];
    matrix(p.b, p.a) -= weights[e];
  }
}

/// The covariance of x less its mean in each group.
PREFRANK_ON_USE
void centre_covariance(Eigen::MatrixXd& covariance, const std::vector<std::uint32_t>& group,
                       const std::vector<double>& weights = {}) {
  for (int side = 0; side < 2; ++side) {
    for (auto column : covariance.colwise()) centre(column, group, weights);
    covariance.transposeInPlace();
  }
}

PREFRANK_ON_USE
Eigen::MatrixXd dense_laplacian(const tally& totals, const std::vector<double>& weights) {
  Eigen::MatrixXd matrix =
      Eigen::MatrixXd::Zero(as_index(totals.systems), as_index(totals.systems));
  add_laplacian(totals, weights, matrix);
  return matrix;
}

/// Makes a Laplacian definite by tying each group's first system to zero. That shifts each group's
/// solution, and leaves every gap alone.
inline void tie_down(Eigen::MatrixXd& matrix, const partition& groups) {
  std::vector<bool> tied(groups.count);
  for (system_id i = 0; i < groups.of.size(); ++i) {
    if (!tied[groups.of[i]]) matrix(i, i) += matrix(i, i) > 0 ? matrix(i, i) : 1;
    tied[groups.of[i]] = true;
  }
}

PREFRANK_ON_USE
Eigen::MatrixXd inverse_of(const Eigen::LLT<Eigen::MatrixXd>& factor) {
  return factor.solve(Eigen::MatrixXd::Identity(factor.rows(), factor.rows()));
}

/// bread * meat * bread'.
PREFRANK_ON_USE
Eigen::MatrixXd sandwich(const Eigen::MatrixXd& bread, const Eigen::MatrixXd& meat) {
  const Eigen::MatrixXd turned =
      bread.transpose();  // So that only one kind of product is compiled.
  return bread * meat * turned;
}

inline double gap_variance(const Eigen::MatrixXd& covariance, system_id a, system_id b) {
  return covariance(a, a) + covariance(b, b) - 2 * covariance(a, b);
}

}  // namespace prefrank::detail
