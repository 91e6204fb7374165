// prefrank plan
#include <prefrank/workflow/plan.hpp>

#include "policy_flags.hpp"

namespace cli {
namespace {

struct plan_flags : job_flags<workflow::plan_options> {
  workflow::guessed_systems guess;
  prefrank::comparison_design design;
  const CLI::Option* win_chance = nullptr;
};

void run_plan(plan_flags& flags) {
  if (flags.win_chance->count() > 0) {
    const workflow::comparison_plan_options options{flags.design, flags.options.panel};
    print(flags.files.empty()
              ? workflow::plan_comparisons(options)
              : workflow::plan_comparisons(io::read_data(flags.files, flags.read), options),
          flags.format);
    return;
  }
  if (flags.files.empty() && flags.guess.count == 0)
    throw prefrank::input_error(
        "plan needs --win-chance P for a few comparisons; or for a ranking, --systems N or the "
        "file of a pilot");
  print(flags.files.empty() ? workflow::plan(flags.guess, flags.options)
                            : workflow::plan(io::read_data(flags.files, flags.read), flags.options),
        flags.format);
}

}  // namespace

void add_plan(CLI::App& app) {
  using prefrank::accuracy_measure;
  const auto [added, flags] =
      add_command(app, "plan", "How many listeners and votes a test will need", run_plan);
  CLI::App& command = *added;
  auto& options = flags->options;
  auto* pilot = add_tables(command, *flags, "A pilot's votes or ratings");
  add_seed(command, options.seed);
  add_threads(command, options.control);
  command
      .add_option("--systems", flags->guess.count, "The number of systems, if there is no pilot")
      ->check(up_to(prefrank::max_plan_systems, 2))
      ->excludes(pilot);
  command.add_option("--spread", flags->guess.spread, "The standard deviation of their BTL scores")
      ->capture_default_str()
      ->excludes(pilot);
  add_count(command, "--batch", options.batch, "Trials out at once");
  add_selector_list(command, options.selectors, options.selecting);
  remove_flags(command, {"--aim", "--precision", "--baseline", "--win-chance", "--power"});
  const auto add_target = [&](accuracy_measure measure, const std::string& help) {
    const auto take = [&options, measure](double target) {
      options.measure = measure;
      options.target = target;
    };
    return command.add_option_function<double>("--" + prefrank::word_of(measure), take, help);
  };
  auto* precision =
      add_target(accuracy_measure::precision, "The wanted half-width of every gap's 95% interval");
  auto* srcc = add_target(accuracy_measure::srcc, "The wanted rank correlation with the truth")
                   ->default_str(fmt::format("{}", options.target))
                   ->excludes(precision);
  add_target(accuracy_measure::lcc, "The wanted linear correlation")->excludes(srcc, precision);

  auto* win_chance = command.add_option("--win-chance", flags->design.win_chance,
                                        "Plan comparisons that find this win chance, such as 0.55");
  flags->win_chance = win_chance;
  for (const char* flag : {"--systems", "--spread", "--batch", "--selector", "--precision",
                           "--srcc", "--lcc", "--rule", "--guarantee", "--epsilon", "--delta"})
    win_chance->excludes(flag);
  command.add_option("--power", flags->design.power, "The chance of finding it")
      ->capture_default_str()
      ->needs(win_chance);
  add_count(command, "--comparisons", flags->design.comparisons, "The number of pairs to test")
      ->needs(win_chance);
  add_optional(command, "--utterances", options.panel.utterances, "The sentences that you have")
      ->check(up_to(1'000'000));
  add_optional(command, "--trials", options.panel.trials, "The most votes from one listener")
      ->check(up_to(1'000'000));
}

}  // namespace cli
