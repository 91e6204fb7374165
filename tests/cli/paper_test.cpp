// From a plan to what a paper prints, through the command.
#include <fmt/format.h>

#include <prefrank/core/random.hpp>
#include <prefrank/report/paper_table.hpp>

#include "support/power.hpp"
#include "support/scratch.hpp"

namespace {

constexpr auto record_with_ties =
    "system_a,system_b,winner,count\nmine,old,a,60\nold,mine,a,30\nmine,old,tie,10\n";

std::string as_csv(const prefrank::vote_table& votes) {
  std::string table = "system_a,system_b,winner,listener,utterance\n";
  for (const prefrank::vote& v : votes.rows)
    table += fmt::format("s{},s{},{},l{},u{}\n", v.a, v.b,
                         v.result == prefrank::outcome::a ? 'a' : 'b', v.listener, v.utterance);
  return table;
}

}  // namespace

TEST_CASE("plan answers in listeners, utterances and votes", "[paper]") {
  scratch folder;
  const auto plan = [&](std::vector<std::string> flags, const std::string& pilot = "") {
    flags.insert(flags.begin(), {"plan", "--format", "json", "--win-chance", "0.55"});
    if (!pilot.empty()) flags.emplace_back("-");
    return folder.prefrank(flags, pilot).json();
  };
  CHECK_THAT(plan({})["votes"].get<double>(), near(785, 5));
  const auto three = plan({"--comparisons", "3", "--utterances", "10"})["plans"][0];
  CHECK_THAT(three["votes_per_comparison"].get<double>(), near(1047, 5));
  CHECK(three["listeners"] == 106);

  const std::string pilot = as_csv(crossed_design{2, 40, 40, 0.5}.votes(1));
  const auto too_few = plan({"--utterances", "10"}, pilot);
  CHECK(too_few["votes"].is_null());
  CHECK(too_few["notes"].dump() == containing{"more sentences"});
  const auto enough = plan({}, pilot);
  CHECK(enough["utterances"] > 40);
  CHECK(enough["votes"] > 1500);
  CHECK_THAT(folder
                 .prefrank({"plan", "--systems", "2", "--spread", "0.01", "--precision", "0.2",
                            "--format", "json"})
                 .json()["plans"][0]["votes"]
                 .get<double>(),
             near(384, 8));
}

TEST_CASE("batches carry their design, and rank reaches the test's verdicts", "[paper]") {
  scratch folder;
  const std::string systems = folder.write("systems", "mine\nweak\nsame\nstrong\n");
  const std::map<std::string, double> score{
      {"mine", 0}, {"weak", -1.2}, {"same", 0}, {"strong", 1.2}};
  prefrank::random_engine random{1};
  std::string votes = "trial,system_a,system_b,winner,listener,prefrank_design\n";
  const std::vector<std::string> next{"next",    "-",  "--systems", systems,
                                      "--count", "60", "--format",  "json"};
  const auto next_with = [&](const std::vector<std::string>& more) {
    auto all = next;
    all.insert(all.end(), more.begin(), more.end());
    return folder.prefrank(all, votes);
  };
  auto batch =
      next_with({"--aim", "baseline", "--baseline", "mine", "--win-chance", "0.65"}).json();
  for (int round = 0; batch["status"] != "done"; ++round, batch = next_with({}).json()) {
    REQUIRE(round < 30);
    for (const auto& t : batch["trials"]) {
      const std::string a = t["system_a"];
      const std::string b = t["system_b"];
      REQUIRE((a == "mine" || b == "mine"));
      const bool won = random.uniform() < prefrank::logit::probability(score.at(a) - score.at(b));
      votes += fmt::format("{},{},{},{},l{},{}\n", t["trial"].get<int>(), a, b, won ? 'a' : 'b',
                           t["trial"].get<int>() / 10, t["prefrank_design"].get<std::string>());
    }
  }
  const auto ranked = folder.rank(votes).json();
  for (const auto& own : batch["verdicts"])
    CHECK(entry(ranked, own["name"])["verdict"] == own["verdict"]);
  CHECK((entry(ranked, "weak")["verdict"] == "worse" && entry(ranked, "weak")["differs"] == true));
  CHECK((entry(ranked, "same")["verdict"] == "no difference" &&
         entry(ranked, "same")["differs"] == false));
  CHECK(ranked["answer"].get<std::string>() == containing{"strong is better than mine"});
  CHECK(ranked["methods"].get<std::string>() == containing{"80% power at a win chance of 65%"});

  CHECK(next_with({"--aim", "baseline", "--baseline", "mine"}).err ==
        containing{"cannot change during a test"});
  folder.write("systems", "mine\nweak\nsame\nstrong\nlate\n");
  CHECK(next_with({}).err == containing{"designed for 4 systems"});
  CHECK(folder.rank(votes + "999,mine,weak,a,l,other\n").err == containing{"another design"});
}

