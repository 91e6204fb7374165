// prefrank rank
#include <prefrank/workflow/rank.hpp>

#include "policy_flags.hpp"

namespace cli {
namespace {

void run_rank(job_flags<workflow::rank_options>& flags) {
  auto result = workflow::rank(io::read_data(flags.files, flags.read), flags.options);
  print(workflow::in_format(std::move(result), flags.format, flags.options), flags.format);
}

}  // namespace

void add_rank(CLI::App& app) {
  const auto [added, flags] = add_command(app, "rank", "Scores and ranks", run_rank);
  CLI::App& command = *added;
  auto& options = flags->options;
  add_tables(command, *flags, "Votes or ratings")->required();
  add_seed(command, options.seed);
  add_threads(command, options.control);
  add_model(command, options.model);
  add_prior(command, options.prior);
  add_word<workflow::tie_rule>(command, "--ties", options.ties,
                               "half: a tie is half a win, and a grade counts by its sign. model: "
                               "fit thresholds (the default for graded votes)");
  command.add_flag("--position", options.position, "Fit the advantage of playing first");
  add_switch(command, "--cluster", options.cluster, {"none", "auto"},
             "Whether intervals allow for listeners and utterances");
  add_switch(command, "--design", options.fixed_design, {"auto", "fixed"},
             "fixed: no vote steered the choice of pairs");
  add_switch(command, "--intervals", options.intervals, {"none", "auto"},
             "none gives the scores alone, and is the fastest");
  command
      .add_option("--bootstrap", options.bootstrap, "Take errors from so many bootstrap replicates")
      ->check(up_to(100'000, 20));
  add_baseline(command, options.baseline, "Compare every system with this one");
  command.add_flag("--pairs", options.pairs, "Compare all pairs, allowing for their number");
  command.add_flag("--preferences", options.preferences, "Show each pair's wins, ties and losses");
  auto* plot = command.add_option("--plot", options.plot, "Also write a figure for a paper")
                   ->type_name("FILE.svg");
  add_word<workflow::plot_kind>(command, "--plot-kind", options.plot_kind,
                                "Default: the usual one for such data")
      ->needs(plot);
  add_report(command, options.report);
}

}  // namespace cli
