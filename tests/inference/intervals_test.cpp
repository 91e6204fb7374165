#include <prefrank/select/adaptive.hpp>
#include <prefrank/select/any_selector.hpp>
#include <prefrank/select/bias_equalization.hpp>
#include <prefrank/select/merge_rank.hpp>
#include <prefrank/select/pair_balanced.hpp>

#include "support/coverage.hpp"
#include "support/testing.hpp"

using namespace prefrank;

namespace {

void check_coverage(const coverage& found) {
  CHECK_THAT(found.scores, near(0.95, 0.02));
  CHECK_THAT(found.gaps, near(0.95, 0.02));
  CHECK(found.ranks >= 0.95);
  CHECK(found.false_discovery <= 0.05);
}

}  // namespace

TEST_CASE("intervals cover with any selector, with or without listeners' tastes", "[intervals]") {
  const listener_options panel = GENERATE(listener_options{}, listener_options{20, 20, 0.4, 0.4});
  const any_selector select =
      GENERATE(any_selector::of(pair_balanced{}), any_selector::of(adaptive{}),
               any_selector::of(bias_equalization{}),
               any_selector::of(merge_rank{hoeffding_rule{{.epsilon = 0.13}}}));
  check_coverage(vote_coverage(1000, 12, 0.6, 3000, panel, select));
}

TEST_CASE("intervals cover with few listeners, and would not without clustering", "[intervals]") {
  check_coverage(vote_coverage(1000, 12, 0.6, 3000, {5, 40, 0.4, 0.4}, pair_balanced{}));
  check_coverage(vote_coverage(1000, 12, 0.6, 3000, {3, 0, 0.4}, pair_balanced{}));
  check_coverage(vote_coverage(1000, 12, 0.6, 3000, {40, 30}, pair_balanced{}));
  CHECK(vote_coverage(100, 12, 0.6, 3000, {5, 40, 0.4, 0.4}, pair_balanced{}, {.cluster = false})
            .scores < 0.8);
}

TEST_CASE("intervals cover under other models, and from ratings", "[intervals]") {
  const listener_options panel{15, 15, 0.4, 0.4};
  check_coverage(vote_coverage(1000, 8, 0.6, 1500, panel, pair_balanced{}, {}, thurstone{}));
  check_coverage(
      vote_coverage(300, 8, 0.6, 800, panel, pair_balanced{}, {.bootstrap = 100, .parallel = {1}}));
  check_coverage(rating_coverage(1000, 7, 12, 8, true));
  check_coverage(rating_coverage(1000, 12, 60, 20, false));
}

TEST_CASE("intervals cover with ties, under a prior, and for counts", "[intervals]") {
  check_coverage(measure_coverage(1000, [](std::uint64_t seed) {
    const auto panel = panel_of(8, 0.6, {.seed = seed});
    vote_table votes = random_votes(panel, 1500, seed);
    vote_table all = panel.population();
    random_engine random{seed, 1};
    for (vote& v : votes.rows) v.result = random.uniform() < 0.4 ? outcome::tie : v.result;
    for (const vote& v : panel.population().rows)
      all.rows.push_back({v.a, v.b, outcome::tie, unknown, unknown, v.count * 0.4 / 0.6});
    return std::pair{assess(bradley_terry{}, votes), bradley_terry{}(all)};
  }));
  check_coverage(measure_coverage(1000, [](std::uint64_t seed) {
    const auto panel = panel_of(16, 0.6, {.seed = seed});
    const ranking truth = bradley_terry{}(panel.population());
    auto earlier = normal_draws(16, 0.25, random_engine{seed, 1});
    for (std::size_t i = 0; i < 16; ++i) earlier[i] += truth.scores[i];
    return std::pair{
        assess(glm_with_prior{prior{truth.systems, earlier}}, random_votes(panel, 2500, seed)),
        truth};
  }));
  check_coverage(measure_coverage(1000, [](std::uint64_t seed) {
    auto panel = panel_of(8, 0.6, {.seed = seed});
    listening_test test{panel.participants(), pair_balanced{}, {.budget = 840}};  // 30 a pair.
    run(test, panel);
    ranking truth = differential_count{}(panel.population());
    for (double& score : truth.scores) score *= 30;
    return std::pair{assess(differential_count{}, test.votes()), truth};
  }));
}

