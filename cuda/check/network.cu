// The back end of nn/: each operation, short training runs, and the time of a step.
#include <prefrank/cuda/backend.cuh>

#include "cpu_results.hpp"
#include "operations.hpp"
#include "report.hpp"
#include "workloads.hpp"

using namespace prefrank;

namespace {

void compare(report& out, const std::string& what, const operation_result& found,
             const operation_result& wanted, double tolerance) {
  out.compare(what, std::vector{found.error_against(wanted)}, std::vector{0.0}, tolerance);
}

void compare_training(report& out, const std::string& name, const settings& all, std::int64_t steps,
                      std::int64_t pairs, std::size_t samples) {
  const auto run_on = [&](network_maker make, const learning_options& options) {
    return short_run(*make(all, 3), steps, pairs, samples, options);
  };
  const network_maker on_gpu = standard_network<gpu::backend>;
  const operation_result wanted = run_on(network_on_cpu, {});
  const operation_result exact = run_on(on_gpu, {.exact = true});
  const std::string what = name + ", " + std::to_string(steps) + " steps";
  compare(out, what, exact, wanted, 1e-4);
  compare(out, what + " in TF32", run_on(on_gpu, {}), wanted, 1e-2);
  out.expect(what + ", repeats exactly", run_on(on_gpu, {.exact = true}).values == exact.values);
  const learning_options in_parts{.seconds_at_once = static_cast<double>(samples) / 4000,
                                  .exact = true};
  compare(out, what + " in parts", run_on(on_gpu, in_parts), run_on(network_on_cpu, in_parts),
          1e-4);
}

void compare_transfer(report& out) {
  const auto trained = standard_network<gpu::backend>(small_judge_settings(), 1);
  short_run(*trained, 50, 8, 16'000, {});
  const auto moved = network_on_cpu(trained->configuration(), 2);
  moved->set_weights(trained->weights());
  const auto clips = tone_batch(trained->format(), 40, 100'000, 9).clips;
  out.compare("weights trained on the GPU score the same on the CPU", flat_scores(*trained, clips),
              flat_scores(*moved, clips), 1e-4);
}

}  // namespace

void check_network(report& out) {
  const std::vector<operation_result> wanted = operations_on_cpu();
  const std::vector<operation_result> found = operations::run_all<gpu::backend>();
  for (std::size_t k = 0; k < wanted.size(); ++k)
    compare(out, wanted[k].name, found[k], wanted[k], 1e-5);
  head_options head = tiny_head();
  head.dropout = 0.2;
  compare_training(out, "a tiny judge", tiny_settings(head), 2, 3, 500);
  if (out.quick()) return;
  compare_training(out, "the small judge", small_judge_settings(), 10, 16, 32'000);
  compare_transfer(out);
  std::vector<double> ours;
  for (const std::string name : workload_names) {
    const workload jobs = make_workload<gpu::backend>(name);
    ours.push_back(report::time(name + " step", jobs.step, 31));
    ours.push_back(report::time(name + " score", jobs.score, 31));
  }
  out.time_pytorch("torch_steps cuda", ours);
}
