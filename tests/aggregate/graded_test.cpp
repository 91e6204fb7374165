#include <prefrank/aggregate/assess.hpp>
#include <prefrank/aggregate/laws.hpp>

#include "support/random_votes.hpp"
#include "support/testing.hpp"

using namespace prefrank;

namespace {

vote_table graded_votes() {
  struct record {
    system_id a;
    system_id b;
    std::array<double, 7> counts;  // Of grades -3 to 3.
  };
  vote_table votes{{name_table::numbered("s", 4)}};
  for (const record& r : std::vector<record>{{0, 1, {1, 2, 3, 6, 8, 7, 4}},
                                             {1, 0, {3, 5, 6, 5, 4, 3, 1}},
                                             {0, 2, {0, 1, 2, 3, 6, 9, 9}},
                                             {2, 1, {2, 4, 7, 8, 5, 2, 1}},
                                             {2, 3, {1, 2, 4, 6, 7, 5, 2}},
                                             {3, 0, {9, 8, 5, 3, 2, 1, 0}}})
    for (std::size_t k = 0; k < 7; ++k)
      votes.rows.push_back(
          {.a = r.a, .b = r.b, .result = graded(static_cast<int>(k) - 3), .count = r.counts.at(k)});
  return votes;
}

void check_fit(const assessment& found, const std::vector<double>& gaps,
               const std::vector<double>& errors, const std::vector<double>& parameters) {
  for (system_id i = 1; i < 4; ++i) {
    CHECK_THAT(found.compare(i, 0).gap.estimate, near(gaps[i - 1], 2e-6));
    if (!errors.empty()) CHECK_THAT(found.compare(i, 0).gap.se, near(errors[i - 1], 1e-5));
  }
  REQUIRE(found.parameters.size() == parameters.size());
  for (std::size_t k = 0; k < parameters.size(); ++k)
    CHECK_THAT(found.parameters[k].value, near(parameters[k], 2e-6));
  if (errors.size() > 3) CHECK_THAT(found.parameters.back().se, near(errors[3], 1e-5));
}

}  // namespace

// From statsmodels' OrderedModel, on the votes and their mirror images, with errors times sqrt(2).
TEST_CASE("the graded model matches an outside fit", "[graded]") {
  const vote_table votes = graded_votes();
  check_fit(assess(graded_glm<logit>{}, votes), {-0.883024, -1.512978, -1.966708},
            {0.213863, 0.245635, 0.297721}, {0.471645, 1.476664, 2.741199});
  check_fit(assess(graded_glm<probit>{}, votes), {-0.49324, -0.8697, -1.121833},
            {0.121219, 0.138225, 0.165633}, {0.278752, 0.868119, 1.58165});
  check_fit(assess(graded_glm<logit>{.position = true}, votes), {-0.821181, -1.580558, -2.004675},
            {0.217393, 0.250364, 0.29952, 0.144197}, {0.476964, 1.491818, 2.762222, 0.215488});
  check_fit(assess(graded_glm<probit>{.position = true}, votes), {-0.460905, -0.907062, -1.142824},
            {0.123267, 0.14087, 0.166201, 0.083536}, {0.28129, 0.875431, 1.592583, 0.121349});
}

TEST_CASE("a position effect with ties as half wins matches statsmodels' GLM", "[graded]") {
  check_fit(assess(graded_glm<logit>{.grades = false, .position = true}, graded_votes()),
            {-0.73052904, -1.4199877, -1.78171452}, {}, {0.23651611});
}

TEST_CASE("the tie model for two systems has a closed form", "[graded]") {
  vote_table votes;
  add_record(votes, "x", "y", 6, 2);
  votes.add("x", "y", outcome::tie, {.count = 12});
  const assessment found = assess(graded_glm{}, votes);
  CHECK_THAT(found.compare(0, 1).gap.estimate, near((std::log(6.0 / 14) + std::log(18.0 / 2)) / 2));
  CHECK_THAT(found.compare(0, 1).win_chance, near(0.6));
}

TEST_CASE("with plain wins and losses the graded model is the plain one", "[graded]") {
  const vote_table votes = random_votes(panel_of(9, 1, {10, 0, 0.5}), GENERATE(25U, 900U));
  const assessment plain = assess(bradley_terry{}, votes);
  const assessment full = assess(graded_glm{}, votes);
  for (system_id i = 0; i < 9; ++i) {
    CHECK_THAT(full.score(i).estimate, near(plain.score(i).estimate, 1e-7));
    CHECK_THAT(full.score(i).se, near(plain.score(i).se, 1e-5));
  }
  CHECK(check_aggregator_laws(graded_glm<probit>{}).broken == no_law);
}

TEST_CASE("only the top grade leaves a gap unbounded", "[graded]") {
  vote_table votes = graded_votes();
  votes.add("mild", "s1", graded(2), {.count = 5});
  votes.add("perfect", "s1", graded(3), {.count = 5});
  const assessment found = assess(graded_glm{}, votes);
  CHECK(std::isfinite(found.score(4).upper));
  CHECK(std::isinf(found.score(5).upper));
  CHECK(found.ranked.order().front() == 5);
}

TEST_CASE("a prior combines with grades, and many grades overrule it", "[graded]") {
  vote_table votes = graded_votes();
  const graded_glm_with_prior model{prior{votes.systems, {4, 1, 3, 2}}};
  const auto lead = [](const ranking& found) { return found.scores[1] - found.scores[2]; };
  const double few = lead(model(votes));
  for (vote& v : votes.rows) v.count *= 1000;
  const double alone = lead(graded_glm{}(votes));
  CHECK(few < alone - 0.02);
  CHECK_THAT(lead(model(votes)), near(alone, 0.002));
}

TEST_CASE("a vote on a fine logistic scale has an information of 1/3", "[graded]") {
  std::vector<vote> votes;
  std::vector<double> thresholds;
  for (int size = 0; size <= 100; ++size) {
    votes.push_back({0, 1, graded(size)});
    thresholds.push_back(0.1 * size + 0.05);
  }
  CHECK_THAT(detail::grade_scale(votes).information(logit{}, 0.4, thresholds), near(1.0 / 3, 1e-3));
}
