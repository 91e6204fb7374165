// Certifies a sequential test, and runs it on simulated listeners.
#include <iostream>
#include <prefrank/comparator/simulated_listeners.hpp>
#include <prefrank/core/words.hpp>
#include <prefrank/experiment/run.hpp>
#include <prefrank/select/against_baseline.hpp>

int main() {
  const prefrank::triangular_rule rule{{.win_chance = 0.55, .power = 0.8, .comparisons = 2}};
  std::cout << "size " << 2 * certify_verdicts(rule, 0.5).difference() << ", power "
            << certify_verdicts(rule, 0.55).better << '\n';

  prefrank::simulated_listeners panel({0.0, -0.8, 0.7});  // System 0 is the baseline.
  prefrank::listening_test test{panel.participants(), prefrank::against_baseline{0, rule}};
  run(test, panel);
  for (const auto& result : test.selector().verdicts(test.state()))
    std::cout << test.systems()[result.system] << " is " << word_of(result.verdict) << '\n';
}
