// The paper's selection study on one set of systems: every selector with every aggregator.
#pragma once

#include <array>
#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include "prefrank/aggregate/counts.hpp"
#include "prefrank/aggregate/glm.hpp"
#include "prefrank/comparator/any_source.hpp"
#include "prefrank/core/on_use.hpp"
#include "prefrank/experiment/simulate.hpp"
#include "prefrank/select/adaptive.hpp"
#include "prefrank/select/any_selector.hpp"
#include "prefrank/select/bias_equalization.hpp"
#include "prefrank/select/merge_rank.hpp"
#include "prefrank/select/pair_balanced.hpp"

namespace prefrank {

inline constexpr std::array<std::string_view, 4> study_models{"btl", "thurstone", "wins",
                                                              "differential"};

/// One selector at one budget or epsilon.
struct study_point {
  double epsilon = math::not_a_number;
  std::array<simulation_result, study_models.size()> by_model{};
  std::vector<double> pair_votes{};  ///< Means over the repeats, by pair_index.
  std::vector<double> pair_bias{};   ///< Over the repeats that asked the pair; NaN if none did.

  [[nodiscard]] double votes() const { return by_model[0].votes().mean; }
};

struct study_series {
  std::string selector;
  std::vector<study_point> points;  ///< By rising budget, or by falling epsilon.

  [[nodiscard]] const study_point& nearest(double votes) const {
    return *std::min_element(points.begin(), points.end(), [&](const auto& x, const auto& y) {
      return std::abs(x.votes() - votes) < std::abs(y.votes() - votes);
    });
  }
};

/// The mean votes of the pairs that are 1, 2, ... places apart, where ids follow the MOS order.
inline std::vector<double> votes_by_distance(const study_point& point, std::size_t systems) {
  std::vector<double> votes(systems - 1);
  for (system_id b = 1; b < systems; ++b)
    for (system_id a = 0; a < b; ++a)
      votes[b - a - 1] += point.pair_votes[pair_index(a, b)] / static_cast<double>(systems - b + a);
  return votes;
}

/// How often a vote agrees with its pair's majority.
inline double majority_agreement(const tally& totals) {
  double agreeing = 0;
  double all = 0;
  for (const pair_total& p : totals.pairs) {
    agreeing += std::max(p.wins, p.losses);
    all += p.votes();
  }
  return agreeing / all;
}

namespace detail {

PREFRANK_ON_USE
std::array<ranking, study_models.size()> all_rankings(const vote_table& votes) {
  return {bradley_terry{}(votes), thurstone{}(votes), winning_count{}(votes),
          differential_count{}(votes)};
}

PREFRANK_ON_USE
std::vector<study_point> study_points(const any_source& source, const any_selector& select,
                                      const simulation_options& options) {
  const auto truths = all_rankings(source.population());
  const std::size_t pairs = pair_count(truths[0].scores.size());
  study_point blank;
  blank.by_model.fill({0, std::vector<run_result>(options.repeats)});
  std::vector<study_point> points(options.budgets.size(), blank);
  // By budget, pair and repeat. They are averaged afterwards, in an order that threads cannot
  // change.
  std::vector<pair_total> seen(points.size() * pairs * options.repeats);
  for_each_run(source, select, options, [&](std::size_t repeat, std::size_t k, auto& test) {
    const auto found = all_rankings(test.votes());
    for (std::size_t m = 0; m < found.size(); ++m)
      points[k].by_model.at(m).runs[repeat] = measure_run(test, found.at(m), truths.at(m));
    test.state().for_each_pair([&](system_id a, system_id b) {
      const pair_state p = test.state().pair(a, b);
      seen[(k * pairs + pair_index(a, b)) * options.repeats + repeat] = {a, b, p.wins,
                                                                         p.votes - p.wins};
    });
  });
  const hoeffding_rule rule;
  for (std::size_t cell = 0; cell < points.size() * pairs; ++cell) {
    std::vector<double> votes;
    std::vector<double> bias;
    for (const pair_total& p : std::span(seen).subspan(cell * options.repeats, options.repeats)) {
      votes.push_back(p.votes());
      if (p.votes() > 0) bias.push_back(rule.bias(static_cast<int>(p.votes()), p.wins));
    }
    points[cell / pairs].pair_votes.push_back(mean(votes));
    points[cell / pairs].pair_bias.push_back(mean(bias));
  }
  return points;
}

}  // namespace detail

/// Budgets run from 1,000 to 20,000, rounded down to whole rounds of all pairs, and Merge-Rank's
/// epsilon from 0.5 to 0.05. `mos` gives MR Sorted its start. The options' budgets are not used.
PREFRANK_ON_USE
std::vector<study_series> selection_study(const any_source& source, const std::vector<double>& mos,
                                          simulation_options options) {
  const auto progress = std::exchange(options.parallel.progress, nullptr);
  std::size_t stage = 0;
  const auto points_of = [&](const auto& select) {
    auto points = detail::study_points(source, any_selector::of(select), options);
    if (progress) progress(++stage, 3 + 2 * 46);
    return points;
  };
  const std::size_t round = pair_count(mos.size());
  options.budgets = {round};
  for (std::size_t votes = 1000; votes <= 20000; votes += 1000)
    if (votes / round * round > options.budgets.back())
      options.budgets.push_back(votes / round * round);
  std::vector<study_series> study{{"balanced", points_of(pair_balanced{})},
                                  {"bias-equalization", points_of(bias_equalization{})},
                                  {"adaptive", points_of(adaptive{})}};
  options.budgets = {no_budget};
  for (const bool sorted : {false, true}) {
    study.push_back({sorted ? "merge-sorted" : "merge-random", {}});
    for (int hundredths = 50; hundredths >= 5; --hundredths) {
      const hoeffding_rule rule{{.epsilon = hundredths / 100.0}};
      study.back().points.push_back(
          points_of(merge_rank{rule, sorted ? mos : std::vector<double>{}}).front());
      study.back().points.back().epsilon = hundredths / 100.0;
    }
  }
  return study;
}

}  // namespace prefrank