TEST_CASE("two systems give the t interval of the listeners' win rates", "[intervals]") {
  vote_table votes;
  const std::vector<double> wins{19, 4, 15, 18, 9};
  for (std::size_t l = 0; l < wins.size(); ++l) {
    votes.add("x", "y", outcome::a, {.listener = std::to_string(l), .count = wins[l]});
    votes.add("x", "y", outcome::b, {.listener = std::to_string(l), .count = 20 - wins[l]});
  }
  const interval gap = assess(bradley_terry{}, votes).compare(0, 1).gap;
  CHECK_THAT(gap.se, near(standard_deviation(wins) / 20 / std::sqrt(5.0) / (0.65 * 0.35), 1e-7));
  // Only the excess over independent votes is in doubt, with what a usual effect would add to it.
  const double ratio = gap.se * gap.se * 100 * 0.65 * 0.35;
  const double cells = 1 + ratio / 100;
  const double degrees_of_freedom =
      ratio * ratio / (std::pow(ratio - cells + 0.015 * 19, 2) / 4 + std::pow(cells - 1, 2) / 99);
  CHECK_THAT((gap.upper - gap.estimate) / gap.se,
             near(detail::t_quantile(0.975, degrees_of_freedom), 1e-3));
}

TEST_CASE("a count means so many rows, and blank listeners are not one person", "[intervals]") {
  vote_table rows = random_votes(panel_of(6, 0.6, {8, 5, 0.7, 0.7}), 400);
  for (std::size_t k = 0; k < 150; ++k) rows.rows[k].listener = unknown;
  vote_table counted = rows;
  for (vote& v : counted.rows) v.count = 2;
  for (std::size_t k = 0; k < 400; ++k) rows.rows.push_back(rows.rows[k]);
  const assessment first = assess(bradley_terry{}, rows);
  const assessment second = assess(bradley_terry{}, counted);
  for (system_id i = 0; i < 6; ++i) CHECK_THAT(first.score(i).upper, near(second.score(i).upper));
}

TEST_CASE("copying every rating does not narrow the intervals", "[intervals]") {
  rating_table ratings;
  random_engine random{1};
  for (int k = 0; k < 400; ++k)
    ratings.add(std::to_string(k % 4), std::to_string(random.below(10)),
                k % 4 + 2 * normal_draw(random), std::to_string(random.below(40)));
  const assessment once = assess(bradley_terry{}, ratings);
  for (std::size_t k = 0; k < 1200; ++k) ratings.rows.push_back(ratings.rows[k]);
  CHECK_THAT(assess(bradley_terry{}, ratings).score(0).se, near(once.score(0).se, 1e-7));
  CHECK(once.notes.front().text.str() ==
        "ratings are paired within each utterance, across listeners");
}

TEST_CASE("Holm's adjustment matches a worked example", "[intervals]") {
  std::vector<difference> family{{.p = 0.04}, {.p = 0.005}, {}, {.p = 0.03}, {.p = 0.01}};
  adjust_by_holm(family);
  CHECK_THAT(family[1].adjusted_p, near(0.02));
  CHECK_THAT(family[4].adjusted_p, near(0.03));
  CHECK_THAT(family[3].adjusted_p, near(0.06));
  CHECK_THAT(family[0].adjusted_p, near(0.06));
  CHECK(std::isnan(family[2].adjusted_p));
}

TEST_CASE("a user's aggregator gets bootstrap intervals, the same on any threads", "[intervals]") {
  const vote_table votes = random_votes(panel_of(6), 2000);
  const auto own = [](const vote_table& table) { return bradley_terry{}(table); };
  const double se = assess(own, votes, {.parallel = {1}}).score(2).se;
  CHECK(se == assess(own, votes, {.parallel = {3}}).score(2).se);
  CHECK_THAT(se, near_ratio(assess(bradley_terry{}, votes).score(2).se, 0.15));
}

