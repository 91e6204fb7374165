// prefrank pairs snr, and prefrank pairs ratings
#include <prefrank/workflow/pairs.hpp>

#include "table_flags.hpp"

namespace cli {
namespace {

struct snr_flags : job_flags<prefrank::snr_options> {
  prefrank::snr_folders folders;
  workflow::job_control control;
};

void run_snr_pairs(snr_flags& flags) {
  print(workflow::snr_pairs(flags.folders, flags.options, flags.control), flags.format);
}

struct rating_flags : job_flags<prefrank::rating_pair_options> {
  std::filesystem::path out;
};

void run_rating_pairs(rating_flags& flags) {
  print(workflow::rating_pairs(flags.files.at(0), flags.read, flags.out, flags.options),
        flags.format);
}

void add_kind(CLI::App& command, prefrank::pair_kind& kind) {
  add_choice(command, "--kind", kind, "Whether a pair's clips have the same speech");
}

void add_snr_pairs(CLI::App& app) {
  const auto [added, flags] =
      add_command(app, "snr", "Mix speech with noise; the higher SNR wins", run_snr_pairs);
  CLI::App& command = *added;
  auto& options = flags->options;
  command.add_option("speech", flags->folders.speech, "A folder of clean speech")->required();
  command.add_option("noise", flags->folders.noise, "Files or folders of noise")->required();
  command.add_option("--out", flags->folders.out, "A new folder, for pairs.csv and the mixtures")
      ->type_name("FOLDER")
      ->required();
  add_kind(command, options.kind);
  for (const auto& [part, count] : {std::pair{"train", &options.train},
                                    {"validation", &options.validation},
                                    {"test", &options.test}})
    command
        .add_option(fmt::format("--{}", part), *count,
                    fmt::format("Pairs of each kind in the {} split", part))
        ->check(up_to(200'000, 0))
        ->capture_default_str();
  command.add_option("--rate", options.rate, "The mixtures' sample rate")
      ->check(up_to(192'000, 8000))
      ->capture_default_str();
  add_format(command, flags->format);
  add_seed(command, options.seed);
  add_threads(command, flags->control);
}

void add_rating_pairs(CLI::App& app) {
  const auto [added, flags] =
      add_command(app, "ratings", "Pair rated clips; the higher mean wins", run_rating_pairs);
  CLI::App& command = *added;
  auto& options = flags->options;
  add_tables(command, *flags, "Ratings with a file column")->required()->expected(1);
  add_seed(command, options.seed);
  command.get_option("--by")->description("Pair clips only within this column's groups");
  remove_flags(command,
               {"--system-a", "--system-b", "--winner", "--grade", "--count-column", "--trial",
                "--a-label", "--b-label", "--tie-label", "--winners", "--wide"});
  command.add_option("--out", flags->out, "A new table of pairs")
      ->type_name("FILE.csv")
      ->required();
  add_kind(command, options.kind);
  command
      .add_option("--uses", options.uses, "The most pairs that a clip is in; 0 gives every pair")
      ->check(up_to(1000, 0))
      ->capture_default_str();
  command.add_option("--folds", options.folds.count, "Deal the utterances into so many folds")
      ->check(up_to(100'000, 2))
      ->capture_default_str();
  command
      .add_option("--fold", options.folds.test, "The fold to test on, from 1 (default: the last)")
      ->check(up_to(100'000));
}

}  // namespace

void add_pairs(CLI::App& app) {
  CLI::App& pairs = *app.add_subcommand("pairs", "Build training pairs")->require_subcommand(1);
  add_snr_pairs(pairs);
  add_rating_pairs(pairs);
}

}  // namespace cli
