// Simulated tests of several systems against a baseline, for tests and benchmarks.
#pragma once

#include <prefrank/comparator/simulated_listeners.hpp>
#include <prefrank/core/parallel.hpp>
#include <prefrank/experiment/run.hpp>
#include <prefrank/select/against_baseline.hpp>
#include <vector>

struct baseline_test {
  std::vector<double> win_chances;  ///< Of each other system, over the baseline.
  double spread = 0;                ///< Of a listener's effect on a gap, and of an utterance's.
  std::size_t utterances = 0;
  std::size_t trials_each = 0;  ///< Listeners come one after another. With 0, none is named.
  std::size_t batch = 1;
  double planned = 0.55;  ///< The win chance, at 80% power.

  struct summary {
    double votes = 0;
    double any_difference = 0;
    double first_is_better = 0;
    double undecided = 0;
  };

  [[nodiscard]] auto run(const prefrank::triangular_rule& rule, std::uint64_t seed) const {
    using namespace prefrank;
    const std::size_t n = win_chances.size() + 1;
    listening_test test{{name_table::numbered("system", n), name_table::numbered("u", utterances)},
                        against_baseline{0, rule},
                        {.seed = seed}};
    random_engine random{seed, 1};
    const auto effect = [&](int kind, std::uint32_t id, system_id system) {
      random_engine own{seed, kind, id, system};
      return id == unknown || spread == 0 ? 0 : spread / std::numbers::sqrt2 * normal_draw(own);
    };
    prefrank::run(
        test,
        [&](const trial& t) {
          const auto listener =
              trials_each == 0 ? unknown : static_cast<listener_id>(t.id / trials_each);
          const auto score = [&](system_id i) {
            const double chance = i == 0 ? 0.5 : win_chances[i - 1];
            return std::log(chance / (1 - chance)) + effect(2, listener, i) +
                   effect(3, t.utterance, i);
          };
          const bool won = random.uniform() < logit::probability(score(t.a) - score(t.b));
          return answer{won ? outcome::a : outcome::b, t.utterance, listener};
        },
        batch);
    return test;
  }

  [[nodiscard]] summary measure(std::size_t tests) const {
    using namespace prefrank;
    const triangular_rule rule{{.win_chance = planned, .comparisons = win_chances.size()}};
    std::vector<summary> each(tests);
    parallel_for(tests, {}, [&](std::size_t k) {
      auto test = run(rule, k + 1);
      const auto verdicts = test.selector().verdicts(test.state());
      each[k].votes = static_cast<double>(test.state().votes());
      each[k].first_is_better = verdicts[0].verdict == verdict::better ? 1 : 0;
      for (const comparison_result& c : verdicts) {
        if (c.verdict == verdict::better || c.verdict == verdict::worse) each[k].any_difference = 1;
        if (c.verdict == verdict::undecided)
          each[k].undecided += 1 / static_cast<double>(verdicts.size());
      }
    });
    summary all;
    for (const summary& one : each)
      for (const auto member : {&summary::votes, &summary::any_difference,
                                &summary::first_is_better, &summary::undecided})
        all.*member += one.*member / static_cast<double>(tests);
    return all;
  }
};
