// The flags of the commands that work on votes: rank, next, simulate, plan and study.
#pragma once

#include "flags.hpp"

namespace cli {

inline const choices& selector_names() {
  static const choices names{"balanced", "merge-random", "merge-sorted", "bias-equalization",
                             "adaptive"};
  return names;
}

inline void add_prior(CLI::App& command, common_options& options) {
  command.add_option("--prior", options.prior, "Earlier scores: a table of system and score")
      ->type_name("FILE");
}

inline void add_selector_flags(CLI::App& command, selector_options& options) {
  for (CLI::Option* flag :
       {add_choice(command, "--aim", options.aim, {"order", "scores"},
                   "adaptive: the right order, or precise scores"),
        add_optional(command, "--precision", options.precision,
                     "adaptive: stop at 95% intervals of this half-width"),
        add_choice(command, "--rule", options.rule, {"hoeffding", "wald"},
                   "Merge-Rank: when a duel ends"),
        add_choice(command, "--guarantee", options.guarantee, {"duel", "ranking"},
                   "Merge-Rank: what epsilon and delta are promised for"),
        add_optional(command, "--epsilon", options.epsilon,
                     "The promise covers win chances this far from 1/2 (default 0.0877)"),
        command.add_option("--delta", options.delta, "The promise's allowed error")
            ->capture_default_str()})
    flag->group("Selectors");
}

inline void add_selector(CLI::App& command, std::string& name, selector_options& options) {
  add_choice(command, "--selector", name, selector_names(), "Who picks the pairs")
      ->group("Selectors");
  add_selector_flags(command, options);
}

inline CLI::Option* add_budget(CLI::App& command, std::optional<std::size_t>& budget) {
  return add_optional(command, "--budget", budget, "The most votes for the whole test")
      ->check(up_to(most_votes));
}

inline void add_selector_list(CLI::App& command, choices& names) {
  command.add_option("--selector", names, "Selectors, with commas")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(selector_names()))
      ->capture_default_str();
}

inline void add_rank(CLI::App& app, rank_options& options) {
  CLI::App& command = add_command(app, "rank", "Scores and ranks", options, "Votes or ratings");
  command.get_option("files")->required();
  add_model(command, options.model);
  add_prior(command, options);
  add_choice(command, "--ties", options.ties, {"half", "model"},
             "half: a tie is half a win, and a grade counts by its sign. model: fit thresholds "
             "(the default for graded votes)");
  command.add_flag("--position", options.position, "Fit the advantage of playing first");
  add_choice(command, "--cluster", options.cluster, {"auto", "none"},
             "Whether intervals allow for listeners and utterances");
  add_choice(command, "--design", options.design, {"auto", "fixed"},
             "fixed: no vote steered the choice of pairs");
  add_choice(command, "--intervals", options.intervals, {"auto", "none"},
             "none gives the scores alone, and is the fastest");
  command
      .add_option("--bootstrap", options.bootstrap, "Take errors from so many bootstrap replicates")
      ->check(up_to(100'000, 20));
  command.add_option("--baseline", options.baseline, "Compare every system with this one")
      ->type_name("NAME");
  command.add_flag("--pairs", options.pairs, "Compare all pairs, allowing for their number");
  add_report(command, options.report);
  command.callback([&options] { rank(options); });
}

inline void add_simulate(CLI::App& app, simulate_options& options) {
  CLI::App& command = add_command(app, "simulate", "Compare selectors by replay", options,
                                  "Votes to replay, or ratings to derive votes from");
  command.get_option("files")->required();
  options.selectors = selector_names();
  add_selector_list(command, options.selectors);
  command.add_option("--budget", options.budgets, "Numbers of votes, with commas")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(up_to(most_votes))
      ->required();
  add_count(command, "--repeats", options.repeats, "Tests for each selector");
  add_count(command, "--batch", options.batch, "Trials out at once");
  add_model(command, options.model);
  add_prior(command, options);
  add_choice(command, "--prior-fit", options.prior_fit, {"adaptive", "all", "none"},
             "Whose final fit uses the prior");
  add_choice(command, "--scale", options.scale, {"forced", "ties"},
             "What equal ratings give: a coin, or a tie");
  add_selector_flags(command, options.selector);
  command.callback([&options] { simulate(options); });
}

inline void add_next(CLI::App& app, next_options& options) {
  CLI::App& command = add_command(app, "next", "The next trials to ask", options,
                                  "The votes so far, and the batches still out");
  auto* systems =
      command.add_option("--systems", options.systems, "One name a line")->type_name("FILE");
  auto* audio = command.add_option("--audio", options.audio, audio_help)->excludes(systems);
  command.add_option("--count", options.count, "How many trials")
      ->check(up_to(1'000'000))
      ->required();
  add_prior(command, options);
  add_budget(command, options.budget);
  add_optional(command, "--expire-to", options.expire_to,
               "Give up the trials still out, up to this id")
      ->type_name("ID");
  command
      .add_option("--stage", options.stage,
                  "Copy the clips here, under names that reveal no system")
      ->type_name("FOLDER")
      ->needs(audio);
  add_selector(command, options.selector_name, options.selector);
  command.callback([&options] { next(options); });
}

inline void add_plan(CLI::App& app, plan_options& options) {
  CLI::App& command = add_command(app, "plan", "How many votes a test will need", options,
                                  "A pilot's votes or ratings");
  auto* pilot = command.get_option("files");
  command.add_option("--systems", options.systems, "The number of systems, if there is no pilot")
      ->check(up_to(1000, 2))
      ->excludes(pilot);
  command.add_option("--spread", options.spread, "The standard deviation of their BTL scores")
      ->capture_default_str()
      ->excludes(pilot);
  add_selector_list(command, options.selectors);
  add_count(command, "--batch", options.batch, "Trials out at once");
  add_selector_flags(command, options.selector);
  auto* precision = command.get_option("--precision")
                        ->description("The wanted half-width of every score's 95% interval");
  auto* srcc = add_optional(command, "--srcc", options.srcc,
                            "The wanted rank correlation with the truth (default 0.95)")
                   ->excludes(precision);
  add_optional(command, "--lcc", options.lcc, "The wanted linear correlation")
      ->excludes(srcc, precision);
  command.remove_option(command.get_option("--aim"));
  command.callback([&options] { plan(options); });
}

inline void add_study(CLI::App& app, study_options& options) {
  CLI::App& command = add_command(app, "study", "The paper's selection study", options,
                                  "Ratings for the MOS, then votes or another panel's ratings");
  command.get_option("files")->required()->expected(2);
  command.remove_option(command.get_option("--by"));
  add_report(command, options.report);
  add_count(command, "--test-systems", options.test_systems, "Systems that each split holds out");
  add_count(command, "--repeats", options.repeats, "Tests for each point");
  add_count(command, "--budget", options.budget, "The votes at which selectors are compared");
  command.callback([&options] { study(options); });
}

/// Holds the commands' options, and so must live until the command line is parsed.
struct ranking_commands {
  rank_options rank;
  next_options next;
  simulate_options simulate;
  plan_options plan;
  study_options study;

  void add_to(CLI::App& app) {
    add_rank(app, rank);
    add_next(app, next);
    add_simulate(app, simulate);
    add_plan(app, plan);
    add_study(app, study);
  }
};

}  // namespace cli
