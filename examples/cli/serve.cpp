// prefrank serve
#include <atomic>
#include <csignal>
#include <prefrank/live/server.hpp>

#include "policy_flags.hpp"

namespace cli {
namespace {

namespace live = prefrank::live;

std::atomic<bool> interrupted = false;

struct serve_flags : job_flags<live::server_options> {
  const CLI::App* command = nullptr;
};

void run_serve(serve_flags& flags) {
  live::server_options& options = flags.options;
  for (const auto& rule : flags.read.exclude) options.test.excluded.push_back(rule.second);
  options.given.emplace();
  for (const CLI::Option* flag : flags.command->parse_order())
    options.given->insert(flag->get_single_name());
  options.problems = [](const prefrank::note& n) {
    print_status("prefrank: " + n.text.str(as_flag));
  };

  live::server server(options);
  for (const int signal : {SIGINT, SIGTERM})
    (void)std::signal(signal, [](int) { interrupted = true; });
  try {
    print(server.opening(), flags.format);
  } catch (const std::system_error& error) {
    print_note({"no_links", error.what()});  // Listeners can still vote.
  }
  server.run([] { return interrupted.load(); });
}

void add_test_flags(CLI::App& command, live::test_settings& test) {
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
        command.add_option("--code", test.code,
                           "One code for all who complete the test (default: one each)"),
        add_budget(command, test.budget),
        add_seconds("--expire", test.expire, "Seconds until an unanswered trial goes to another"),
        add_seconds("--patience", test.patience,
                    "Seconds that a listener waits for a trial, at most")})
    flag->group("The test");
  add_selector(command, test.selector, test.selecting);
  add_seed(command, test.seed);
}

}  // namespace

void add_serve(CLI::App& app) {
  const auto [added, flags] =
      add_command(app, "serve", "Run a live listening test in the browser", run_serve);
  CLI::App& command = *added;
  auto& options = flags->options;
  flags->command = added;
  options.control.progress = show_progress;
  options.test.spell = as_flag;
  command.add_option("audio", options.audio, audio_help);
  command
      .add_option("--study", options.study, "A whole study's description. Flags replace its keys")
      ->type_name("FILE.toml");
  command.add_option("--db", options.database, "The test's file. It keeps the votes and the flags")
      ->type_name("FILE")
      ->required();
  command.add_option("--port", options.port, "0 is any free one")
      ->check(up_to(65535, 0))
      ->capture_default_str();
  command.add_option("--host", options.host, "The address to listen on")->capture_default_str();
  add_format(command, flags->format);
  add_prior(command, options.prior);
  add_system_exclude(command, flags->read);
  add_test_flags(command, options.test);
}

}  // namespace cli
