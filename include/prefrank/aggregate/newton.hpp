// Newton's method with step halving, for every likelihood in the library:
//
//   x <- x + t C(x)^-1 g(x),   t the largest of 1, 1/2, 1/4, ... that does not lower the value
//
// where g is the gradient and C is minus the Hessian.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <vector>

#include "prefrank/core/tally.hpp"
#include "prefrank/link/concept.hpp"

namespace prefrank::detail {

/// A log-likelihood near one point. Its curvature in the scores is a Laplacian.
struct local_shape {
  double value = 0;
  Eigen::VectorXd gradient;
  std::vector<double> weights;  // Of the Laplacian, one for each pair.

  void clear(Eigen::Index parameters, std::size_t pairs) {
    value = 0;
    gradient.setZero(parameters);
    weights.assign(pairs, 0);
  }

  /// Adds a term that depends on x_a - x_b.
  void add(std::size_t pair, system_id a, system_id b, const log_terms& term) {
    value += term.value;
    gradient[a] += term.slope;
    gradient[b] -= term.slope;
    weights[pair] -= term.curvature;
  }
};

/// wins ln F(gap) + losses ln F(-gap). Where a heavy-tailed link curves the wrong way, the expected
/// curvature stands in, so that every step still leads uphill.
template <link_function Link>
log_terms binomial_terms(const Link& link, double wins, double losses, double gap) {
  // Most pairs of a sparse design have one vote. Taking the likelier count first avoids a branch
  // that the processor cannot predict.
  const double side = wins >= losses ? 1 : -1;
  const double more = std::max(wins, losses);
  const double fewer = std::min(wins, losses);
  const log_terms major = link.log_probability(side * gap);
  log_terms sum{more * major.value, side * more * major.slope, more * major.curvature};
  if (fewer > 0) {
    const log_terms minor = link.log_probability(-side * gap);
    sum.value += fewer * minor.value;
    sum.slope -= side * fewer * minor.slope;
    sum.curvature += fewer * minor.curvature;
  }
  if (sum.curvature >= 0) sum.curvature = -(wins + losses) * vote_information(link, gap);
  // Far in a tail the curvature underflows while the slope does not.
  sum.curvature = std::min(sum.curvature, -1e-12 * std::abs(sum.slope));
  return sum;
}

template <link_function Link>
void binomial_shape(const Link& link, const tally& totals, const Eigen::VectorXd& x,
                    local_shape& shape) {
  shape.clear(x.size(), totals.pairs.size());
  for (std::size_t e = 0; e < totals.pairs.size(); ++e) {
    const pair_total& p = totals.pairs[e];
    shape.add(e, p.a, p.b, binomial_terms(link, p.wins, p.losses, x[p.a] - x[p.b]));
  }
}

/// Shortens steps that would throw a pair far into a tail, where the curvature says nothing. The
/// limit grows each time that it binds, so a distant optimum is still reached quickly.
class step_limit {
 public:
  Eigen::VectorXd operator()(const tally& totals, Eigen::VectorXd step) {
    if (step.maxCoeff() - step.minCoeff() <= most_) return step;
    double widest = 0;
    for (const pair_total& p : totals.pairs)
      widest = std::max(widest, std::abs(step[p.a] - step[p.b]));
    if (widest <= most_) return step;
    step *= most_ / widest;
    most_ *= 1.25;
    return step;
  }

 private:
  double most_ = 3;
};

/// `evaluate(x)` returns the value at x. `step(tolerance)` returns C^-1 g at the point last
/// evaluated, and may be inexact by that relative residual. Throws unless it converges.
template <class Evaluate, class Step>
Eigen::VectorXd newton_maximise(Eigen::VectorXd x, Evaluate evaluate, Step step,
                                double precision = 1e-6) {
  if (x.size() == 0) return x;
  const double tight =
      std::min(precision, 1e-2);  // Only a step solved this well may end the search.
  double value = evaluate(x);
  double tolerance = 1e-2;
  for (int iteration = 0; iteration < 500; ++iteration) {
    const Eigen::VectorXd direction = step(tolerance);
    if (!direction.allFinite()) break;
    const double length = direction.cwiseAbs().maxCoeff();
    if (length < precision && tolerance <= tight) return x + direction;
    tolerance = std::clamp(length * length / 100, tight, 1e-2);
    const double least = value - 1e-11 * (1 + std::abs(value));  // Allows for rounding in the sum.
    double t = 1;
    for (value = evaluate(x + direction); !(value >= least) && t > 1e-15;)
      value = evaluate(x + (t /= 2) * direction);
    if (!(value >= least)) break;
    x += t * direction;
  }
  throw convergence_error("the fit did not converge: these votes give the model no finite optimum");
}

}  // namespace prefrank::detail
