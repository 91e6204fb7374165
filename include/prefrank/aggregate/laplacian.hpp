// Solves L x = r, where L = sum over pairs of weight * (e_a - e_b)(e_a - e_b)' is the curvature of
// any likelihood that depends on score gaps alone.
#pragma once

#include <Eigen/IterativeLinearSolvers>
#include <Eigen/SparseCholesky>
#include <Eigen/SparseCore>
#include <vector>

#include "prefrank/aggregate/vote_graph.hpp"

namespace prefrank::detail {

/// L is singular: each connected group can shift freely. The right side must sum to zero in each
/// group, and so does the solution.
///
/// Well-mixed designs suit conjugate gradients and would fill a Cholesky factor. Chains are the
/// opposite. So the solver starts with the first, and moves to the second once that proves slow.
class laplacian_solver {
 public:
  /// `groups` are the connected groups of `totals`. Both must outlive the solver.
  laplacian_solver(const tally& totals, const partition& groups)
      : totals_(&totals),
        groups_(&groups),
        lower_(size(), size()),
        direct_(totals.systems <= always_direct) {
    lower_.reserve(size() + static_cast<Eigen::Index>(totals.pairs.size()));
    auto pair = totals.pairs.begin();
    for (system_id a = 0; a < totals.systems; ++a) {
      lower_.startVec(a);
      lower_.insertBack(a, a) = 0;
      for (; pair != totals.pairs.end() && pair->a == a; ++pair) lower_.insertBack(pair->b, a) = 0;
    }
    lower_.finalize();
  }

  /// One weight for each pair.
  void set_weights(const std::vector<double>& weights) {
    diagonal_.setZero(size());
    for (std::size_t e = 0; e < weights.size(); ++e) {
      const pair_total& p = totals_->pairs[e];
      lower_.valuePtr()[e + p.a + 1] = -weights[e];
      diagonal_[p.a] += weights[e];
      diagonal_[p.b] += weights[e];
    }
    for (system_id a = 0; a < totals_->systems; ++a)
      stored_diagonal(a) = diagonal_[a] > 0 ? diagonal_[a] : 1;
    factored_ = false;
  }

  [[nodiscard]] const Eigen::VectorXd& diagonal() const { return diagonal_; }

  /// `tolerance` bounds the relative residual. A singular system gives NaN.
  Eigen::VectorXd solve(Eigen::VectorXd right, double tolerance) {
    centre(right, groups_->of);
    Eigen::VectorXd x;
    if (!direct_) {
      const bool factor_fits =
          totals_->systems <= 5000 || totals_->pairs.size() <= 20 * totals_->systems;
      Eigen::ConjugateGradient<matrix, Eigen::Lower> iterative(lower_);
      iterative.setTolerance(tolerance).setMaxIterations(factor_fits ? 300 : 10 * size());
      x = iterative.solve(right);
      if (iterative.info() != Eigen::Success) x.setConstant(math::not_a_number);
      direct_ = iterative.info() != Eigen::Success && factor_fits;
    }
    if (direct_) x = solve_directly(right);
    centre(x, groups_->of);
    return x;
  }

 private:
  using matrix = Eigen::SparseMatrix<double>;
  static constexpr std::size_t always_direct = 24;

  [[nodiscard]] Eigen::Index size() const { return static_cast<Eigen::Index>(totals_->systems); }
  double& stored_diagonal(system_id a) { return lower_.valuePtr()[lower_.outerIndexPtr()[a]]; }

  Eigen::VectorXd solve_directly(const Eigen::VectorXd& right) {
    if (!factored_) {
      // Tying one system of each group to zero makes L definite, and only shifts the solution.
      std::vector<system_id> tied(groups_->count, unknown);
      for (system_id a = 0; a < totals_->systems; ++a) {
        system_id& best = tied[groups_->of[a]];
        if (best == unknown || diagonal_[a] > diagonal_[best]) best = a;
      }
      for (const system_id a : tied) stored_diagonal(a) *= 2;
      if (!analysed_) cholesky_.analyzePattern(lower_);
      cholesky_.factorize(lower_);
      analysed_ = factored_ = true;
    }
    if (cholesky_.info() != Eigen::Success)
      return Eigen::VectorXd::Constant(size(), math::not_a_number);
    return cholesky_.solve(right);
  }

  const tally* totals_;
  const partition* groups_;
  matrix lower_;
  Eigen::VectorXd diagonal_;
  Eigen::SimplicialLDLT<matrix> cholesky_;
  bool direct_;
  bool analysed_ = false;
  bool factored_ = false;
};

}  // namespace prefrank::detail
