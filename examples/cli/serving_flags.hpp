// The flags of `serve` and `export`.
#pragma once

#include "ranking_flags.hpp"
#include "serving.hpp"

namespace cli {

inline void add_test_flags(CLI::App& command, live::test_settings& test) {
  const auto add_seconds = [&](const char* flag, double& value, const char* help) {
    return command.add_option(flag, value, help)->capture_default_str();
  };
  for (CLI::Option* flag :
       {command.add_option("--question", test.question, "What listeners are asked")
            ->capture_default_str(),
        command.add_option("--instructions", test.instructions, "Plain text for the first page"),
        command.add_flag("--ties", test.ties, "Offer 'No preference'"),
        command.add_flag("--match-levels", test.match_levels, "Play every clip at the same level"),
        add_count(command, "--trials", test.trials, "The most trials for one listener"),
        command.add_option("--checks", test.checks, "Attention checks for each listener")
            ->check(up_to(100, 0))
            ->capture_default_str(),
        command.add_option("--code", test.code, "One completion code for all (default: one each)"),
        add_budget(command, test.budget),
        add_seconds("--expire", test.expire, "Seconds until an unanswered trial goes to another"),
        add_seconds("--patience", test.patience,
                    "Seconds that a listener waits for a trial, at most")})
    flag->group("The test");
  add_selector(command, test.selector_name, test.selector);
  add_seed(command, test.seed);
}

/// Holds the commands' options, and so must live until the command line is parsed.
struct serving_commands {
  serve_options serving;
  export_options exporting;

  void add_to(CLI::App& app) {
    CLI::App& server = *app.add_subcommand("serve", "Run a live listening test in the browser");
    server.add_option("audio", serving.audio, audio_help)->required();
    server
        .add_option("--db", serving.database, "The test's file. It keeps the votes and the flags")
        ->type_name("FILE")
        ->required();
    server.add_option("--port", serving.port, "0 is any free one")
        ->check(up_to(65535, 0))
        ->capture_default_str();
    server.add_option("--host", serving.host, "The address to listen on")->capture_default_str();
    add_format(server, serving.format);
    add_prior(server, serving);
    add_system_exclude(server, serving.read);
    add_test_flags(server, serving.test);
    server.callback([this, &server] {
      for (const CLI::Option* flag : server.parse_order())
        serving.given.insert(flag->get_single_name());
      serving.given.erase("prior");  // Its scores are read after the stored flags.
      serve(serving);
    });

    CLI::App& exporter = *app.add_subcommand("export", "The votes of a live test");
    exporter.add_option("database", exporting.database, "A file from `prefrank serve`")->required();
    add_format(exporter, exporting.format);
    exporter.add_flag("--listeners", exporting.listeners, "The listeners and their codes instead");
    exporter.callback([this] { export_votes(exporting); });
  }
};

}  // namespace cli
