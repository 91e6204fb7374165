// Merge-Rank has no use for a budget: its tolerance decides how many votes it takes. To compare it
// at a budget, find the tolerance that lets it finish there.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "prefrank/experiment/simulate.hpp"

namespace prefrank {

/// The smallest epsilon from `least` to 0.5, in steps of 0.005, at which the selector
/// `make(epsilon)` ends within `budget` in most of a few pilot runs. 0.5 if there is none.
/// The pilots use seeds of their own, and take `batch` and `threads` from the options.
template <vote_source Source, class MakeSelector>
double fit_epsilon(const Source& source, MakeSelector make, std::size_t budget, double least,
                   const simulation_options& options) {
  const simulation_options pilot{.budgets = {budget},
                                 .repeats = 8,
                                 .batch = options.batch,
                                 .seed = random_engine{options.seed, stream::pilot}(),
                                 .parallel = {options.parallel.threads}};
  const auto fits = [&](double epsilon) {
    std::vector<int> ended(pilot.repeats);
    for_each_run(source, make(epsilon), pilot, [&](std::size_t repeat, std::size_t, auto& test) {
      ended[repeat] = test.status() == test_status::budget_spent ? 0 : 1;
    });
    return std::count(ended.begin(), ended.end(), 1) >= 7;
  };
  if (fits(least)) return least;
  int low = static_cast<int>(least * 200) + 1;
  int high = 100;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (fits(middle / 200.0)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return high / 200.0;
}

}  // namespace prefrank
