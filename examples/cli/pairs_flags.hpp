// The flags of `pairs snr` and `pairs ratings`.
#pragma once

#include "flags.hpp"
#include "pairs.hpp"

namespace cli {

inline void add_kind(CLI::App& command, prefrank::pair_kind& kind) {
  using enum prefrank::pair_kind;
  add_enum(command, "--kind", kind,
           {{"matched", matched}, {"non-matched", non_matched}, {"both", both}},
           "Whether a pair's clips have the same speech (default both)");
}

inline void add_snr_pairs(CLI::App& pairs, snr_pairs_options& options) {
  CLI::App& command = *pairs.add_subcommand("snr", "Mix speech with noise; the higher SNR wins");
  command.add_option("speech", options.speech, "A folder of clean speech")->required();
  command.add_option("noise", options.noise, "Files or folders of noise")->required();
  command.add_option("--out", options.out, "A new folder, for pairs.csv and the mixtures")
      ->type_name("FOLDER")
      ->required();
  add_kind(command, options.set.kind);
  for (const auto& [part, count] : {std::pair{"train", &options.set.train},
                                    {"validation", &options.set.validation},
                                    {"test", &options.set.test}})
    command
        .add_option(fmt::format("--{}", part), *count,
                    fmt::format("Pairs of each kind in the {} split", part))
        ->check(up_to(200'000, 0))
        ->capture_default_str();
  command.add_option("--rate", options.set.rate, "The mixtures' sample rate")
      ->check(up_to(192'000, 8000))
      ->capture_default_str();
  add_format(command, options.format);
  add_seed(command, options.set.seed);
  add_threads(command, options.threads);
  command.callback([&options] { snr_pairs(options); });
}

inline void add_rating_pairs(CLI::App& pairs, rating_pairs_options& options) {
  CLI::App& command = add_command(pairs, "ratings", "Pair rated clips; the higher mean wins",
                                  options, "Ratings with a file column");
  command.get_option("files")->required()->expected(1);
  command.get_option("--by")->description("Pair clips only within this column's groups");
  for (const char* flag :
       {"--system-a", "--system-b", "--winner", "--grade", "--count-column", "--trial", "--a-label",
        "--b-label", "--tie-label", "--winners", "--wide", "--threads"})
    command.remove_option(command.get_option(flag));
  add_column(command, "--file", io::role::file, options.read);
  command.add_option("--out", options.out, "A new table of pairs")
      ->type_name("FILE.csv")
      ->required();
  add_kind(command, options.kind);
  command
      .add_option("--uses", options.uses, "The most pairs that a clip is in; 0 gives every pair")
      ->check(up_to(1000, 0))
      ->capture_default_str();
  command.add_option("--folds", options.folds, "Deal the utterances into so many folds")
      ->check(up_to(100'000, 2))
      ->capture_default_str();
  add_optional(command, "--fold", options.fold, "The fold to test on, from 1 (default: the last)")
      ->check(up_to(100'000));
  command.callback([&options] { rating_pairs(options); });
}

/// Holds the commands' options, and so must live until the command line is parsed.
struct pairs_commands {
  snr_pairs_options snr;
  rating_pairs_options ratings;

  void add_to(CLI::App& app) {
    CLI::App& pairs = *app.add_subcommand("pairs", "Build training pairs")->require_subcommand(1);
    add_snr_pairs(pairs, snr);
    add_rating_pairs(pairs, ratings);
  }
};

}  // namespace cli
