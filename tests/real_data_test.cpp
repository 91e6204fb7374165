// Tests on the real data and reference values, which are not part of the repository.
#include <map>
#include <prefrank/io/csv_file.hpp>

#include "scratch.hpp"

namespace {
nlohmann::json rank_shared(const std::string& name, std::vector<std::string> flags = {}) {
  flags.insert(flags.begin(), {"rank", shared_file(name), "--format", "json"});
  return scratch{}.prefrank(flags).json();
}
}  // namespace

TEST_CASE("scores match BradleyTerry2 for both links", "[.shared]") {
  prefrank::io::csv_file reference(shared_file("reference/scores.csv"));
  REQUIRE(reference.find_header([](const auto& header) { return header.size() == 5; }));
  std::map<std::pair<std::string, std::string>, nlohmann::json> fits;
  for (prefrank::io::csv_row row; reference.next(row);) {
    const std::vector<std::string> cells(row.cells.begin(), row.cells.end());
    CAPTURE(cells);
    auto& fit = fits[{cells[0], cells[1]}];
    if (fit.is_null()) fit = rank_shared("data/votes/" + cells[0] + ".csv", {"--model", cells[1]});
    CHECK_THAT(field(fit, cells[2]), near(std::stod(cells[3]), 1e-5));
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
