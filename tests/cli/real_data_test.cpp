// Tests on the real data and reference values, which are not part of the repository.
#include <map>
#include <prefrank/io/csv_file.hpp>

#include "support/scratch.hpp"

namespace {
nlohmann::json rank_shared(const std::string& name, std::vector<std::string> flags = {}) {
  flags.insert(flags.begin(), {"rank", shared_file(name), "--format", "json"});
  return scratch{}.prefrank(flags).json();
}
}  // namespace

TEST_CASE("scores and errors match BradleyTerry2 for both links", "[.shared]") {
  prefrank::io::csv_file reference(shared_file("reference/scores.csv"));
  REQUIRE(reference.find_header([](const auto& header) { return header.size() == 5; }));
  std::map<std::pair<std::string, std::string>, nlohmann::json> fits;
  for (prefrank::io::table_row row; reference.next(row);) {
    const std::vector<std::string> cells(row.cells.begin(), row.cells.end());
    CAPTURE(cells);
    auto& fit = fits[{cells[0], cells[1]}];
    if (fit.is_null())
      fit = rank_shared("data/votes/" + cells[0] + ".csv",
                        {"--model", cells[1], "--cluster", "none"});
    CHECK_THAT(field(fit, cells[2]), near(std::stod(cells[3]), 1e-5));
    if (cells[0] == "soundquality" || cells[0] == "tone_mapping" ||
        cells[0] == "citations")  // No ties.
      CHECK_THAT(field(fit, cells[2], "se"), near(std::stod(cells[4]), 1e-5));
  }
  CHECK(fits.size() == 12);
}

TEST_CASE("ten separate video tests are ten components, or ten groups", "[.shared]") {
  const auto pooled = rank_shared("data/votes/video_quality.csv");
  const auto grouped = rank_shared("data/votes/video_quality.csv", {"--by", "group"});
  CHECK(pooled["systems"].back()["component"] == 10);
  REQUIRE(grouped["systems"].size() == 160);
  for (const auto& system : grouped["systems"])
    CHECK_THAT(field(pooled, system["name"]), near(system["score"], 1e-6));
}

TEST_CASE("every selector learns the ranking from real and derived votes", "[.shared]") {
  const std::string data =
      GENERATE("data/votes/soundquality.csv", "data/ratings/vcc2020_japanese.csv");
  const auto rows = scratch{}
                        .prefrank({"simulate", shared_file(data), "--budget", "1000,5000",
                                   "--repeats", "20", "--format", "json"})
                        .json()["results"];
  REQUIRE(rows.size() >= 8);
  for (std::size_t k = 0; k < rows.size(); k += 2) {
    CAPTURE(rows[k]);
    CHECK(rows[k + 1]["lcc"] > 0.95);
    CHECK(rows[k + 1]["srcc"] > rows[k]["srcc"]);
  }
}

TEST_CASE("other tools' layouts give the scores of their twins", "[.shared]") {
  const auto [layout, twin] = GENERATE(table<std::string, std::string>(
      {{"llmfao_evalica_layout", "llmfao"}, {"tone_mapping_pwcmp_layout", "tone_mapping"}}));
  const auto ours = rank_shared("data/votes/" + twin + ".csv")["systems"];
  CHECK(rank_shared("data/layouts/" + layout + ".csv")["systems"] == ours);
}

TEST_CASE("real ratings are paired as their design allows", "[.shared]") {
  CHECK(rank_shared("data/codec_mushra/ratings.csv")["notes"].dump() ==
        containing{"within each listener and utterance"});
  const auto mos = rank_shared("data/ratings/vcc2020_english.csv");
  CHECK(mos["notes"].dump() == containing{"across listeners"});
  CHECK(field(mos, "ref", "component") == 2);
}

TEST_CASE("separate crowd runs agree on their mean grades", "[.shared]") {
  const auto runs = scratch{}
                        .prefrank({"rank", shared_file("data/graded/ccr.csv"), "--by", "run",
                                   "--baseline", "reference", "--format", "json"})
                        .json();
  CHECK(entry(runs, "c33")["differs"] == true);  // In the first run.
  double agree = 0;
  double all = 0;
  for (const auto& x : runs["preferences"])
    for (const auto& y : runs["preferences"]) {
      if (x["system_a"] != y["system_a"] || x["group"] >= y["group"]) continue;
      ++all;
      if (x["mean_grade_lower"] <= y["mean_grade_upper"] &&
          y["mean_grade_lower"] <= x["mean_grade_upper"])
        ++agree;
    }
  CHECK(all == 120);
  CHECK(agree / all >= 0.95);
}

TEST_CASE("the two VCC2020 panels conflict on 29 pairs", "[.shared]") {
  const auto study =
      scratch{}.prefrank({"study", shared_file("data/ratings/vcc2020_english.csv"),
                          shared_file("data/ratings/vcc2020_japanese.csv"), "--repeats", "1"});
  CHECK(study.err == containing{"in 29 of 496 pairs"});
}

TEST_CASE("graded answers need far fewer votes than forced choice", "[.shared]") {
  const auto srcc = [](const char* selector, const char* scale, const char* budget) {
    return scratch{}
        .prefrank({"simulate", shared_file("data/ratings/vcc2020_japanese.csv"), "--selector",
                   selector, "--scale", scale, "--budget", budget, "--repeats", "60", "--format",
                   "json"})
        .json()["results"][0]["srcc"]
        .get<double>();
  };
  CHECK(srcc("adaptive", "graded", "2000") > srcc("bias-equalization", "forced", "4000"));
}
