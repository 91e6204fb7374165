// An adaptive listening test of 12 systems, on simulated listeners.
#include <iomanip>
#include <iostream>
#include <prefrank/prefrank.hpp>

int main() {
  const auto true_scores = prefrank::normal_draws(12, 0.8, prefrank::random_engine{7});
  prefrank::simulated_listeners listeners{true_scores, {.utterances = 40}};

  auto test = prefrank::listening_test{
      listeners.participants(), prefrank::adaptive{}, {.budget = 2000, .seed = 1}};
  const auto ending = prefrank::run(test, listeners);

  const auto ranking = prefrank::bradley_terry{}(test.votes());
  const auto truth = prefrank::bradley_terry{}(listeners.population());
  std::cout << test.state().votes() << " simulated votes (" << to_string(ending) << ")\n\n"
            << "rank  system     score   truth\n"
            << std::fixed << std::setprecision(2);
  const auto ranks = ranking.ranks();
  for (const auto id : ranking.order())
    std::cout << std::setw(4) << ranks[id] << "  " << ranking.systems[id] << std::setw(8)
              << ranking.scores[id] << std::setw(8) << truth.scores[id] << '\n';
  std::cout << "\nSRCC with the truth: " << agreement_with(truth, ranking.scores).srcc << '\n';
}
