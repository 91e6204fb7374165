// prefrank score, and prefrank compare
#include <prefrank/workflow/score.hpp>

#include "model_flags.hpp"

namespace cli {
namespace {

void run_score(model_job_flags<workflow::score_options>& flags) {
  const auto models = flags.model.load(flags.options.scoring);
  const bool streams =
      flags.format == workflow::output_format::csv;  // The other formats need every row first.
  if (streams) {
    print_text(io::csv_line(workflow::score_columns));
    flags.options.take_row = [](const auto& row) { print_text(io::csv_line(row)); };
  }
  auto result =
      workflow::score(*models[0], {flags.files.begin(), flags.files.end()}, flags.options);
  if (streams) result.tables.clear();
  print(result, flags.format);
  fail_for_clips(result.problems);
}

void run_compare(model_job_flags<workflow::scoring_options>& flags) {
  const auto result = workflow::compare(*flags.model.load(flags.options)[0], flags.files.at(0),
                                        flags.files.at(1), flags.options);
  print(result, flags.format);
  fail_for_clips(result.problems);
}

void add_compare(CLI::App& app) {
  const auto [command, flags] =
      add_command(app, "compare", "Which of two clips is preferred", run_compare);
  flags->model.add_to(*command, flags->options);
  command->add_option("files", flags->files, "Two audio files")->required()->expected(2);
  add_format(*command, flags->format);
}

}  // namespace

void add_score(CLI::App& app) {
  const auto [command, flags] =
      add_command(app, "score", "Score clips; higher is better", run_score);
  flags->model.add_to(*command, flags->options.scoring);
  command->add_option("files", flags->files, "Audio files or folders")->required();
  add_format(*command, flags->format);
  command
      ->add_option("--shard", flags->options.shard,
                   "Score only every Nth file, from the Ith. Shard 0 is shard N")
      ->delimiter('/')
      ->type_name("I/N");
  add_compare(app);
}

}  // namespace cli