TEST_CASE("simulate measures a test against a baseline", "[paper]") {
  scratch folder;
  const auto found =
      folder
          .prefrank({"simulate", "-", "--aim", "baseline", "--baseline", "old", "--format", "json"},
                    "system_a,system_b,winner,count\nnew,old,a,7000\nnew,old,b,3000\n")
          .json();
  CHECK(found["verdicts"][0]["better"] == 1);
  CHECK(found["results"][0]["votes"] < 200);
}

TEST_CASE("rank gives a paper's counts, tables and figure", "[paper]") {
  scratch folder;
  const auto pair =
      folder.rank(record_with_ties, {"--plot", folder.path("bars.svg")}).json()["preferences"][0];
  CHECK(pair.dump() == nlohmann::json{{"system_a", "mine"},
                                      {"system_b", "old"},
                                      {"wins", 60},
                                      {"ties", 10},
                                      {"losses", 30},
                                      {"wins_percent", 60.0},
                                      {"ties_percent", 10.0},
                                      {"losses_percent", 30.0}}
                           .dump());
  CHECK(read_text(folder.path("bars.svg")) == containing{">60.0</text>"});
  const auto in = [&](const std::string& format) {
    return folder.prefrank({"rank", "-", "--format", format}, record_with_ties).out;
  };
  CHECK(in("markdown") ==
        containing{"| mine | old | 60 (60.0%) | 10 (10.0%) | 30 (30.0%) | 0.002 |"});
  CHECK(in("latex") ==
        containing{R"(mine & old & 60 (60.0\%) & 10 (10.0\%) & 30 (30.0\%) & 0.002 \\)"});
  CHECK(in("latex") == containing{"We collected 100 preference votes of 2 systems"});
  CHECK(in("csv").starts_with("rank,name,"));

  folder.write("mine.svg", "a drawing");
  CHECK(folder.rank(record_with_ties, {"--plot", folder.path("mine.svg")}).status == 0);
  CHECK(read_text(folder.path("mine.svg.1")) == "a drawing");
  CHECK(folder.rank(record_with_ties, {"--plot", folder.path("x.png")}).err ==
        containing{"must end in .svg"});
}

TEST_CASE("names stay text in LaTeX and in Markdown", "[paper]") {
  CHECK(prefrank::io::latex_text(R"(\input{x}_5% & $#~^<--)") ==
        R"(\textbackslash{}input\{x\}\_5\% \& \$\#\~{}\^{}$<$-{}-)");
  CHECK(prefrank::io::to_latex({{"name"}, {{std::string("[big]")}}}) == containing{"\n{}[big]"});
  CHECK(prefrank::io::markdown_text("a|b <i> *[c](d)") == R"(a\|b \<i\> \*\[c\](d))");
}

TEST_CASE("a system with its own sentences keeps its mean, and shows no rank", "[paper]") {
  scratch folder;
  std::string table = "system,utterance,score\n";
  for (int k = 0; k < 30; ++k)
    table += fmt::format("x,u{0},{1}\ny,u{0},{2}\nnatural,n{0},{3}\n", k % 10, 3 + k % 2, 2 + k % 3,
                         4 + k % 2);
  CHECK(field(folder.rank(table).json(), "natural", "mean_lower") > 4);
  CHECK(folder.prefrank({"rank", "-", "--format", "markdown"}, table).out ==
        containing{"|  | natural | 4.50 \u00B1 0."});
  const auto across = folder.rank(table, {"--utterance", "none"}).json();
  CHECK((entry(across, "natural")["rank"] == 1 && entry(across, "natural")["component"] == 1));
  CHECK(across["notes"].dump() == containing{"among 20 utterances"});
}