TEST_CASE("sampled errors for many systems match the exact ones", "[intervals]") {
  const bool in_a_row = GENERATE(false, true);
  constexpr system_id n = 1600;
  vote_table votes = random_votes(panel_of(n, 0.5), in_a_row ? 0 : 16000);
  for (system_id i = 1; in_a_row && i < n; ++i)
    for (const outcome side : {outcome::a, outcome::b}) votes.rows.push_back({i - 1, i, side});
  const assessment sampled = assess(bradley_terry{}, votes, {.baseline = votes.systems[7]});
  CHECK(sampled.notes.back().text.str() == containing{"found by sampling"});

  linearised_fit fit = bradley_terry{}.linearise(votes, true);
  fit.parameter_covariance = Eigen::MatrixXd::Zero(n, n);  // Asks for dense matrices.
  const detail::evidence independent;
  const assessment exact = detail::finish_assessment(fit, &independent, {}, {}, {});
  double worst = 0;
  for (system_id i = 8; i < n; ++i)
    worst = std::max({worst, std::abs(sampled.score(i).se / exact.score(i).se - 1),
                      std::abs(sampled.compare(i, 7).gap.se / exact.compare(i, 7).gap.se - 1)});
  CHECK(worst < 0.08);
}

TEST_CASE("ratings with no utterance have the error of the Mann-Whitney statistic", "[intervals]") {
  rating_table ratings;
  random_engine random{1};
  for (int k = 0; k < 4000; ++k) ratings.add(k % 2 == 0 ? "x" : "y", "", normal_draw(random));
  CHECK_THAT(assess(bradley_terry{}, ratings).compare(0, 1).gap.se,
             near_ratio(4 * std::sqrt(4001.0 / 12) / 2000, 0.03));
  for (int k = 0; k < 2000; ++k) ratings.add("best", "", 9);
  CHECK(assess(bradley_terry{}, ratings).compare(2, 0).p < 1e-3);
}

TEST_CASE("ties in one pair do not narrow another pair's interval", "[intervals]") {
  vote_table votes;
  votes.add("x", "y", outcome::tie, {.count = 500});
  add_record(votes, "y", "z", 140, 100);
  CHECK_THAT(assess(bradley_terry{}, votes).compare(1, 2).gap.se,
             near_ratio(std::sqrt(1.0 / 140 + 1.0 / 100), 0.01));
}

TEST_CASE("one or two listeners cannot make a system certain", "[intervals]") {
  vote_table votes = random_votes(panel_of(4, 0.3, {30, 0, 0.8}), 900);
  const double without_them = assess(bradley_terry{}, votes).compare(1, 2).gap.se;
  votes.rows.push_back({.a = votes.systems.add("unanimous"),
                        .b = 0,
                        .result = outcome::a,
                        .listener = 1,
                        .count = 50});
  votes.rows.push_back({.a = 4, .b = 0, .result = outcome::a, .listener = 2, .count = 50});
  votes.rows.push_back(
      {.a = votes.systems.add("solo"), .b = 0, .result = outcome::a, .listener = 3, .count = 80});
  votes.rows.push_back({.a = 5, .b = 0, .result = outcome::b, .listener = 3, .count = 20});
  const assessment found = assess(bradley_terry{}, votes);
  CHECK(found.compare(4, 0).p > 0.05);
  CHECK(found.compare(5, 0).p > 0.05);
  CHECK_THAT(found.compare(1, 2).gap.se, near_ratio(without_them, 0.05));
  CHECK(as_afterword(found.notes).str() == containing{"as the other systems do: solo, unanimous"});
  CHECK(assess(bradley_terry{}, votes, {.cluster = false}).compare(5, 0).p < 1e-3);
}
