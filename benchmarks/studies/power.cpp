// The power and size of the tests, of plans, and of tests against a baseline, on simulated answers.
// usage: study_power [TESTS [FOLDER]]
// With a folder, it writes the first table's votes there instead, for benchmarks/lme4_power.R.
#include "support/power.hpp"

#include <fmt/os.h>
#include <fmt/ranges.h>

#include <prefrank/experiment/comparison_plan.hpp>

#include "support/baseline_tests.hpp"

namespace {

using namespace prefrank;

void write_votes(const crossed_design& design, std::size_t tests, const std::string& path) {
  auto file = fmt::output_file(path);
  file.print("test,a,b,won,listener,utterance\n");
  for (std::uint64_t seed = 1; seed <= tests; ++seed)
    for (const vote_table votes = design.votes(seed); const vote& v : votes.rows)
      file.print("{},{},{},{},{},{}\n", seed, v.a, v.b, share_of_a(v.result), v.listener,
                 v.utterance);
}

void show_crossed_designs(std::size_t tests, const std::string& folder) {
  for (const crossed_design equal : {crossed_design{},
                                     {.spread = 0.3},
                                     {.spread = 0.8},
                                     {2, 12, 9, 0.3, 0, 0.5},
                                     {3, 12, 9, 0.3, 0, 0.4},
                                     {5, 12, 9, 0.3, 0, 0.3},
                                     {8, 12, 9, 0.3, 0, 0.2}}) {
    const crossed_design apart = equal.with_findable_gap(4000);
    const std::string name =
        fmt::format("{}_systems_sd_{}_kept_{}", equal.systems, equal.spread, equal.kept);
    fmt::print("{:<28} gap {:.2f}  power {:.3f}  size {:.3f}\n", name, apart.gap,
               apart.power(tests), equal.power(tests));
    if (folder.empty()) continue;
    write_votes(apart, tests, fmt::format("{}/{}_power.csv", folder, name));
    write_votes(equal, tests, fmt::format("{}/{}_size.csv", folder, name));
  }
}

void show_ratings(std::size_t tests) {
  for (std::uint8_t k = 0; const char* name : {"even", "second panel", "mostly one system",
                                               "one batch a system", "own utterances"}) {
    const auto design = static_cast<rating_design>(k++);
    const auto [any, single] = rating_discoveries(design, 0, tests);
    fmt::print(
        "ratings, {:<20} any false difference {:.3f}  of one pair {:.3f}  power at 0.5 {:.3f}\n",
        name, any, single, rating_discoveries(design, 0.5, tests).second);
  }
}

/// The pilot is large, so that this measures the plan and not the pilot's luck.
void show_plans(std::size_t tests) {
  for (const double chance : {0.55, 0.6})
    for (const double spread : {0.0, 0.3}) {
      const std::size_t utterances = chance < 0.6 ? 60 : 15;
      crossed_design design = crossed_design{2, 400, 400, spread}.with_win_chance(chance);
      const panel_size plan =
          plan_comparison({chance}, effects_in(design.votes(0)), utterances, utterances)
              .value_or(panel_size{});
      design.listeners = static_cast<std::size_t>(plan.listeners());
      design.utterances = utterances;
      fmt::print("plan for {}, effects of {}: {} listeners on {} utterances, power {:.3f}\n",
                 chance, spread, design.listeners, utterances, design.power(tests));
    }
}

void show_baseline_test(const baseline_test& test, std::size_t tests) {
  const comparison_design design{.win_chance = test.planned,
                                 .comparisons = test.win_chances.size()};
  const double fixed = static_cast<double>(design.comparisons) *
                       plan_comparison(design, {}, 1, 1).value_or(panel_size{}).votes;
  const auto found = test.measure(tests);
  fmt::print(
      "baseline, {:<15} effects {:<3} utterances {:<3} trials {:<2} batch {:<3}: votes {:.0f}  "
      "saving {:.2f}  "
      "first better {:.3f}  any difference {:.3f}  undecided {:.3f}\n",
      fmt::format("{}", fmt::join(test.win_chances, " ")), test.spread, test.utterances,
      test.trials_each, test.batch, found.votes, fixed / found.votes, found.first_is_better,
      found.any_difference, found.undecided);
}

}  // namespace

int main(int argc, char** argv) {
  const std::size_t tests = argc > 1 ? std::stoul(argv[1]) : 4000;
  show_crossed_designs(tests, argc > 2 ? argv[2] : "");
  if (argc > 2) return 0;
  show_ratings(tests);
  show_plans(tests);
  const std::vector equal{0.5, 0.5, 0.5};
  for (const auto& chances : {std::vector{0.55, 0.65, 0.72}, {0.55, 0.55, 0.55}, equal})
    for (const baseline_test& test : {baseline_test{chances},
                                      {chances, 0, 0, 0, 200},
                                      {chances, 0, 50, 30},
                                      {chances, 0, 20, 30}})
      show_baseline_test(test, tests);
  for (const double spread : {0.3, 0.8})
    for (const baseline_test& test : {baseline_test{equal, spread, 0, 40},
                                      {equal, spread, 30, 40, 200},
                                      {{0.5}, spread, 0, 40, 1, 0.6}})
      show_baseline_test(test, tests);
}
