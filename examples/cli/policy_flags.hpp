// The flags that choose a model, a selector and a prior.
#pragma once

#include <prefrank/workflow/inputs.hpp>
#include <prefrank/workflow/scoring_model.hpp>
#include <prefrank/workflow/selector_choice.hpp>
#include <string>
#include <vector>

#include "table_flags.hpp"

namespace cli {

inline CLI::Option* add_model(CLI::App& command, workflow::scoring_model& model,
                              const std::string& flag = "--model") {
  return add_word<workflow::model_kind>(command, flag, model, "How votes become scores")
      ->default_str(model.name());
}

inline void add_prior(CLI::App& command, workflow::prior_input& prior) {
  command
      .add_option_function<std::string>(
          "--prior", [&prior](const std::string& file) { prior = file; },
          "Earlier scores: a table of system and score")
      ->type_name("FILE");
}

inline void add_selector_flags(CLI::App& command, workflow::selector_options& options) {
  for (CLI::Option* flag :
       {add_choice(command, "--aim", options.aim,
                   "adaptive: the right order, precise scores, or a verdict on each system against "
                   "a baseline"),
        add_baseline(command, options.baseline, "That aim's baseline"),
        command
            .add_option("--win-chance", options.win_chance,
                        "The smallest win chance that must be found")
            ->capture_default_str(),
        command.add_option("--power", options.power, "The chance of finding it")
            ->capture_default_str(),
        add_optional(command, "--precision", options.precision,
                     "adaptive: stop once every gap's 95% interval has this half-width"),
        add_choice(command, "--rule", options.rule, "Merge-Rank: when a duel ends"),
        add_choice(command, "--guarantee", options.guarantee,
                   "Merge-Rank: what epsilon and delta are promised for"),
        add_optional(command, "--epsilon", options.epsilon,
                     "The promise covers win chances this far from 1/2 (default 0.0877)"),
        command.add_option("--delta", options.delta, "The promise's allowed error")
            ->capture_default_str()})
    flag->group("Selectors");
}

inline void add_selector(CLI::App& command, workflow::selector_choice& chosen,
                         workflow::selector_options& options) {
  add_word<workflow::selector_kind>(command, "--selector", chosen, "Who picks the pairs")
      ->default_str(chosen.name())
      ->group("Selectors");
  add_selector_flags(command, options);
}

inline void add_selector_list(CLI::App& command, std::vector<workflow::selector_choice>& chosen,
                              workflow::selector_options& options) {
  choices usual;
  for (const workflow::selector_choice& one : chosen) usual.push_back(one.name());
  const auto take = [&chosen](const choices& words) {
    chosen.clear();
    for (const std::string& word : words)
      chosen.emplace_back(prefrank::from_word<workflow::selector_kind>(word));
  };
  command.add_option_function<choices>("--selector", take, "Selectors, with commas")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(is_word_of<workflow::selector_kind>())
      ->default_str(fmt::format("{}", fmt::join(usual, ",")));
  add_selector_flags(command, options);
}

inline CLI::Option* add_budget(CLI::App& command, std::optional<std::size_t>& budget) {
  return add_optional(command, "--budget", budget, "The most votes for the whole test")
      ->check(up_to(most_votes));
}

}  // namespace cli
