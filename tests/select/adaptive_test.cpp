#include <Eigen/LU>
#include <prefrank/aggregate/glm_with_prior.hpp>
#include <prefrank/experiment/plan.hpp>
#include <prefrank/select/adaptive.hpp>
#include <prefrank/select/laws.hpp>
#include <prefrank/select/pair_balanced.hpp>

#include "support/random_votes.hpp"
#include "support/testing.hpp"

using namespace prefrank;

namespace {

/// The true scores with noise, on a scale like a MOS.
std::vector<double> rough_mos(const ranking& truth, double noise) {
  auto mos = normal_draws(truth.scores.size(), noise, random_engine{11});
  for (std::size_t i = 0; i < mos.size(); ++i) mos[i] = 3 + 0.7 * (mos[i] + truth.scores[i]);
  return mos;
}

}  // namespace

TEST_CASE("a prior that the votes bear out does not leave systems unjoined", "[adaptive]") {
  const std::vector<double> earlier{2.3,   1.37,  1.27, 0.85,  0.74,  0.71, -0.1,
                                    -0.34, -0.51, -1.2, -1.44, -1.65, -2};
  listening_test test{name_table::numbered("s", earlier.size()),
                      adaptive{{.earlier_scores = earlier}},
                      {.budget = 2 * earlier.size(), .seed = 1}};
  run(test, [](const trial& t) { return t.a < t.b ? outcome::a : outcome::b; });
  CHECK(bradley_terry{}(test.votes()).components() == 1);
}

TEST_CASE("adaptive obeys the laws", "[adaptive]") {
  const adaptive_options options =
      GENERATE(adaptive_options{}, adaptive_options{.aim = aim::scores, .precision = 0.4},
               adaptive_options{.earlier_scores = {1, 2, math::not_a_number, 4, 3}});
  for (std::uint64_t seed = 1; seed <= 8; ++seed)
    CHECK(check_selector_laws(adaptive{options}, seed).broken == no_law);
  CHECK(check_selector_laws(adaptive<probit>{options}).broken == no_law);
}

TEST_CASE("the updates of rank one and two match a fresh inverse", "[adaptive]") {
  constexpr system_id n = 7;
  random_engine random{2};
  Eigen::MatrixXd root(n, n);
  for (double& x : root.reshaped()) x = normal_draw(random);
  const Eigen::MatrixXd weights = root * root.transpose();
  Eigen::MatrixXd precision = Eigen::MatrixXd::Identity(n, n);
  const auto with_vote = [&](system_id a, system_id b) {
    Eigen::MatrixXd more = precision;
    detail::add_laplacian({n, {{a, b}}}, {0.25}, more);
    return more;
  };
  detail::variance_gain gain;
  gain.reset(precision, weights);
  const test_state pairs{n};
  pairs.for_each_pair([&](system_id a, system_id b) { gain.set_noise(a, b, 4); });
  for (int step = 0; step < 40; ++step) {
    const system_pair best = gain.best().value();
    const double error = (weights * with_vote(best.a, best.b).inverse()).trace();
    pairs.for_each_pair([&](system_id a, system_id b) {
      REQUIRE(error <= (weights * with_vote(a, b).inverse()).trace() + 1e-10);
    });
    gain.add_information(best.a, best.b, 0.25);
    precision = with_vote(best.a, best.b);
    REQUIRE_THAT(gain.variance(3), near(precision.inverse()(3, 3)));
  }
}

TEST_CASE("each aim beats Pair Balanced on its own measure", "[adaptive]") {
  const auto panel = panel_of(24, 1.5);
  const auto measure = [&](const auto& select, std::size_t budget, std::size_t batch) {
    return simulate(panel, select, bradley_terry{},
                    {.budgets = {budget}, .repeats = 200, .batch = batch})[0];
  };
  const auto balanced = measure(pair_balanced{}, 2500, 1);  // A quarter more votes.
  CHECK(measure(adaptive{}, 2000, 1).srcc().mean > balanced.srcc().mean);
  CHECK(measure(adaptive{}, 2000, 200).srcc().mean > balanced.srcc().mean);
  CHECK(measure(adaptive{{.aim = aim::scores}}, 2000, 1).lcc().mean > balanced.lcc().mean);
}

