// prefrank study
#include <prefrank/workflow/study.hpp>

#include "table_flags.hpp"

namespace cli {
namespace {

void run_study(job_flags<workflow::study_options>& flags) {
  const io::dataset for_mos = io::read_data({flags.files.at(0)}, flags.read);
  workflow::job_result result =
      workflow::study(for_mos, io::read_data({flags.files.at(1)}, flags.read), flags.options);
  if (flags.format == workflow::output_format::table)
    result.tables.pop_back();  // The curves are too long to read.
  print(result, flags.format);
}

}  // namespace

void add_study(CLI::App& app) {
  const auto [added, flags] = add_command(app, "study", "The paper's selection study", run_study);
  CLI::App& command = *added;
  auto& options = flags->options;
  add_tables(command, *flags, "Ratings for the MOS, then votes or another panel's ratings")
      ->required()
      ->expected(2);
  remove_flags(command, {"--by"});
  add_seed(command, options.seed);
  add_threads(command, options.control);
  add_report(command, options.report);
  add_count(command, "--test-systems", options.test_systems, "Systems that each split holds out");
  add_count(command, "--repeats", options.repeats, "Tests for each point");
  add_count(command, "--budget", options.budget, "The votes at which selectors are compared");
}

}  // namespace cli
