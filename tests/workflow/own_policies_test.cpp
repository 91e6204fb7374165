// A user's link, stopping rule, aggregator and selector go through every job on votes. The jobs on
// audio are in own_encoder_test.cpp, and a live test in live/serve_selector_test.py.
#include "own_policies.hpp"

#include <prefrank/workflow/next.hpp>
#include <prefrank/workflow/plan.hpp>
#include <prefrank/workflow/rank.hpp>
#include <prefrank/workflow/simulate.hpp>

#include "support/random_votes.hpp"
#include "support/testing.hpp"

namespace own_policies {
namespace {

using workflow::model_kind;

io::dataset some_votes() { return io::dataset::of(random_votes(panel_of(5, 1, {12, 9}), 3000)); }

io::dataset some_ratings() {
  rating_table ratings;
  random_engine random{1};
  for (int k = 0; k < 1200; ++k)
    ratings.add(std::to_string(k % 4), std::to_string(k / 4 % 10),
                0.5 * (k % 4) + normal_draw(random), std::to_string(k / 40));
  return io::dataset::of(ratings);
}

/// Scores and errors under `own` are so many times those under `ours`.
void check_ranking(const io::dataset& data, workflow::rank_options options,
                   const workflow::scoring_model& own, model_kind ours, double ratio) {
  options.model = ours;
  const assessment expected = workflow::rank(data, options).groups.at(0).assessed;
  options.model = own;
  const assessment found = workflow::rank(data, options).groups.at(0).assessed;
  for (system_id i = 0; i < expected.ranked.scores.size(); ++i) {
    CHECK_THAT(found.score(i).estimate,
               near_ratio(ratio * expected.score(i).estimate, options.prior.empty() ? 1e-5 : 0.05));
    CHECK_THAT(found.score(i).se, near_ratio(ratio * expected.score(i).se, 0.01));
  }
}

}  // namespace

TEST_CASE("the user's policies keep the laws", "[own_policies]") {
  CHECK(check_link_laws(steep_link{}).broken == no_law);
  CHECK(check_stopping_laws(best_of_nine{}).broken == no_law);
  CHECK(check_aggregator_laws(league_points{}).broken == no_law);
  CHECK(check_selector_laws(against_first{}).broken == no_law);
}

TEST_CASE("a user's link and aggregator rank votes and ratings, with intervals", "[own_policies]") {
  const workflow::scoring_model steep{"steep", steep_link{}};
  for (const io::dataset& data : {some_votes(), some_ratings()}) {
    check_ranking(data, {}, steep, model_kind::btl, 0.5);
    check_ranking(data, {}, {"league", league_points{}}, model_kind::wins, 3);
  }
  const io::dataset votes = some_votes();
  check_ranking(votes, {.ties = workflow::tie_rule::model, .position = true}, steep,
                model_kind::btl, 0.5);
  check_ranking(votes, {.bootstrap = 20}, {"league", league_points{}}, model_kind::wins, 3);
  const ranking fitted = bradley_terry{}(votes.groups[0].votes);
  check_ranking(votes, {.prior = prior{fitted.systems, fitted.scores}}, steep, model_kind::btl,
                0.5);
}

TEST_CASE("an aggregator inherits its intervals, unless it changes the scores", "[own_policies]") {
  struct renamed : bradley_terry {};
  struct doubled : bradley_terry {
    ranking operator()(const vote_table& votes) const {
      ranking result = bradley_terry::operator()(votes);
      for (double& score : result.scores) score *= 2;
      return result;
    }
  };
  check_ranking(some_ratings(), {}, {"renamed", renamed{}}, model_kind::btl, 1);
  check_ranking(some_votes(), {.bootstrap = 20}, {"doubled", doubled{}}, model_kind::btl, 2);
  const auto rated = workflow::rank(some_ratings(), {.model = {"doubled", doubled{}}});
  CHECK(rated.notes.back().code == "no_intervals");
}

TEST_CASE("a user's selector and rule pick a batch", "[own_policies]") {
  const io::audio_index systems{{{"x", "y", "z"}}, {}};
  const auto star =
      workflow::next({}, systems, {.count = 4, .selector = {"star", against_first{}}});
  for (std::size_t row = 0; row < 4; ++row)
    CHECK(std::min(cell<std::string>(star.table("trials"), row, "system_a"),
                   cell<std::string>(star.table("trials"), row, "system_b")) == "x");
  const auto duel =
      workflow::next({}, systems, {.count = 99, .selector = {"nine", merge_rank{best_of_nine{}}}});
  CHECK(duel.table("trials").rows.size() == 9);
  CHECK(duel.notes.back().text.remedies().at(0).name == "expire_to");
}

TEST_CASE("a user's policies are simulated and planned", "[own_policies]") {
  const std::vector<workflow::selector_choice> own{{"star", against_first{}},
                                                   {"nine", merge_rank{best_of_nine{}}}};
  for (const io::dataset& data : {some_votes(), some_ratings()}) {
    const auto steep =
        workflow::simulate(
            data,
            {.budgets = {400}, .selectors = own, .model = {"steep", steep_link{}}, .repeats = 20})
            .table("results");
    const auto usual = workflow::simulate(data, {.budgets = {400}, .selectors = own, .repeats = 20})
                           .table("results");
    CHECK_THAT(cell<double>(steep, 0, "lcc"), near(cell<double>(usual, 0, "lcc"), 1e-6));
    CHECK(cell<std::size_t>(steep, 1, "votes") <= 9 * worst_case_duels(5));
    CHECK(cell<std::string>(steep, 1, "ended") == "done");
    const auto league = workflow::simulate(data, {.budgets = {900},
                                                  .selectors = {workflow::selector_kind::balanced},
                                                  .model = {"league", league_points{}},
                                                  .repeats = 20});
    CHECK(cell<double>(league.table("results"), 0, "lcc") > 0.95);
  }
  const auto plans = workflow::plan(
      workflow::guessed_systems{6},
      {.target = 0.85, .selectors = {own[0], workflow::selector_kind::balanced, own[1]}});
  CHECK(cell<std::size_t>(plans.table("plans"), 0, "votes") >
        cell<std::size_t>(plans.table("plans"), 1, "votes"));
  CHECK(plans.notes.front().code == "target_missed");  // Such short duels end too soon.
}

TEST_CASE("rows in memory give the result and the errors of a file", "[own_policies]") {
  const auto read = [](const std::string& winner) {
    return io::read_data({io::table_in_memory(
        "frame",
        {{"Left", "Right", "Winner"}, {" x ", "y", "x"}, {"", "", ""}, {"x", "y", winner}})});
  };
  CHECK(tally_of(read("tie").groups.at(0).votes).between(0, 1).wins == 1.5);
  CHECK(failure_of([&] { read("?"); }) == containing{"frame, line 4: '?' in column 'Winner'"});
}

TEST_CASE("a front end spells a remedy, and leaves the user's text alone", "[own_policies]") {
  const message text =
      "'`ties`' needs " + option_named("ties", "half") + " or " + job_named("plan");
  CHECK(text.str([](const remedy& r) {
    return r.is_job ? r.name + "()" : r.name + '=' + r.value;
  }) == "'`ties`' needs ties=half or plan()");
}

}  // namespace own_policies
