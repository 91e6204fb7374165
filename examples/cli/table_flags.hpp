// The flags that say how to read tables.
#pragma once

#include <string>
#include <utility>

#include "flags.hpp"

namespace cli {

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

/// The files, the format, and how to read the files' tables.
inline CLI::Option* add_tables(CLI::App& app, common_flags& flags, const std::string& help) {
  CLI::Option* const files = app.add_option("files", flags.files, help + "; - is standard input");
  add_format(app, flags.format);
  io::read_options& read = flags.read;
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
                                   {"--score", io::role::score},
                                   {"--file", io::role::file}})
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
  add_choice(app, "--winners", read.winners,
             "What the winner column holds, where it could be either")
      ->group(table_group);
  add_choice(app, "--case", read.letter_case,
             "What to do with system names that differ only in letter case")
      ->group(table_group);
  app.add_flag("--wide", read.wide, "Ratings with one column per system")->group(table_group);
  app.add_option("--columns", read.header,
                 "For a table with no header: each column's role, or -, with commas")
      ->type_name("ROLES")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->group(table_group);
  app.add_option("--pattern", read.pattern,
                 "Takes file names or headings apart, as in '{system}/{utterance}.wav'")
      ->group(table_group);
  app.add_flag("--any-score", read.any_score, "Take ratings far outside the others' scale")
      ->group(table_group);
  return files;
}

inline void add_file_columns(CLI::App& command, io::read_options& read) {
  for (const auto& [flag, role] :
       {std::pair{"--file-a", io::role::system_a}, {"--file-b", io::role::system_b}})
    add_column(command, flag, role, read)->description("The column of that side's file");
}

}  // namespace cli
