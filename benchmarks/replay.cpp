// Whole simulations: 100 repeats on all cores, on a recording of 320 simulated votes a pair.
#include <benchmark/benchmark.h>

#include <prefrank/prefrank.hpp>

#include "random_votes.hpp"

namespace {

template <class Selector>
void replay_votes(benchmark::State& state, const Selector& selector) {
  const auto systems = static_cast<std::size_t>(state.range(0));
  const prefrank::replay source{random_votes(panel_of(systems, 0.6, {.utterances = 80}),
                                             320 * prefrank::pair_count(systems))};
  const prefrank::simulation_options options{.budgets = {static_cast<std::size_t>(state.range(1))}};
  for ([[maybe_unused]] auto step : state)
    state.counters["votes"] =
        simulate(source, selector, prefrank::bradley_terry{}, options)[0].votes().mean;
}

void replay_sizes(benchmark::internal::Benchmark* b) {
  b->Args({8, 2000})->Args({32, 20000})->Args({100, 200000});
  b->ArgNames({"systems", "budget"})->Unit(benchmark::kMillisecond)->UseRealTime();
}

std::vector<double> true_order() {
  return prefrank::bradley_terry{}(panel_of(32, 0.6).population()).scores;
}

BENCHMARK_CAPTURE(replay_votes, balanced, prefrank::pair_balanced{})->Apply(replay_sizes);
BENCHMARK_CAPTURE(replay_votes, bias_equalization, prefrank::bias_equalization{})
    ->Apply(replay_sizes);
BENCHMARK_CAPTURE(replay_votes, merge_random, prefrank::merge_rank{})->Apply(replay_sizes);
BENCHMARK_CAPTURE(replay_votes, merge_sorted,
                  prefrank::merge_rank(prefrank::hoeffding_rule{}, true_order()))
    ->Apply(replay_sizes);

}  // namespace
