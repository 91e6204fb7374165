// Parses the command line. Exit status: 0 for success, 2 for bad input, 3 for a system that
// --fail-if-worse finds worse, and 1 for any other failure.
#include <CLI/CLI.hpp>
#include <csignal>
#include <prefrank/core/error.hpp>
#include <prefrank/io/files.hpp>
#include <regex>

#include "commands.hpp"
#include "output.hpp"

namespace {

/// Leaves the ranges of numbers to the message for one that is out of range.
struct plain_help : CLI::Formatter {
  std::string make_option_opts(const CLI::Option* option) const override {
    static const std::regex range(R"(:(INT|FLOAT) in \[[^\]]*\])");
    return std::regex_replace(Formatter::make_option_opts(option), range, "");
  }
};

int fail(const prefrank::message& cause, int status) {
  std::cerr << "prefrank: " << prefrank::io::printable(cause.str(cli::as_flag)) << '\n';
  return status;
}

int parse_and_run(int argc, char** argv) {
  CLI::App app{"Judges speech quality by pairwise preference.", "prefrank"};
  app.set_version_flag("--version", PREFRANK_VERSION);
  app.require_subcommand(1);
  app.formatter(std::make_shared<plain_help>());
  for (const auto add :
       {cli::add_rank, cli::add_next, cli::add_simulate, cli::add_plan, cli::add_study,
        cli::add_serve, cli::add_records, cli::add_pairs, cli::add_train, cli::add_evaluate,
        cli::add_score, cli::add_judge, cli::add_fetch})
    add(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    // An unknown flag's value would otherwise be blamed, as one file too many.
    for (const std::string& word : app.remaining(true))
      if (error.get_exit_code() != 0 && word.size() > 2 && word.starts_with("--"))
        throw prefrank::input_error("there is no flag " + word + "; --help lists them");
    return app.exit(error) == 0 ? 0 : 2;
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  (void)std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then an error like a full disk.
  try {
    prefrank::io::reserve_standard_streams();
    return parse_and_run(argc, argv);
  } catch (const prefrank::explained_error& error) {
    return fail(error.cause(), 2);
  } catch (const cli::worse_than_baseline& error) {
    return fail(error.what(), 3);
  } catch (const prefrank::device_error& error) {
    return fail(error.what(), 2);
  } catch (const std::invalid_argument& error) {
    return fail(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return fail("there is not enough memory for this job", 1);
  } catch (const std::exception& error) {
    return fail(error.what(), 1);
  }
}
