// Tests find what they should, and no more.
#include "support/power.hpp"

#include <prefrank/experiment/comparison_plan.hpp>
#include <prefrank/inference/preferences.hpp>

#include "support/testing.hpp"

using namespace prefrank;

TEST_CASE("12 listeners on 9 utterances have their power, and keep their size", "[power]") {
  const crossed_design equal{.spread = GENERATE(0.0, 0.3, 0.8)};
  CHECK(equal.with_findable_gap(3000).power(3000) >= 0.65);
  CHECK(equal.power(6000) <= 0.07);
}

TEST_CASE("unbalanced designs keep their size", "[power]") {
  CHECK(crossed_design{GENERATE(2U, 3U, 8U), 12, 9, 0.8, 0, 0.4}.power(2000) <= 0.07);
}

TEST_CASE("equal systems seldom differ in ratings, whoever rates what", "[power]") {
  using enum rating_design;
  const rating_design design =
      GENERATE(even, second_panel, mostly_one, batch_a_system, own_utterances);
  const auto [any, single] = rating_discoveries(design, 0, 2000);
  CHECK(any <= 0.07);
  CHECK(single <= 0.07);
  CHECK(rating_discoveries(design, 1, 200).second >= 0.85);
}

TEST_CASE("a harsher panel does not move the scores, and two panels apart are not compared",
          "[power]") {
  std::vector<double> gaps;
  for (std::uint64_t seed = 1; seed <= 1000; ++seed)
    gaps.push_back(assess(bradley_terry{}, rated_by(rating_design::second_panel, 0, seed))
                       .compare(0, 3)
                       .gap.estimate);
  CHECK_THAT(mean(gaps), near(0, 0.07));

  rating_table apart = rated_by(rating_design::second_panel, 0, 1);
  std::erase_if(apart.rows, [](const rating& r) { return r.listener < 20 && r.system < 2; });
  CHECK(assess(bradley_terry{}, apart).ranked.components() == 2);
}

TEST_CASE("a system on two utterances borrows their spread from the other systems", "[power]") {
  vote_table votes;
  random_engine random{1};
  for (int system = 0; system < 30; ++system)
    for (int sentence = 0; sentence < 2; ++sentence) {
      const double chance = logit::probability((system == 0 ? -2 : 0) + 0.2 * normal_draw(random));
      for (int listener = 0; listener < 20; ++listener)
        votes.add(std::to_string(system), "reference",
                  random.uniform() < chance ? outcome::a : outcome::b,
                  {std::to_string(2 * system + sentence), std::to_string(listener)});
    }
  CHECK(assess(bradley_terry{}, votes).against(1)[0].differs());
}

TEST_CASE("the components are those of a two-way analysis of variance", "[power]") {
  // Of the rows (1, 2, 6) and (3, 8, 10), whose mean squares are 24, 18 and 2.
  const auto parts =
      detail::variance_components({24.0 / 6, 0.5}, {18.0 / 6, 1.0 / 3}, {64.0 / 5 / 6, 1.0 / 6});
  CHECK_THAT(parts[0] + parts[1] + parts[2], near((24.0 + 18 - 2) / 6));
}

TEST_CASE("a mean has the textbook interval alone, and covers with effects", "[power]") {
  rating_table few;
  for (const double score : {1, 2, 3, 4, 5}) few.add("x", "", score);
  CHECK_THAT(mean_ratings(few)[0].upper, near(3 + 2.7764451 * std::sqrt(0.5), 1e-6));
  for (int k = 0; k < 5; ++k) few.add("unanimous", "", 5);
  CHECK(mean_ratings(few)[1].lower < 5);

  const auto covers = [](bool cluster) {
    return share_found(1500, [&](std::uint64_t seed) {
      const interval found = mean_ratings(rated_by(rating_design::even, -0.2, seed), cluster, 1)[0];
      return found.lower < 3 && 3 < found.upper;  // The scale is symmetric about 3.
    });
  };
  CHECK_THAT(covers(true), near(0.95, 0.02));
  CHECK(covers(false) < 0.7);
}

TEST_CASE("preferences count both orders of a pair", "[power]") {
  vote_table votes;
  votes.add("x", "y", graded(3), {.count = 2});
  votes.add("y", "x", graded(-1));
  votes.add("y", "x", graded(2));
  votes.add("x", "y", outcome::tie);
  const pair_preference found = preferences_of(votes, true).at(0);
  CHECK(std::array{found.wins, found.ties, found.losses} == std::array{3.0, 1.0, 1.0});
  CHECK_THAT(found.mean_grade.se, near(std::sqrt(18.0 / 4 / 5)));
  CHECK_THAT(found.turned().mean_grade.estimate, near(-1));
}

TEST_CASE("a plan for independent votes has the textbook size", "[power]") {
  CHECK_THAT(plan_comparison({0.55}, {}, 20, 20).value().votes, near(785, 5));
  CHECK_THAT(plan_comparison({0.55, 0.8, 3}, {}, 20, 20).value().votes, near(1047, 5));
  CHECK(!plan_comparison({0.55}, {0.0, 0.5}, 10, 10));
  CHECK(failure_of([] { (void)plan_comparison({55}, {}, 1, 1); }) ==
        containing{"write 55% as 0.55"});
}

TEST_CASE("a test planned for 80% power has it", "[power]") {
  crossed_design design = crossed_design{2, 400, 400, GENERATE(0.0, 0.3)}.with_win_chance(0.6);
  design.listeners = static_cast<std::size_t>(
      plan_comparison({0.6}, effects_in(design.votes(0)), 15, 15).value().listeners());
  design.utterances = 15;
  CHECK_THAT(design.power(3000), near(0.8, 0.05));
}
