#include <set>

#include "support/scratch.hpp"

namespace {

/// A crowd test of s1 to s5, in which the higher number always wins.
struct crowd : scratch {
  std::string systems = write("systems.txt", "\uFEFFSystem\r\ns1\r\n\r\ns2,\r\n s3\r\ns4\r\ns5");
  std::string rows = "trial,system_a,system_b,winner\n";

  nlohmann::json next(int count, std::vector<std::string> flags = {}) {
    flags.insert(flags.begin(), {"next", write("votes.csv", rows), "--systems", systems, "--count",
                                 std::to_string(count), "--format", "json"});
    return prefrank(flags).json();
  }

  void post(const nlohmann::json& batch, bool answered) {
    for (const auto& t : batch["trials"]) {
      const std::string winner = t["system_a"] > t["system_b"] ? "a" : "b";
      rows += t["trial"].dump() + "," + t["system_a"].get<std::string>() + "," +
              t["system_b"].get<std::string>() + "," + (answered ? winner : "") + "\n";
    }
  }
};

std::set<std::string> pair_of(const nlohmann::json& trial) {
  return {trial["system_a"], trial["system_b"]};
}

}  // namespace

TEST_CASE("next knows the trials that are out, and gives fresh ids", "[next]") {
  crowd test;
  const auto first = test.next(6, {"--selector", "balanced"});
  test.post(first, false);
  const auto second = test.next(4, {"--selector", "balanced"});
  std::set<std::set<std::string>> pairs;
  for (const auto& batch : {first, second})
    for (const auto& trial : batch["trials"]) pairs.insert(pair_of(trial));
  CHECK(pairs.size() == 10);
  CHECK(second["trials"][0]["trial"] == 7);
  CHECK(second["status"] == "open");
}

TEST_CASE("a list of systems that could be misread is refused", "[next]") {
  const auto [list, message] =
      GENERATE(table<std::string, std::string>({{"x\ny,4.5\n", "line 2: expected one name a line"},
                                                {"x\ny\nx\n", "line 3: 'x' is listed twice"},
                                                {"My systems\n\nx\ny\n", "could be a title"}}));
  CHECK(scratch{}.prefrank({"next", "--systems", "-", "--count", "1"}, list).err ==
        containing{message});
}

TEST_CASE("next says wait, then done, and a spent budget is named", "[next]") {
  crowd test;
  const auto batch = test.next(50, {"--budget", "20"});
  CHECK(batch["trials"].size() == 20);
  CHECK(batch["status"] == "wait");
  test.post(batch, false);
  CHECK(test.next(5, {"--budget", "20"})["trials"].empty());
  CHECK(test.next(5, {"--budget", "20", "--expire-to", "20"})["trials"][0]["trial"] == 21);
  test.post(batch, true);
  const auto last = test.next(5, {"--budget", "20"});
  CHECK(last["status"] == "done");
  CHECK(last["test_status"] == "budget spent");
  CHECK(last["notes"].dump() == containing{"the budget is spent"});
}

TEST_CASE("batches carry a selector to its own end", "[next]") {
  using words = std::vector<std::string>;
  const auto [flags, ending] = GENERATE(table<words, std::string>(
      {{{"--selector", "merge-random", "--rule", "wald"}, "best first: s5, s4, s3, s2, s1"},
       {{"--selector", "adaptive", "--precision", "0.5"}, "met its aim"}}));
  crowd test;
  nlohmann::json batch;
  for (int round = 0; round < 40 && batch["status"] != "done"; ++round) {
    batch = test.next(16, flags);
    test.post(batch, true);
  }
  CHECK(batch["notes"].dump() == containing{ending});
}

TEST_CASE("counted rows do not look like a run of wins to a duel", "[next]") {
  crowd test;
  test.systems = test.write("two.txt", "x\ny\n");
  test.rows = "system_a,system_b,winner,count\nx,y,a,50\nx,y,b,50\n";
  CHECK(test.next(1, {"--selector", "merge-random"})["status"] == "open");
}

