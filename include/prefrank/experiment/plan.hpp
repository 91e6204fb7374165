// How many votes a test will need, found by simulating it on several plausible sets of true scores.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "prefrank/aggregate/glm.hpp"
#include "prefrank/aggregate/posterior.hpp"
#include "prefrank/comparator/derived_votes.hpp"
#include "prefrank/comparator/simulated_listeners.hpp"
#include "prefrank/core/on_use.hpp"
#include "prefrank/experiment/comparison_plan.hpp"
#include "prefrank/experiment/saving.hpp"
#include "prefrank/inference/precision.hpp"

namespace prefrank {

/// True BTL scores, one list for each simulated test.
using possible_truths = std::vector<std::vector<double>>;

/// Enough tests for a steady mean: a large one averages over many systems by itself.
constexpr std::size_t truth_count(std::size_t systems) {
  return std::clamp<std::size_t>(2000 / systems, 4, 200);
}

namespace detail {

inline void require_plan_size(std::size_t systems) {
  require_systems_within(max_plan_systems, systems, "a plan");
  require_test_size(systems);
}

}  // namespace detail

/// Scores that are normal, with standard deviation `spread`.
inline possible_truths normal_truths(std::size_t systems, double spread, std::uint64_t seed = 1) {
  detail::require_plan_size(systems);
  detail::require(spread > 0 && spread <= 100, "the spread of the scores must lie in (0, 100]");
  possible_truths result;
  for (std::size_t k = 0; k < truth_count(systems); ++k)
    result.push_back(normal_draws(systems, spread, random_engine{seed, stream::pilot, k}));
  return result;
}

struct pilot_truths {
  possible_truths truths;
  double reliability = 0;  ///< The share of the spread of the pilot's scores that is not noise.
};

/// Scores drawn from what a pilot says. Noise spreads a pilot's scores too far, which would make
/// the test look easy, so they are first shrunk by their reliability.
PREFRANK_ON_USE
pilot_truths truths_from(const vote_table& pilot, std::uint64_t seed = 1) {
  const std::size_t n = pilot.systems.size();
  detail::require_plan_size(n);
  const tally totals = tally_of(pilot);
  if (detail::connected_groups(totals).count > 1)
    throw input_error("the pilot's votes do not connect all of its systems; plan each group apart");
  auto [scores, covariance] = detail::fit_posterior(logit{}, totals, {}, 1e-6);
  const Eigen::MatrixXd root = covariance.llt().matrixL();
  detail::centre_covariance(covariance, std::vector<std::uint32_t>(n));
  const double reliability = std::max(0.05, 1 - covariance.trace() / scores.squaredNorm());
  possible_truths result = normal_truths(n, 1, seed);
  for (std::vector<double>& truth : result) {
    Eigen::Map<Eigen::VectorXd> draw(truth.data(), scores.size());
    draw = (reliability * scores + std::sqrt(reliability) * (root * draw)).eval();
  }
  return {std::move(result), reliability};
}

/// A pilot of ratings counts as one derived vote for each rating.
PREFRANK_ON_USE
pilot_truths truths_from(const rating_table& pilot, std::uint64_t seed = 1) {
  detail::require_plan_size(pilot.systems.size());
  vote_table votes = derived_votes{pilot}.population();
  const double weight = static_cast<double>(pilot.rows.size()) / votes.total();
  for (vote& v : votes.rows) v.count *= weight;
  return truths_from(votes, seed);
}

enum class accuracy_measure : std::uint8_t {
  srcc,
  lcc,
  precision  ///< See inference/precision.hpp.
};

constexpr auto words_for(accuracy_measure /*any*/) {
  return std::array{"srcc", "lcc", "precision"};
}

struct plan_options {
  accuracy_measure measure = accuracy_measure::srcc;
  double target = 0.95;  ///< For the mean over the simulated tests.
  std::size_t batch = 1;
  std::uint64_t seed = 1;
  parallel_options parallel{};
  /// A precision allows for these effects, in a test with so many utterances and trials.
  panel_effects effects{};
  std::size_t utterances = 1;
  std::size_t trials_each = 1;  ///< Of one listener.
};

struct vote_plan {
  std::optional<double> votes{};  ///< None if the selector, or the search, ended first.
  curve_point last{};             ///< The most votes tried, and the accuracy there.
};

namespace detail {

/// Higher is better, so a precision is negated.
PREFRANK_ON_USE
double accuracy_of(const vote_table& votes, const std::vector<double>& truth,
                   const plan_options& options) {
  const accuracy_measure measure = options.measure;
  if (measure == accuracy_measure::precision) {
    const auto [scores, covariance] = fit_posterior(logit{}, tally_of(votes), {}, 1e-3);
    const double of_one_system = 2 / static_cast<double>(truth.size());
    const std::array excess =
        panel_size{votes.total() * of_one_system,
                   std::max(static_cast<double>(options.trials_each) * of_one_system, 1.0),
                   static_cast<double>(options.utterances)}
            .excess(options.effects);
    double widest = 0;
    for (system_id b = 0; b < truth.size(); ++b)
      for (system_id a = 0; a < b; ++a)
        widest =
            std::max(widest, counted_reach(scores[a] - scores[b],
                                           gap_variance(covariance, a, b) + excess[0] + excess[1]));
    return -widest;
  }
  const std::vector<double> scores = bradley_terry{}(votes).scores;
  return measure == accuracy_measure::lcc ? pearson(scores, truth)
                                          : spearman(scores, truth, score_resolution);
}

}  // namespace detail

/// Raises the budget by a fifth at a time, up to 20 million votes over all simulated tests.
template <selector Selector>
vote_plan plan_votes(const possible_truths& truths, const Selector& select,
                     const plan_options& options) {
  const double sign = options.measure == accuracy_measure::precision ? -1 : 1;
  detail::require(options.target > 0 && (sign < 0 || options.target < 1),
                  "a wanted correlation must lie in (0, 1), and a precision above 0");
  detail::require(!truths.empty(), "a plan needs at least one set of true scores");
  std::vector<simulated_listeners<>> panels;
  std::vector<listening_test<Selector>> tests;
  for (const auto& scores : truths) {
    const std::uint64_t seed = random_engine{options.seed, stream::repeat, tests.size()}();
    panels.emplace_back(scores, listener_options{.seed = seed});
    tests.emplace_back(panels.back().participants(), select, test_options{.seed = seed});
  }
  std::vector<curve_point> curve;
  std::vector<double> votes(tests.size());
  std::vector<double> accuracy(tests.size());
  for (std::size_t budget = truths[0].size() - 1; budget * tests.size() <= 20'000'000;
       budget += budget / 5 + 1) {
    parallel_for(tests.size(), options.parallel, [&](std::size_t k) {
      tests[k].set_budget(budget);
      run(tests[k], panels[k], options.batch);
      votes[k] = static_cast<double>(tests[k].state().votes());
      accuracy[k] = detail::accuracy_of(tests[k].votes(), truths[k], options);
    });
    if (!curve.empty() && mean(votes) == curve.back().votes) break;
    curve.push_back({mean(votes), mean(accuracy)});
    if (curve.back().accuracy >= sign * options.target)
      return {curve.size() == 1 ? curve[0].votes : votes_to_reach(curve, sign * options.target),
              {curve.back().votes, sign * curve.back().accuracy}};
  }
  return {std::nullopt, {curve.back().votes, sign * curve.back().accuracy}};
}

}  // namespace prefrank
