// Maximum-likelihood scores from ties and graded votes (grade_scale.hpp has the model), and with a
// position effect, which adds to the gap of whichever system plays first. The link must be
// log-concave. Errors come from the observed information.
#pragma once

#include <utility>
#include <vector>

#include "prefrank/aggregate/concept.hpp"
#include "prefrank/aggregate/graded_likelihood.hpp"
#include "prefrank/aggregate/linearised_fit.hpp"
#include "prefrank/link/logit.hpp"

namespace prefrank {
namespace detail {

/// Any grade short of the top bounds a gap from both sides, as a tie does.
inline split_tally split_by_top_grade(const name_table& systems, std::vector<vote> votes) {
  int top = 0;
  for (const vote& v : votes) top = std::max(top, std::abs(grade_of(v.result)));
  for (vote& v : votes)
    if (std::abs(grade_of(v.result)) < top) v.result = outcome::tie;
  return split_tally::by_strong_set(tally_of({{systems}, std::move(votes)}));
}

/// The optimum, and the curvature there with each set tied down.
template <link_function Link>
std::pair<Eigen::VectorXd, Eigen::MatrixXd> maximise_graded(const graded_likelihood<Link>& model,
                                                            const std::vector<vote>& votes,
                                                            const split_tally& split) {
  Eigen::VectorXd gradient;
  Eigen::MatrixXd curvature;
  Eigen::LLT<Eigen::MatrixXd> factor;
  step_limit limit;
  const auto step = [&](double /*tolerance*/) {
    tie_down(curvature, split.sets);
    // Along a ridge the curvature vanishes, and a small step proves nothing.
    if (factor.compute(curvature).info() != Eigen::Success ||
        factor.matrixLLT().diagonal().minCoeff() < 1e-4)
      throw convergence_error(
          "these votes cannot separate the thresholds or the position effect from the scores; "
          "fit them with ties as half wins (" +
          option_named("ties", "half") + ") and no position effect");
    return limit(split.within, factor.solve(gradient));
  };
  Eigen::VectorXd x = newton_maximise(
      model.start(),
      [&](const Eigen::VectorXd& at) { return model.evaluate(votes, at, gradient, curvature); },
      step);
  return {std::move(x), std::move(curvature)};
}

}  // namespace detail

/// `fit(true)` if the votes have grades and the graded model converges, and otherwise `fit(false)`.
template <std::invocable<bool> Fit>
auto fit_grades_if_any(const vote_table& votes, Fit fit) {
  if (!has_grades(votes)) return fit(false);
  try {
    return fit(true);
  } catch (const convergence_error&) {
    return fit(false);
  }
}

template <link_function Link = logit>
struct graded_glm {
  bool grades = true;     ///< If not, a grade counts by its sign, and a tie as half a win.
  bool position = false;  ///< Whether to fit the advantage of playing first.
  Link link{};

  ranking operator()(const vote_table& votes) const { return linearise(votes, true).ranked; }

  [[nodiscard]] linearised_fit linearise(const vote_table& votes, bool /*with_errors*/) const {
    using namespace detail;
    require_systems_within(max_dense_systems, votes.systems.size(), "the graded model");
    std::vector<vote> cells = merged_votes(votes, grades);
    linearised_fit result{{}, split_by_top_grade(votes.systems, cells)};
    const split_tally& split = result.split;
    std::erase_if(cells, [&](const vote& v) { return split.sets.of[v.a] != split.sets.of[v.b]; });
    const graded_likelihood<Link> model(link, grade_scale{cells}, votes.systems.size(), position);
    const auto [optimum, curvature] = maximise_graded(model, cells, split);

    const auto cuts = model.thresholds(optimum);
    const double hurdle = cuts.empty() ? 0 : cuts.back();
    Eigen::VectorXd scores = optimum.head(as_index(votes.systems.size()));
    place_sets(link, split, scores, hurdle);
    result.ranked = make_ranking(votes.systems, tally_of(votes), {scores.begin(), scores.end()});
    result.between_information = crossing_information(link, split, result.ranked.scores, hurdle);
    result.chance = [f = link, tie = model.scale().has_ties() ? cuts.front() : 0](double gap) {
      return (f.probability(gap - tie) + f.probability(gap + tie)) / 2;
    };
    result.terms = terms_at(model, optimum);
    for (const pair_total& p : split.within.pairs)
      result.within_information.push_back(-curvature(p.a, p.b));
    if (!grades) allow_for_ties(result, votes);
    add_parameters(model, optimum, curvature, result);
    return result;
  }

 private:
  using likelihood = detail::graded_likelihood<Link>;

  [[nodiscard]] auto terms_at(const likelihood& model, const Eigen::VectorXd& x) const {
    return [model, x, whole = grades](vote v) {
      vote_terms sum;
      const auto add = [&](outcome result, double share) {
        v.result = result;
        const log_terms t = model.band(v, x).shifted();
        sum.residual += share * likelihood::side(v) * t.slope;
        sum.information -= share * t.curvature;
      };
      const double share = share_of_a(v.result);
      add(whole ? v.result : outcome::a, whole ? 1 : share);
      if (!whole) add(outcome::b, 1 - share);
      return sum;
    };
  }

  /// Uncertainty in the thresholds and the position effect moves the scores too.
  void add_parameters(const likelihood& model, const Eigen::VectorXd& x,
                      const Eigen::MatrixXd& curvature, linearised_fit& result) const {
    const Eigen::Index n = detail::as_index(result.ranked.scores.size());
    const Eigen::Index m = x.size() - n;
    if (m == 0) return;
    const Eigen::MatrixXd columns = curvature.llt().solve(
        Eigen::MatrixXd(Eigen::MatrixXd::Identity(n + m, n + m).rightCols(m)));
    const Eigen::MatrixXd own = columns.bottomRows(m);
    const Eigen::MatrixXd with_scores = columns.topRows(n).transpose();
    result.parameter_covariance =
        result.dispersion *
        with_scores.transpose().lazyProduct(Eigen::MatrixXd(own.llt().solve(with_scores)));
    detail::centre_covariance(result.parameter_covariance, result.split.sets.of);
    for (Eigen::Index k = 0; k < m; ++k)
      result.parameters.push_back({position && k == m - 1
                                       ? std::string(position_effect)
                                       : model.scale().name(static_cast<std::size_t>(k)),
                                   x[n + k], std::sqrt(result.dispersion * own(k, k))});
  }
};

}  // namespace prefrank