TEST_CASE("staged clips hold the right audio under blind names", "[next]") {
  scratch folder;
  for (const std::string name : {"alpha/u1", "alpha/u2", "beta/u1", "beta/u2", "gamma/u2"})
    folder.write("audio/" + name + ".wav", name);
  folder.write("audio/alpha/._u1.wav", "junk");
  const auto stage = [&](const std::string& seed) {
    return folder.prefrank({"next", "--audio", folder.path("audio"), "--count", "9", "--stage",
                            folder.path("out"), "--format", "json", "--seed", seed});
  };
  const auto batch = stage("1").json();
  const auto check_clips = [&] {
    for (const auto& trial : batch["trials"])
      for (const std::string side : {"a", "b"}) {
        CHECK(trial["file_" + side] ==
              folder.path("out/" + trial["trial"].dump() + "_" + side + ".wav"));
        CHECK(read_text(trial["file_" + side]) == trial["system_" + side].get<std::string>() + "/" +
                                                      trial["utterance"].get<std::string>());
      }
  };
  REQUIRE(batch["trials"].size() == 9);
  check_clips();
  CHECK(stage("1").json() == batch);
  CHECK(stage("2").err == containing{"already holds another clip"});
  check_clips();
}

TEST_CASE("next's CSV is a votes table that reads back", "[next]") {
  scratch folder;
  folder.write("clips/1.flac", "1");
  const auto table =
      folder.write("clips/t.csv", "system,utterance,file\n=x,u,1.flac\n-3dB,u,1.flac\n");
  const auto csv =
      folder.prefrank({"next", "--audio", table, "--count", "2", "--format", "csv"}).out;
  CHECK(csv.starts_with("trial,system_a,system_b,winner,utterance,file_a,file_b\n1,'"));
  CHECK(folder.prefrank({"next", "-", "--audio", table, "--count", "1"}, csv).err ==
        containing{"3 trials out"});
  folder.write("clips/t.csv", "system,utterance,file\nx,u,1.flac\ny,u,2.flac\n");
  CHECK(folder.prefrank({"next", "--audio", table, "--count", "1"}).err ==
        containing{"line 3: there is no file"});
}

TEST_CASE("a plan asks for more votes when systems are closer", "[next]") {
  scratch folder;
  const auto votes = [&](const std::string& spread) {
    return folder
        .prefrank(
            {"plan", "--systems", "12", "--spread", spread, "--srcc", "0.9", "--format", "json"})
        .json()["plans"][1]["votes"]
        .get<double>();
  };
  CHECK_THAT(votes("0.15") / votes("0.3"), near_ratio(4, 0.25));
  CHECK(folder.prefrank({"plan"}).status == 2);
}

TEST_CASE("blind results join their batch, and excluded rows keep their ids", "[next]") {
  crowd test;
  test.rows = "trial,system_a,system_b,winner\n1,s1,s2,\n2,s2,s1,\n3,s1,s3,\n";
  const auto batch = test.write("batch.csv", test.rows);
  const auto results =
      test.write("results.csv", "trial,winner,listener\n2,a,l1\n1,b,l2\n3,a,spam\n");
  const auto ranked =
      test.prefrank({"rank", batch, results, "--format", "json", "--exclude", "listener=spam"})
          .json();
  CHECK_THAT(field(ranked, "s2") - field(ranked, "s1"), near(std::log(2.5 / 0.5)));
  CHECK(test.prefrank({"rank", results}).err ==
        containing{"line 2: there are no columns system_a"});
  CHECK(test.prefrank({"rank", batch, batch}).err == containing{"given twice"});

  const auto more =
      test.prefrank({"next", batch, results, "--systems", test.systems, "--count", "30", "--format",
                     "json", "--exclude", "listener=spam", "--exclude", "system=s3"})
          .json();
  CHECK(more["trials"][0]["trial"] == 4);
  CHECK(more["notes"].dump() == containing{"open: 30 trials out"});
  for (const auto& trial : more["trials"]) CHECK_FALSE(pair_of(trial).contains("s3"));
}
