// prefrank simulate
#include <prefrank/workflow/simulate.hpp>

#include "policy_flags.hpp"

namespace cli {
namespace {

void run_simulate(job_flags<workflow::simulate_options>& flags) {
  print(workflow::simulate(io::read_data(flags.files, flags.read), flags.options), flags.format);
}

}  // namespace

void add_simulate(CLI::App& app) {
  const auto [added, flags] =
      add_command(app, "simulate", "Compare selectors by replay", run_simulate);
  CLI::App& command = *added;
  auto& options = flags->options;
  add_tables(command, *flags, "Votes to replay, or ratings to derive votes from")->required();
  add_seed(command, options.seed);
  add_threads(command, options.control);
  add_selector_list(command, options.selectors, options.selecting);
  command
      .add_option("--budget", options.budgets,
                  "Numbers of votes, with commas. --aim baseline needs none")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(up_to(most_votes));
  add_count(command, "--repeats", options.repeats, "Tests for each selector");
  add_count(command, "--batch", options.batch, "Trials out at once");
  add_model(command, options.model);
  add_prior(command, options.prior);
  add_choice(command, "--prior-fit", options.prior_fit, "Whose final fit uses the prior");
  add_choice(command, "--scale", options.scale,
             "What two ratings give: the higher one with a coin or a tie for equal ones, or their "
             "difference");
}

}  // namespace cli
