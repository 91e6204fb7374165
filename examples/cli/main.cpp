// Parses the command line. Exit status: 0 for success, 2 for bad input, 1 for any other failure.
#include <CLI/CLI.hpp>
#include <prefrank/core/error.hpp>

#include "options.hpp"

namespace {

namespace io = prefrank::io;

using choices = std::vector<std::string>;
const choices& selector_names() {
  static const choices names{"balanced", "merge-random", "merge-sorted", "bias-equalization"};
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
  command.add_option("--prior", options.prior, "Earlier scores: a table of system and score")
      ->type_name("FILE");
  command.add_option("--seed", options.seed, "The same seed gives the same result")
      ->capture_default_str();
  command.add_option("--threads", options.threads, "Default: all cores")->check(up_to(4096));
  add_table_flags(command, options.read);
  return command;
}

void add_model(CLI::App& command, std::string& model) {
  add_choice(command, "--model", model, {"btl", "thurstone", "wins", "differential"},
             "How votes become scores");
}

void add_selector_flags(CLI::App& command, cli::selector_options& options) {
  const std::string group = "Selectors";
  command
      .add_option_function<double>(
          "--epsilon", [&options](double value) { options.epsilon = value; },
          "A duel settles pairs whose chance is this far from 1/2 (default 0.0877)")
      ->group(group);
  command.add_option("--delta", options.delta, "A duel's allowed error")
      ->capture_default_str()
      ->group(group);
}

void add_rank(CLI::App& app, cli::rank_options& options) {
  CLI::App& command = add_command(app, "rank", "Scores and ranks", options, "Votes or ratings");
  command.get_option("files")->required();
  add_model(command, options.model);
  command.callback([&options] { cli::rank(options); });
}

void add_simulate(CLI::App& app, cli::simulate_options& options) {
  CLI::App& command = add_command(app, "simulate", "Compare selectors by replay", options,
                                  "Votes to replay, or ratings to derive votes from");
  command.get_option("files")->required();
  options.selectors = selector_names();
  command.add_option("--selector", options.selectors, "Selectors, with commas (default: all)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(selector_names()));
  command.add_option("--budget", options.budgets, "Numbers of votes, with commas")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(up_to(50'000'000))
      ->required();
  command.add_option("--repeats", options.repeats, "Tests for each selector")
      ->check(up_to(1'000'000))
      ->capture_default_str();
  command.add_option("--batch", options.batch, "Trials out at once")
      ->check(up_to(50'000'000))
      ->capture_default_str();
  add_model(command, options.model);
  add_selector_flags(command, options.selector);
  command.callback([&options] { cli::simulate(options); });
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
  add_rank(app, rank);
  add_simulate(app, simulate);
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
