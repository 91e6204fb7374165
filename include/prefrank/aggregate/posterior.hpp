// A Gaussian (Laplace) posterior over the scores, under the prior of score_prior.hpp.
#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <span>
#include <vector>

#include "prefrank/aggregate/dense.hpp"
#include "prefrank/aggregate/graded_likelihood.hpp"
#include "prefrank/aggregate/newton.hpp"
#include "prefrank/aggregate/score_prior.hpp"

namespace prefrank::detail {

struct posterior {
  Eigen::VectorXd scores;
  Eigen::MatrixXd covariance;
};

/// Of any likelihood over the scores and further parameters, such as thresholds. `start` holds
/// both, and gets their mode. `evaluate(x, gradient, curvature)` is as for graded_likelihood.
///
/// `precision` is the step in the scores, and the relative change in the prior's variances, at
/// which the search ends.
template <class Evaluate>
posterior maximise_posterior(const tally& totals, Eigen::VectorXd& start, Evaluate evaluate,
                             const aligned_prior& earlier, double precision) {
  score_prior belief(totals.systems, earlier);
  const Eigen::Index n = as_index(totals.systems);
  const Eigen::Index believed =
      belief.parameters();  // The scores and the prior's slopes come first.
  const Eigen::Index extra = start.size() - n;
  Eigen::VectorXd mode = Eigen::VectorXd::Zero(believed + extra);
  mode.tail(extra) = start.tail(extra);
  const auto take_likelihood_part = [&](const Eigen::VectorXd& x) {
    start.head(n) = x.head(n);
    start.tail(extra) = x.tail(extra);
  };
  Eigen::VectorXd own_gradient;
  Eigen::MatrixXd own_curvature;
  Eigen::VectorXd gradient(mode.size());
  Eigen::LLT<Eigen::MatrixXd> curvature;
  step_limit limit;
  // Tens of rounds are usual. A system on the verge of being an outlier can take thousands.
  for (int round = 0; round < 100'000; ++round) {
    const Eigen::MatrixXd prior_precision = belief.precision();
    mode = newton_maximise(
        mode,
        [&](const Eigen::VectorXd& x) {
          take_likelihood_part(x);
          const double value = evaluate(start, own_gradient, own_curvature);
          const Eigen::VectorXd pull = prior_precision * x.head(believed);
          gradient.head(believed) = -pull;
          gradient.head(n) += own_gradient.head(n);
          gradient.tail(extra) = own_gradient.tail(extra);
          return value - x.head(believed).dot(pull) / 2;
        },
        [&](double /*tolerance*/) -> Eigen::VectorXd {
          Eigen::MatrixXd total =
              Eigen::MatrixXd::Zero(mode.size(), mode.size());  // Only its lower half is read.
          total.topLeftCorner(believed, believed) = prior_precision;
          total.topLeftCorner(n, n) += own_curvature.topLeftCorner(n, n);
          total.bottomLeftCorner(extra, n) = own_curvature.bottomLeftCorner(extra, n);
          total.bottomRightCorner(extra, extra) = own_curvature.bottomRightCorner(extra, extra);
          return limit(totals, curvature.compute(total).solve(gradient));
        },
        precision);
    const Eigen::MatrixXd covariance = inverse_of(curvature);
    if (belief.learns() && belief.learn(mode.head(believed),
                                        covariance.topLeftCorner(believed, believed)) >= precision)
      continue;
    take_likelihood_part(mode);
    return {mode.head(n), covariance.topLeftCorner(n, n)};
  }
  throw convergence_error("the worth of the prior did not converge");
}

/// Of wins and losses.
template <link_function Link>
posterior fit_posterior(const Link& link, const tally& totals, const aligned_prior& earlier,
                        double precision) {
  Eigen::VectorXd scores = Eigen::VectorXd::Zero(as_index(totals.systems));
  local_shape shape;
  const auto evaluate = [&](const Eigen::VectorXd& x, Eigen::VectorXd& gradient,
                            Eigen::MatrixXd& curvature) {
    binomial_shape(link, totals, x, shape);
    gradient.swap(shape.gradient);
    curvature.setZero(x.size(), x.size());
    add_laplacian(totals, shape.weights, curvature);
    return shape.value;
  };
  return maximise_posterior(totals, scores, evaluate, earlier, precision);
}

/// Of graded votes. The thresholds are fitted along with the scores.
template <link_function Link>
struct graded_posterior {
  std::vector<vote> cells;  // Equal votes are one row.
  graded_likelihood<Link> model;
  Eigen::VectorXd mode;  // Scores and thresholds.
  posterior found;

  graded_posterior(const Link& link, const vote_table& votes, const aligned_prior& earlier,
                   double precision)
      : cells(merged_votes(votes, true)),
        model(link, grade_scale{cells}, votes.systems.size(), false),
        mode(model.start()),
        found(maximise_posterior(
            tally_of(votes), mode,
            [&](const Eigen::VectorXd& x, Eigen::VectorXd& gradient, Eigen::MatrixXd& curvature) {
              return model.evaluate(cells, x, gradient, curvature);
            },
            earlier, precision)) {}
};

}  // namespace prefrank::detail
