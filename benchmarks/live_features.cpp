// A live test. The command's listeners take no time to listen, so it runs as fast as it can. They
// share the machine with it.
#include <prefrank/experiment/listening_test.hpp>
#include <prefrank/select/adaptive.hpp>

#include "features.hpp"
#include "live_crowd.hpp"

namespace live_crowd {
namespace {

std::string test_file(std::size_t votes) {
  features::enter_folder();
  const std::string audio = features::input("clicks", 0, [](auto& name) { write_clips(name, 0); });
  return features::input("test", votes,
                         [&](auto& name) { sorted_waits(audio, name, votes / trials, 0); });
}

void ask_and_tell(benchmark::State& state) {
  for ([[maybe_unused]] auto step : state) {
    listening_test test{everyone(), adaptive{}};
    simulated_listeners ears(true_scores());
    for (std::size_t k = 0; k < static_cast<std::size_t>(state.range(0)); ++k) {
      const trial asked = test.ask_unheard(static_cast<listener_id>(k / trials)).value();
      test.tell(asked.id, ears(asked));
    }
  }
}

void serve_votes(benchmark::State& state) {
  test_file(trials);
  for ([[maybe_unused]] auto step : state) fs::rename(test_file(state.range(0)), "last-test");
  fs::rename("last-test", fmt::format("test-{}", state.range(0)));
}

void export_votes(benchmark::State& state) {
  const std::string file = test_file(state.range(0));
  for ([[maybe_unused]] auto step : state)
    state.counters["peak_MB"] = features::run_command("export " + file);
}

void test_sizes(benchmark::internal::Benchmark* b) {
  b->Arg(1000)->Arg(10'000)->Arg(100'000)->ArgName("votes");
  b->Unit(benchmark::kMillisecond)->UseRealTime()->Iterations(1);
}

BENCHMARK(ask_and_tell)->Name("serve/headers")->Apply(test_sizes);
BENCHMARK(serve_votes)->Name("serve/command")->Apply(test_sizes);
BENCHMARK(export_votes)->Name("export/command")->Apply(test_sizes);

}  // namespace
}  // namespace live_crowd
