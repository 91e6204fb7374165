#include <prefrank/select/laws.hpp>

#include "support/baseline_tests.hpp"
#include "support/testing.hpp"

using namespace prefrank;

namespace {

/// Three votes: better if all are won, worse if all are lost.
struct all_of_three {
  static constexpr int cap() { return 3; }
  static constexpr comparison_design design() { return {}; }
  static constexpr verdict decide(double votes, double lead) {
    if (math::abs(lead) < votes) return verdict::no_difference;
    if (votes < 3) return verdict::undecided;
    return lead > 0 ? verdict::better : verdict::worse;
  }
};

static_assert(certify_verdicts(all_of_three{}, 0.5).difference() == 0.25);
static_assert(certify_verdicts(triangular_rule{{.win_chance = 0.8}}, 0.5).difference() <= 0.05);

}  // namespace

TEST_CASE("a certificate of verdicts matches the closed form", "[baseline]") {
  const verdict_chances found = certify_verdicts(all_of_three{}, 0.7);
  CHECK_THAT(found.better, near(0.343));
  CHECK_THAT(found.worse, near(0.027));
  CHECK_THAT(found.no_difference, near(0.63));
  CHECK_THAT(found.mean_votes, near(2 + 0.49 + 0.09));
}

TEST_CASE("the triangular rule keeps its size and power", "[baseline]") {
  const comparison_design design{GENERATE(0.53, 0.55, 0.7, 0.95), GENERATE(0.5, 0.8, 0.99),
                                 GENERATE(1U, 3U, 50U)};
  const triangular_rule rule{design};
  const verdict_chances equal = certify_verdicts(rule, 0.5);
  CHECK(equal.difference() <= design.size_of_each());
  CHECK_THAT(equal.difference() + equal.no_difference, near(1));
  CHECK(certify_verdicts(rule, design.win_chance).better >= design.power);
  CHECK(certify_verdicts(rule, 1 - design.win_chance).worse >= design.power - 1e-9);
}

TEST_CASE("against_baseline keeps the laws of a selector", "[baseline]") {
  CHECK(check_selector_laws(
            against_baseline{GENERATE(0U, 2U), triangular_rule{{GENERATE(0.55, 0.7), 0.8, 7}}})
            .broken == no_law);
}

TEST_CASE("it does what its certificate says, and saves votes", "[baseline]") {
  const triangular_rule rule{{.comparisons = 3}};
  const auto votes_at = [&](double p) { return certify_verdicts(rule, p).mean_votes; };
  const auto found = baseline_test{{0.55, 0.65, 0.72}}.measure(1500);
  CHECK_THAT(found.votes, near_ratio(votes_at(0.55) + votes_at(0.65) + votes_at(0.72), 0.03));
  CHECK_THAT(found.first_is_better, near(0.8, 0.03));
  CHECK(3 * 1047 / (votes_at(0.55) + votes_at(0.65) + votes_at(0.72)) >= 3);
  CHECK(1047 / std::max(votes_at(0.5), votes_at(0.55)) >= 1.3);
}

TEST_CASE("its size holds with effects, and in batches", "[baseline]") {
  const std::vector equal{0.5, 0.5, 0.5};
  for (const baseline_test& test : {baseline_test{equal, 0, 0, 0, 200},
                                    {equal, 0.3, 30, 40, 200},
                                    {{0.5}, 0.8, 0, 40},
                                    {{0.5}, 0.8, 0, 40, 1, 0.6},
                                    {{0.5}, 0.6, 0, 100, 1, 0.7}})
    CHECK(test.measure(1500).any_difference <= 0.065);
}

TEST_CASE("it gives up where the utterances are too few to decide", "[baseline]") {
  const triangular_rule rule;
  auto test = baseline_test{{0.5}, 1, 6}.run(rule, 1);
  CHECK(test.status() == test_status::ran_out);
  CHECK(test.state().votes() < 1000);
  CHECK(test.selector().verdicts(test.state())[0].verdict == verdict::undecided);
}

TEST_CASE("a verdict reads the votes in the order asked, and its p-value agrees", "[baseline]") {
  const triangular_rule rule{{.win_chance = 0.7}};
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    std::array<comparison_result, 2> found;
    for (const bool backwards : {false, true}) {
      listening_test test{{"old", "new"}, against_baseline{0, rule}};
      std::vector<trial> asked;
      while (const auto t = test.ask()) asked.push_back(*t);
      REQUIRE(asked.size() == static_cast<std::size_t>(rule.cap()));
      if (backwards) std::ranges::reverse(asked);
      for (const trial& t : asked) {
        REQUIRE(test.status() == test_status::waiting);
        test.tell(t.id, (random_engine{seed, t.id}.uniform() < 0.62) == (t.a == 1) ? outcome::a
                                                                                   : outcome::b);
      }
      found.at(backwards ? 1 : 0) = test.selector().verdicts(test.state())[0];
    }
    REQUIRE(std::pair{found[0].verdict, found[0].votes} ==
            std::pair{found[1].verdict, found[1].votes});
    REQUIRE((found[0].p < 0.05) == (found[0].verdict != verdict::no_difference));
  }
}
