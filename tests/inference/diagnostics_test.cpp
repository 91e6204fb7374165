#include <prefrank/aggregate/assess.hpp>

#include "support/random_votes.hpp"
#include "support/scratch.hpp"

using namespace prefrank;

namespace {

template <class Aggregator = bradley_terry>
std::string diagnosis(const vote_table& votes, const Aggregator& aggregate = {}) {
  const std::vector<note> notes = assess(aggregate, votes).notes;
  return detail::listed({notes.begin(), notes.end()}, 99);
}

}  // namespace

TEST_CASE("votes that follow the model raise few alarms", "[diagnostics]") {
  const std::size_t count = GENERATE(600U, 6000U);
  std::map<std::string, int> alarms{{"poor fit", 0}, {"cycle", 0}, {"listeners wh", 0}};
  for (std::uint64_t seed = 1; seed <= 300; ++seed) {
    const std::string notes =
        diagnosis(random_votes(panel_of(12, 0.7, {.listeners = 20, .seed = seed}), count, seed));
    for (auto& [alarm, times] : alarms) times += notes == containing{alarm} ? 1 : 0;
  }
  for (const auto& [alarm, times] : alarms) {
    CAPTURE(alarm);
    CHECK(times <= 9);
  }
}

TEST_CASE("a cycle and the poor fit are named", "[diagnostics]") {
  vote_table votes;
  add_record(votes, "rock", "scissors", 40, 10);
  add_record(votes, "scissors", "paper", 40, 10);
  add_record(votes, "paper", "rock", 40, 10);
  CHECK(diagnosis(votes) ==
        containing{"rock beats scissors, scissors beats paper, paper beats rock"});
  CHECK(diagnosis(votes) == containing{"80% won, 50% expected"});
  CHECK(diagnosis(random_votes(panel_of(10, 1, {.pair_spread = 0.5}), 5000)) ==
        containing{"poor fit"});
}

TEST_CASE("random and one-sided listeners are named, and no others", "[diagnostics]") {
  vote_table votes = random_votes(panel_of(10, 1.2, {.listeners = 12}), 2400);
  votes.listeners = name_table::numbered("l", 12);
  random_engine random{1};
  for (vote& v : votes.rows) {
    if (v.listener == 2) v.result = random.coin() ? outcome::a : outcome::b;
    if (v.listener == 6) v.result = outcome::b;
  }
  CHECK(diagnosis(votes) ==
        containing{"against the rest (their votes are kept): l03, listeners who"});
  CHECK(diagnosis(votes) == containing{"the same side (their votes are kept): l07, side bias"});
}

TEST_CASE("counts warn of an unbalanced design", "[diagnostics]") {
  vote_table votes;
  add_record(votes, "x", "y", 6, 4);
  add_record(votes, "y", "z", 6, 4);
  CHECK(diagnosis(votes, winning_count{}) == containing{"pairs have from 0 to 10 votes"});
  CHECK_FALSE(diagnosis(votes) == containing{"unbalanced"});
  add_record(votes, "x", "z", 7, 3);
  CHECK_FALSE(diagnosis(votes, winning_count{}) == containing{"unbalanced"});
}

TEST_CASE("MUSHRA ratings are paired within listeners, whatever their leniency", "[diagnostics]") {
  scratch folder;
  const auto result =
      folder
          .rank(
              "listener,utterance,x,y\nharsh,u,20,10\nharsh,v,15,12\nkind,u,90,80\nkind,v,70,95\n")
          .json();
  CHECK_THAT(field(result, "x") - field(result, "y"), near(std::log(3.0)));
  CHECK(field(result, "y", "mean") == 49.25);
  CHECK(result["notes"].dump() == containing{"paired within each listener and utterance"});
  CHECK(entry(folder.rank("listener,utterance,x,y\nl,u,1,1\n").json(), "x")["se"].is_null());
}

TEST_CASE("the report is one page in which names stay text", "[diagnostics]") {
  scratch folder;
  const auto result =
      folder
          .rank("system_a,system_b,winner,count\n\"<img src=x>\"\"\",y,a,30\ny,z,a,30\ny,z,b,5\n",
                {"--report", folder.path("r.html"), "--pairs"})
          .json();
  REQUIRE(result["pairs"].size() == 3);
  CHECK(result["pairs"][2]["differs"] == true);
  const std::string page = read_text(folder.path("r.html"));
  for (const char* part : {"&#60;img src=x&#62;&#34;", "undefeated", "30 (85.7%)",
                           "Share of votes (%)", "We collected 65"})
    CHECK(page == containing{part});
  for (const char* banned : {"<img", "<script", "href", "nan", "inf,"})
    CHECK_FALSE(page == containing{banned});
}

TEST_CASE("a side bias is named until it is fitted", "[diagnostics]") {
  vote_table votes;
  add_record(votes, "x", "y", 150, 50);
  add_record(votes, "y", "x", 75, 25);
  CHECK(diagnosis(votes) == containing{"side bias: system a won 75%"});
  CHECK_FALSE(diagnosis(votes, graded_glm{.position = true}) == containing{"side bias"});
}

TEST_CASE("grades with no finite fit count by their sign, with a note", "[diagnostics]") {
  const auto result =
      scratch{}
          .rank(
              "system_a,system_b,grade,count\nx,y,1,6\nx,y,-1,3\nref,x,2,4\nref,y,3,4\nref,y,2,1\n")
          .json();
  CHECK(result["notes"].dump() == containing{"no finite fit"});
  CHECK_THAT(field(result, "x") - field(result, "y"), near(std::log(2.0)));
  CHECK(entry(result, "ref")["upper"].is_null());
}
