// Parses the command line. Exit status: 0 for success, 2 for bad input, 1 for any other failure.
#include <CLI/CLI.hpp>
#include <prefrank/core/error.hpp>

#include "options.hpp"

namespace {

namespace io = prefrank::io;

constexpr std::int64_t most_votes = 20'000'000;

using choices = std::vector<std::string>;
const choices& selector_names() {
  static const choices names{"balanced", "merge-random", "merge-sorted", "bias-equalization",
                             "adaptive"};
  return names;
}

CLI::Option* add_choice(CLI::App& app, const std::string& flag, std::string& value,
                        const choices& allowed, const std::string& help) {
  return app.add_option(flag, value, help)->check(CLI::IsMember(allowed))->capture_default_str();
}

template <class Enum>
CLI::Option* add_enum(CLI::App& app, const std::string& flag, Enum& value,
                      const std::map<std::string, Enum>& allowed, const std::string& help) {
  return app
      .add_option_function<std::string>(
          flag, [&value, allowed](const std::string& word) { value = allowed.at(word); }, help)
      ->check(CLI::IsMember(allowed));
}

CLI::Validator up_to(std::int64_t most, std::int64_t least = 1) { return CLI::Range(least, most); }

void add_table_flags(CLI::App& app, io::read_options& read) {
  const std::string group = "Reading tables";
  for (const auto& [flag, role] : {std::pair{"--system-a", io::role::system_a},
                                   {"--system-b", io::role::system_b},
                                   {"--winner", io::role::winner},
                                   {"--grade", io::role::grade},
                                   {"--count-column", io::role::count},
                                   {"--trial", io::role::trial},
                                   {"--flagged", io::role::flagged},
                                   {"--listener", io::role::listener},
                                   {"--utterance", io::role::utterance},
                                   {"--system", io::role::system},
                                   {"--score", io::role::score}})
    app.add_option_function<std::string>(
           flag, [&read, r = role](const std::string& name) { read.columns[r] = name; },
           fmt::format("The column to read as '{}', or none", io::headers_for(role).front()))
        ->type_name("COLUMN")
        ->group(group);
  app.add_option("--by", read.by, "Treat this column's groups apart")
      ->type_name("COLUMN")
      ->group(group);
  app.add_option_function<choices>(
         "--exclude",
         [&read](const choices& rules) {
           for (const std::string& rule : rules) {
             const auto sign = rule.find('=');
             if (sign == std::string::npos)
               throw CLI::ValidationError("--exclude", "expected COLUMN=VALUE, got " + rule);
             read.exclude.emplace_back(rule.substr(0, sign), rule.substr(sign + 1));
           }
         },
         "Leave out these rows; system=NAME covers both sides")
      ->type_name("COLUMN=VALUE")
      ->allow_extra_args(false)
      ->group(group);
  for (const auto& [word, labels] :
       {std::pair{"a", &read.a_labels}, {"b", &read.b_labels}, {"tie", &read.tie_labels}})
    app.add_option(fmt::format("--{}-label", word), *labels,
                   fmt::format("A winner label that means '{}'", word))
        ->allow_extra_args(false)
        ->group(group);
  add_enum(app, "--winners", read.winners,
           {{"sides", io::winner_form::sides}, {"names", io::winner_form::names}},
           "What the winner column holds, where it could be either")
      ->group(group);
  add_enum(app, "--case", read.letter_case,
           {{"keep", io::name_case::keep}, {"merge", io::name_case::merge}},
           "What to do with system names that differ only in letter case")
      ->group(group);
  app.add_flag("--wide", read.wide, "Ratings with one column per system")->group(group);
}

CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& help,
                      cli::common_options& options, const std::string& files_help) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.add_option("files", options.files, files_help + "; - is standard input");
  add_choice(command, "--format", options.format, {"table", "csv", "json"}, "How to print results");

  command.add_option("--seed", options.seed, "The same seed gives the same result")
      ->capture_default_str();
  command.add_option("--threads", options.threads, "Default: all cores")->check(up_to(4096));
  add_table_flags(command, options.read);
  return command;
}

void add_prior(CLI::App& command, cli::common_options& options) {
  command.add_option("--prior", options.prior, "Earlier scores: a table of system and score")
      ->type_name("FILE");
}

