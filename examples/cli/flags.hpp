// The flags that many commands share. CLI11 is slow to compile, so only main.cpp includes this.
#pragma once

#include <CLI/CLI.hpp>

#include "options.hpp"

namespace cli {

namespace io = prefrank::io;

using choices = std::vector<std::string>;

inline constexpr std::int64_t most_votes = 20'000'000;

inline CLI::Option* add_choice(CLI::App& app, const std::string& flag, std::string& value,
                               const choices& allowed, const std::string& help) {
  return app.add_option(flag, value, help)->check(CLI::IsMember(allowed))->capture_default_str();
}

template <class Enum>
inline CLI::Option* add_enum(CLI::App& app, const std::string& flag, Enum& value,
                             const std::map<std::string, Enum>& allowed, const std::string& help) {
  return app
      .add_option_function<std::string>(
          flag, [&value, allowed](const std::string& word) { value = allowed.at(word); }, help)
      ->check(CLI::IsMember(allowed));
}

inline CLI::Validator up_to(std::int64_t most, std::int64_t least = 1) {
  return CLI::Range(least, most);
}

inline constexpr const char* table_group = "Reading tables";

inline CLI::Option* add_column(CLI::App& app, const std::string& flag, io::role role,
                               io::read_options& read) {
  return app
      .add_option_function<std::string>(
          flag, [&read, role](const std::string& name) { read.columns[role] = name; },
          fmt::format("The column to read as '{}', or none", io::headers_for(role).front()))
      ->type_name("COLUMN")
      ->group(table_group);
}

inline CLI::Option* add_exclude(CLI::App& app, io::read_options& read) {
  return app
      .add_option_function<choices>(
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
      ->group(table_group);
}

/// For a command that reads no table.
inline void add_system_exclude(CLI::App& app, io::read_options& read) {
  add_exclude(app, read)
      ->description("Leave out a system")
      ->type_name("system=NAME")
      ->group("Options")
      ->check([](const std::string& rule) {
        return io::keyword(rule).starts_with("system=") ? "" : "it can exclude only by system=NAME";
      });
}

inline void add_table_flags(CLI::App& app, io::read_options& read) {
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
    add_column(app, flag, role, read);
  app.add_option("--by", read.by, "Treat this column's groups apart")
      ->type_name("COLUMN")
      ->group(table_group);
  add_exclude(app, read);
  for (const auto& [word, labels] :
       {std::pair{"a", &read.a_labels}, {"b", &read.b_labels}, {"tie", &read.tie_labels}})
    app.add_option(fmt::format("--{}-label", word), *labels,
                   fmt::format("A winner label that means '{}'", word))
        ->allow_extra_args(false)
        ->group(table_group);
  add_enum(app, "--winners", read.winners,
           {{"sides", io::winner_form::sides}, {"names", io::winner_form::names}},
           "What the winner column holds, where it could be either")
      ->group(table_group);
  add_enum(app, "--case", read.letter_case,
           {{"keep", io::name_case::keep}, {"merge", io::name_case::merge}},
           "What to do with system names that differ only in letter case")
      ->group(table_group);
  app.add_flag("--wide", read.wide, "Ratings with one column per system")->group(table_group);
}

inline void add_format(CLI::App& command, std::string& format) {
  add_choice(command, "--format", format, {"table", "csv", "json"}, "How to print results");
}

inline void add_seed(CLI::App& command, std::uint64_t& seed) {
  command.add_option("--seed", seed, "The same seed gives the same result")->capture_default_str();
}

inline void add_threads(CLI::App& command, std::size_t& threads) {
  command.add_option("--threads", threads, "Default: all cores")->check(up_to(4096));
}

inline void add_common_flags(CLI::App& command, common_options& options,
                             const std::string& files_help) {
  command.add_option("files", options.files, files_help + "; - is standard input");
  add_format(command, options.format);
  add_seed(command, options.seed);
  add_threads(command, options.threads);
  add_table_flags(command, options.read);
}

/// A command that reads tables.
inline CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& help,
                             common_options& options, const std::string& files_help) {
  CLI::App& command = *app.add_subcommand(name, help);
  add_common_flags(command, options, files_help);
  return command;
}

inline CLI::Option* add_model(CLI::App& command, std::string& model,
                              const std::string& flag = "--model") {
  return add_choice(command, flag, model, {"btl", "thurstone", "wins", "differential"},
                    "How votes become scores");
}

inline constexpr const char* audio_help =
    "A folder of system/utterance.ext, or a table of system, utterance and file";

inline void add_report(CLI::App& command, std::string& path) {
  command.add_option("--report", path, "Also write one self-contained page")
      ->type_name("FILE.html");
}

template <class T>
inline CLI::Option* add_optional(CLI::App& app, const std::string& flag, std::optional<T>& value,
                                 const std::string& help) {
  return app.add_option_function<T>(flag, [&value](const T& given) { value = given; }, help);
}

inline CLI::Option* add_count(CLI::App& app, const std::string& flag, std::size_t& value,
                              const std::string& help) {
  return app.add_option(flag, value, help)->check(up_to(most_votes))->capture_default_str();
}

}  // namespace cli
