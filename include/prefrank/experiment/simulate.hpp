// Measures a selector by running many listening tests on a source whose truth is known.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "prefrank/aggregate/concept.hpp"
#include "prefrank/core/parallel.hpp"
#include "prefrank/experiment/agreement.hpp"
#include "prefrank/experiment/run.hpp"
#include "prefrank/select/comparison.hpp"

namespace prefrank {

struct simulation_options {
  std::vector<std::size_t> budgets{};  ///< Rising. One test runs on through all of them.
  std::size_t repeats = 100;
  std::size_t batch = 1;  ///< Trials out at once.
  std::uint64_t seed = 1;
  parallel_options parallel{};
};

/// One test at one budget.
struct run_result {
  agreement scores{};                  ///< Of the aggregated votes: result (U).
  std::optional<double> order_srcc{};  ///< Of the selector's own order, if it has one: result (S).
  std::size_t votes = 0;
  std::size_t closed_pairs = 0;
  test_status status = test_status::running;
  std::vector<comparison_result> verdicts{};  ///< If the selector gives any.
};

struct summary {
  double mean = 0;
  double sd = 0;  ///< Over repeats.
  std::size_t count = 0;
};

/// All repeats at one budget.
struct simulation_result {
  std::size_t budget = 0;
  std::vector<run_result> runs{};

  /// Of `measure(run)`, over the runs for which it has a value.
  [[nodiscard]] summary of(
      const std::function<std::optional<double>(const run_result&)>& measure) const {
    std::vector<double> values;
    for (const run_result& r : runs)
      if (const auto value = measure(r)) values.push_back(*value);
    return {mean(values), standard_deviation(values), values.size()};
  }
  [[nodiscard]] summary lcc() const {
    return of([](const run_result& r) { return r.scores.lcc; });
  }
  [[nodiscard]] summary srcc() const {
    return of([](const run_result& r) { return r.scores.srcc; });
  }
  [[nodiscard]] summary order_srcc() const { return of(&run_result::order_srcc); }
  [[nodiscard]] summary votes() const {
    return of([](const run_result& r) { return static_cast<double>(r.votes); });
  }
  [[nodiscard]] summary closed_pairs() const {
    return of([](const run_result& r) { return static_cast<double>(r.closed_pairs); });
  }
  /// The share of the runs that ended this way.
  [[nodiscard]] double share(test_status status) const {
    return of([=](const run_result& r) { return r.status == status ? 1.0 : 0.0; }).mean;
  }
};

/// Calls `observe(repeat, budget's position, test)` whenever a test reaches a budget or ends short
/// of it. Repeats run on several threads at once.
template <vote_source Source, selector Selector, class Observe>
void for_each_run(const Source& source, const Selector& select, const simulation_options& options,
                  Observe observe) {
  detail::require(options.repeats >= 1, "a simulation needs at least one repeat");
  detail::require(
      !options.budgets.empty() && std::is_sorted(options.budgets.begin(), options.budgets.end()),
      "a simulation needs budgets, in rising order");
  const roster& members = source.participants();
  parallel_for(options.repeats, options.parallel, [&](std::size_t repeat) {
    const std::uint64_t seed = random_engine{options.seed, stream::repeat, repeat}();
    listening_test test{members, select, {.seed = seed}};
    Source listeners = source.with_seed(seed);
    for (std::size_t k = 0; k < options.budgets.size(); ++k) {
      test.set_budget(options.budgets[k]);
      run(test, listeners, options.batch);
      observe(repeat, k, test);
    }
  });
}

template <class Selector>
run_result measure_run(listening_test<Selector>& test, const ranking& found, const ranking& truth) {
  run_result result{.scores = agreement_with(truth, found.scores),
                    .votes = test.state().votes(),
                    .closed_pairs = test.closed_pairs().size(),
                    .status = test.status()};
  if constexpr (requires { test.selector().order(); }) {
    if (const auto order = test.selector().order())
      result.order_srcc = agreement_with(truth, scores_of_order(*order)).srcc;
  }
  if constexpr (requires { test.selector().verdicts(test.state()); })
    result.verdicts = test.selector().verdicts(test.state());
  return result;
}

/// One result for each budget. The seed alone decides them, at any number of threads.
template <vote_source Source, selector Selector, aggregator Aggregator>
std::vector<simulation_result> simulate(const Source& source, const Selector& select,
                                        const Aggregator& aggregate, const ranking& truth,
                                        const simulation_options& options) {
  std::vector<simulation_result> results;
  results.reserve(options.budgets.size());
  for (const std::size_t budget : options.budgets)
    results.push_back({budget, std::vector<run_result>(options.repeats)});
  for_each_run(source, select, options, [&](std::size_t repeat, std::size_t k, auto& test) {
    results[k].runs[repeat] = measure_run(test, aggregate(test.votes()), truth);
  });
  return results;
}

/// The truth is the same aggregator on all of the source's votes.
template <vote_source Source, selector Selector, aggregator Aggregator>
std::vector<simulation_result> simulate(const Source& source, const Selector& select,
                                        const Aggregator& aggregate,
                                        const simulation_options& options) {
  return simulate(source, select, aggregate, aggregate(source.population()), options);
}

}  // namespace prefrank