void add_report(CLI::App& command, std::string& path) {
  command.add_option("--report", path, "Also write one self-contained page")
      ->type_name("FILE.html");
}

void add_model(CLI::App& command, std::string& model) {
  add_choice(command, "--model", model, {"btl", "thurstone", "wins", "differential"},
             "How votes become scores");
}

template <class T>
CLI::Option* add_optional(CLI::App& app, const std::string& flag, std::optional<T>& value,
                          const std::string& help) {
  return app.add_option_function<T>(flag, [&value](const T& given) { value = given; }, help);
}

void add_count(CLI::App& app, const std::string& flag, std::size_t& value,
               const std::string& help) {
  app.add_option(flag, value, help)->check(up_to(most_votes))->capture_default_str();
}

void add_selector_flags(CLI::App& command, cli::selector_options& options) {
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

void add_selector_list(CLI::App& command, choices& names) {
  command.add_option("--selector", names, "Selectors, with commas")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(selector_names()))
      ->capture_default_str();
}

void add_rank(CLI::App& app, cli::rank_options& options) {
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
  command.callback([&options] { cli::rank(options); });
}

void add_simulate(CLI::App& app, cli::simulate_options& options) {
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
  command.callback([&options] { cli::simulate(options); });
}

void add_next(CLI::App& app, cli::next_options& options) {
  CLI::App& command = add_command(app, "next", "The next trials to ask", options,
                                  "The votes so far, and the batches still out");
  auto* systems =
      command.add_option("--systems", options.systems, "One name a line")->type_name("FILE");
  auto* audio =
      command
          .add_option("--audio", options.audio,
                      "A folder of system/utterance.ext, or a table of system, utterance and file")
          ->excludes(systems);
  command.add_option("--count", options.count, "How many trials")
      ->check(up_to(1'000'000))
      ->required();
  add_choice(command, "--selector", options.selector_name, selector_names(), "Who picks the pairs");
  add_prior(command, options);
  add_optional(command, "--budget", options.budget, "The most votes for the whole test")
      ->check(up_to(most_votes));
  add_optional(command, "--expire-to", options.expire_to,
               "Give up the trials still out, up to this id")
      ->type_name("ID");
  command
      .add_option("--stage", options.stage,
                  "Copy the clips here, under names that reveal no system")
      ->type_name("FOLDER")
      ->needs(audio);
  add_selector_flags(command, options.selector);
  command.callback([&options] { cli::next(options); });
}

void add_plan(CLI::App& app, cli::plan_options& options) {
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
  command.callback([&options] { cli::plan(options); });
}

void add_study(CLI::App& app, cli::study_options& options) {
  CLI::App& command = add_command(app, "study", "The paper's selection study", options,
                                  "Ratings for the MOS, then votes or another panel's ratings");
  command.get_option("files")->required()->expected(2);
  command.remove_option(command.get_option("--by"));
  add_report(command, options.report);
  add_count(command, "--test-systems", options.test_systems, "Systems that each split holds out");
  add_count(command, "--repeats", options.repeats, "Tests for each point");
  add_count(command, "--budget", options.budget, "The votes at which selectors are compared");
  command.callback([&options] { cli::study(options); });
}

int fail(const std::exception& error, int status) {
  std::cerr << "prefrank: " << io::printable(error.what()) << '\n';
  return status;
}

int parse_and_run(int argc, char** argv) {
  CLI::App app{"Judges speech quality by pairwise preference.", "prefrank"};
  app.set_version_flag("--version", PREFRANK_VERSION);
  app.require_subcommand(1);
  cli::rank_options rank;
  cli::simulate_options simulate;
  cli::next_options next;
  cli::plan_options plan;
  cli::study_options study;
  add_rank(app, rank);
  add_next(app, next);
  add_simulate(app, simulate);
  add_plan(app, plan);
  add_study(app, study);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return parse_and_run(argc, argv);
  } catch (const prefrank::input_error& error) {
    return fail(error, 2);
  } catch (const prefrank::convergence_error& error) {
    return fail(error, 2);
  } catch (const std::invalid_argument& error) {
    return fail(error, 2);
  } catch (const std::exception& error) {
    return fail(error, 1);
  }
}