TEST_CASE("with intransitive pairs, adaptive keeps up with Pair Balanced", "[adaptive]") {
  const double spread = GENERATE(0.3, 1.0);
  std::vector<double> lead_early;
  std::vector<double> lead_late;
  for (std::uint64_t panel_seed = 1; panel_seed <= 30; ++panel_seed) {
    const auto panel =
        panel_of(12, 0.8, {.pair_spread = spread, .pair_seed = panel_seed, .seed = panel_seed});
    const simulation_options options{.budgets = {600, 8000}, .repeats = 6, .seed = panel_seed};
    const auto ours = simulate(panel, adaptive{}, bradley_terry{}, options);
    const auto balanced = simulate(panel, pair_balanced{}, bradley_terry{}, options);
    lead_early.push_back(ours[0].srcc().mean - balanced[0].srcc().mean);
    lead_late.push_back(ours[1].srcc().mean - balanced[1].srcc().mean);
  }
  for (const auto& lead : {lead_early, lead_late})
    CHECK(mean(lead) > -2 * standard_deviation(lead) / std::sqrt(30.0));
}

TEST_CASE("adaptive stops at the precision that a ranking then shows", "[adaptive]") {
  const std::size_t batch = GENERATE(1U, 300U);
  const auto panel =
      panel_of(6, 0.7, GENERATE(listener_options{}, listener_options{40, 40, 0.4, 0.4}));
  std::vector<double> reached;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    listening_test test{panel.participants(), adaptive{{.precision = 0.4}}, {.seed = seed}};
    REQUIRE(run(test, panel.with_seed(seed), batch) == test_status::done);
    reached.push_back(precision_of(assess(bradley_terry{}, test.votes())));
    REQUIRE(reached.back() <= 0.4);
  }
  CHECK(mean(reached) > 0.37);
}

TEST_CASE("an overwhelming gap needs no precision", "[adaptive]") {
  simulated_listeners panel{{0, 30}};
  listening_test test{panel.participants(), adaptive{{.precision = 0.01}}, {.budget = 2000}};
  CHECK(run(test, panel) == test_status::done);
}

TEST_CASE("equal systems are seldom declared different, however often adaptive looks",
          "[adaptive]") {
  const auto result = simulate(simulated_listeners{{0, 0}}, adaptive{{.precision = 0.1}},
                               bradley_terry{}, {.budgets = {1400}, .repeats = 1000})[0];
  CHECK(result.share(test_status::done) <= 0.05);  // The precision itself takes 1537 votes.
}

TEST_CASE("adaptive spreads each system over the utterances", "[adaptive]") {
  auto panel = panel_of(8, 1, {.utterances = 20});
  listening_test test{panel.participants(), adaptive{}, {.budget = 800}};
  run(test, panel);
  std::vector<std::vector<int>> heard(8, std::vector<int>(20));
  for (const vote& v : test.votes().rows)
    for (const system_id i : {v.a, v.b}) ++heard[i][v.utterance];
  for (const auto& counts : heard) {
    const auto [least, most] = std::minmax_element(counts.begin(), counts.end());
    CHECK(*most - *least <= 4);
  }
}

TEST_CASE("a system that joins late gets the next votes", "[adaptive]") {
  auto panel = panel_of(9);
  listening_test test{{name_table::numbered("s", 8)}, adaptive{}, {.budget = 1500}};
  run(test, panel);
  const system_id late = test.add_system("late");
  test.set_budget(1600);
  run(test, panel);
  CHECK(tally_of(test.votes()).votes_by_system()[late] > 60);
}

TEST_CASE("a good prior saves votes, and a useless one costs little", "[adaptive]") {
  const auto panel = panel_of(24, 0.8);
  const ranking truth = bradley_terry{}(panel.population());
  const auto plain =
      srcc_curve(simulate(panel, adaptive{}, bradley_terry{},
                          {.budgets = {300, 600, 1200, 2400, 4800}, .repeats = 200}));
  const auto saving_with = [&](const std::vector<double>& earlier) {
    return saving(plain, srcc_curve(simulate(panel, adaptive{{.earlier_scores = earlier}},
                                             glm_with_prior{prior{truth.systems, earlier}}, truth,
                                             {.budgets = {600, 1200}, .repeats = 200, .seed = 2})));
  };
  auto earlier = rough_mos(truth, 0.2);
  CHECK(saving_with(earlier) > 1.5);
  for (double& x : earlier) x = -x;
  CHECK(saving_with(earlier) > 1.5);
  random_engine{1}.shuffle(earlier);
  CHECK(saving_with(earlier) > 1 / 1.1);
}

TEST_CASE("a prior's scale does not matter, and enough votes overrule it", "[adaptive]") {
  const auto panel = panel_of(12);
  const ranking truth = bradley_terry{}(panel.population());
  auto earlier = rough_mos(truth, 0.1);
  earlier[3] += 2;
  const auto fit = [&](const vote_table& votes, double factor) {
    prior known;
    for (system_id i = 1; i < 12; ++i) known.add(truth.systems[i], factor * (earlier[i] + 40));
    return glm_with_prior{known}(votes).scores;
  };
  const vote_table few = random_votes(panel, 150);
  const vote_table many = random_votes(panel, 300000);
  const auto plain = bradley_terry{}(many).scores;
  const double factor = GENERATE(-1.0, 1e-200, 1e200);
  for (system_id i = 0; i < 12; ++i) {
    CHECK_THAT(fit(few, factor)[i], near(fit(few, 1)[i], 1e-5));
    CHECK_THAT(fit(many, factor)[i], near(plain[i], 0.01));
  }
}

TEST_CASE("a fit with a prior converges on any votes", "[adaptive]") {
  for (std::uint64_t seed = 1; seed <= 1500; ++seed) {
    const std::size_t n = 2 + seed % 13;
    const auto panel = panel_of(n, 0.1 + static_cast<double>(seed % 5), {.seed = seed});
    const vote_table votes = random_votes(panel, 1U << (seed % 11), seed);
    const auto earlier =
        rough_mos(bradley_terry{}(panel.population()), static_cast<double>(seed % 3));
    CAPTURE(seed);
    REQUIRE_NOTHROW(glm_with_prior{prior{votes.systems, earlier}}(votes));
  }
}

TEST_CASE("the saving interpolates in log votes", "[adaptive]") {
  const std::vector<curve_point> baseline{{100, 0.8}, {400, 0.9}, {1600, 0.95}};
  CHECK_THAT(votes_to_reach(baseline, 0.85), near(200));
  CHECK(std::isnan(votes_to_reach(baseline, 0.99)));
  CHECK(std::isnan(votes_to_reach(baseline, 0.5)));
  CHECK_THAT(saving(baseline, std::vector<curve_point>{{100, 0.85}, {200, 0.95}}), near(4));
}

TEST_CASE("a plan for equal systems matches the closed form", "[adaptive]") {
  // Balanced votes on n equal systems give each gap the variance 4 (n - 1) / votes.
  const auto plan = plan_votes(normal_truths(10, 1e-6), pair_balanced{},
                               {.measure = accuracy_measure::precision, .target = 0.1});
  CHECK_THAT(plan.votes.value(), near_ratio(36 * std::pow(math::z_975 / 0.1, 2), 0.02));
}

TEST_CASE("a plan from a noisy pilot is not over-hopeful", "[adaptive]") {
  const auto panel = panel_of(40, 0.3);
  const double true_spread = standard_deviation(bradley_terry{}(panel.population()).scores);
  std::vector<double> raw;
  std::vector<double> planned;
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    const vote_table pilot = random_votes(panel.with_seed(seed), 800, seed);
    raw.push_back(standard_deviation(bradley_terry{}(pilot).scores));
    for (const auto& truth : truths_from(pilot).truths)
      planned.push_back(standard_deviation(truth));
  }
  CHECK(mean(raw) > 1.3 * true_spread);
  CHECK_THAT(mean(planned), near_ratio(true_spread, 0.1));
}

TEST_CASE("a fit with a prior converges where a system is nearly an outlier", "[adaptive]") {
  constexpr std::uint64_t seed = 10571;  // It takes over 1000 rounds.
  const auto truth = prefrank::normal_draws(32, 0.5, prefrank::random_engine{seed, 1});
  auto earlier = prefrank::normal_draws(32, 0.4, prefrank::random_engine{seed, 2});
  for (std::size_t i = 0; i < 32; ++i) earlier[i] = std::tanh(earlier[i] + truth[i]);
  earlier[3] += 1.5;
  earlier[4] += 2;
  prefrank::simulated_listeners panel(truth, {.seed = seed});
  prefrank::listening_test test{panel.participants(),
                                prefrank::adaptive{{.earlier_scores = earlier}},
                                {.budget = 2289, .seed = seed}};
  run(test, panel);
  const prefrank::glm_with_prior fit{prefrank::prior{test.votes().systems, earlier}};
  CHECK(prefrank::pearson(fit(test.votes()).scores, truth) > 0.9);
}

TEST_CASE("adaptive meets a precision with grades, and resumes", "[adaptive]") {
  const std::array score{1.0, 0.5, -0.5, -0.5};
  random_engine random{1};
  const auto listen = [&](const trial& t) {
    return graded(
        static_cast<int>(std::lround(score.at(t.a) - score.at(t.b) + normal_draw(random))));
  };
  const roster members{"w", "x", "y", "z"};
  listening_test test{members, adaptive{{.precision = 0.6}}, {.budget = 5000}};
  REQUIRE(run(test, listen) == test_status::done);
  CHECK(precision_of(assess(graded_glm{}, test.votes())) <= 0.6);

  listening_test first{members, adaptive{}, {.budget = 200}};
  run(first, listen, 7);
  listening_test resumed{members, adaptive{}};
  resumed.resume(first.log());
  first.set_budget(no_budget);
  CHECK(resumed.ask() == first.ask());
}
