// The flags of `train`, `evaluate`, `score` and `compare`.
#pragma once

#include "flags.hpp"
#include "judging.hpp"

namespace cli {

inline void add_device(CLI::App& command, std::string& device) {
  add_choice(command, "--device", device, {"cpu", "cuda"}, "Where the model runs");
}

/// A command that reads one table of pairs.
inline void read_pairs_only(CLI::App& command, common_options& options) {
  command.get_option("files")->required()->expected(1);
  for (const char* flag : {"--system-a", "--system-b", "--grade", "--count-column", "--trial",
                           "--listener", "--utterance", "--system", "--score", "--case", "--wide"})
    command.remove_option(command.get_option(flag));
  for (const auto& [flag, role] :
       {std::pair{"--file-a", io::role::system_a}, {"--file-b", io::role::system_b}})
    add_column(command, flag, role, options.read)->description("The column of that side's file");
}

inline void add_learning_flags(CLI::App& command, train_options& options) {
  const auto add_number = [&](const char* flag, double& value, double least, const char* help) {
    return command.add_option(flag, value, help)
        ->check(CLI::Range(least, 1e6))
        ->capture_default_str();
  };
  auto* remix = command.add_flag("--remix", options.remix,
                                 "Mix the training pairs' speech and noise afresh at each step");
  for (CLI::Option* flag :
       {add_optional(command, "--steps", options.steps,
                     "Default: 20 epochs, within 300..3000 steps; 20000 with --remix")
            ->check(up_to(1'000'000'000)),
        add_count(command, "--batch", options.batch, "Pairs in a batch")->check(up_to(1024)),
        add_count(command, "--accumulate", options.accumulate, "Batches in a step"),
        add_count(command, "--validations", options.validations,
                  "How many times to validate and save")
            ->check(up_to(10'000)),
        add_number("--learning-rate", options.learning_rate, 1e-12, "AdamW's peak rate"),
        add_number("--weight-decay", options.weight_decay, 0, "AdamW's decay"),
        add_number("--layer-decay", options.layer_decay, 1e-3,
                   "Each encoder layer's rate, as a share of the next one's"),
        add_number("--clip", options.clip, 1e-12, "The gradient's largest norm"), remix,
        command.add_flag("--no-augment", options.plain_mixes, "Mix the sources as they are")
            ->needs(remix),
        command.add_flag("--exact", options.exact, "On a GPU, multiply in fp32 and not TF32")})
    flag->group("Learning");
}

inline void add_model_flags(CLI::App& command, train_options& options) {
  const std::string group = "The model";
  command.add_option("--rate", options.rate, "Its sample rate")
      ->check(up_to(96'000, 8000))
      ->capture_default_str()
      ->group(group);
  add_choice(command, "--head", options.head, {"small", "paper"}, "The head's sizes")->group(group);
  for (const auto& [part, help] : {std::pair{"uncertainty", "Compare scores with no temperature"},
                                   {"impairment", "Leave out the impairment head"},
                                   {"nmr", "Leave out the non-matching reference head"},
                                   {"ties", "Count a tie as half a win"}})
    command
        .add_flag_callback(
            fmt::format("--no-{}", part),
            [&options, change = fmt::format("head.{}=0", part)] {
              options.changes.push_back(change);
            },
            help)
        ->group(group);
  command
      .add_option_function<choices>(
          "--set",
          [&options](const choices& more) {
            options.changes.insert(options.changes.end(), more.begin(), more.end());
          },
          "Change a setting, such as encoder.width=128")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false)
      ->group(group);
}

inline void add_train(CLI::App& app, train_options& options) {
  CLI::App& command = add_command(app, "train", "Train a judge", options, "A table of pairs");
  read_pairs_only(command, options);
  command.add_option("--out", options.out, "The model's file. Repeat a killed run to resume it")
      ->type_name("MODEL")
      ->required();
  command.add_option("--report", options.report, "The page of curves (default: MODEL.html)")
      ->type_name("FILE.html");
  add_device(command, options.device);
  add_learning_flags(command, options);
  add_model_flags(command, options);
  command.callback([&options] { train(options); });
}

inline CLI::App& add_model_command(CLI::App& app, const std::string& name, const std::string& help,
                                   std::string& model) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.add_option("model", model, "A file from `prefrank train`")->required();
  return command;
}

inline void add_evaluate(CLI::App& app, evaluate_options& options) {
  CLI::App& command =
      add_model_command(app, "evaluate", "A judge's accuracy and errors", options.model);
  add_common_flags(command, options, "A table of pairs");
  read_pairs_only(command, options);
  command.remove_option(command.get_option("--seed"));
  command.add_option("--against", options.against, "A second model, and their errors' concordance")
      ->type_name("MODEL");
  add_choice(command, "--split", options.split, {"train", "validation", "test", "all"},
             "Default: the test pairs if there are any, and otherwise all");
  add_device(command, options.device);
  command.callback([&options] { evaluate(options); });
}

inline CLI::App& add_clip_command(CLI::App& app, const std::string& name, const std::string& help,
                                  score_options& options, const std::string& files_help) {
  CLI::App& command = add_model_command(app, name, help, options.model);
  command.add_option("files", options.files, files_help)->required();
  add_format(command, options.format);
  add_threads(command, options.threads);
  add_device(command, options.device);
  return command;
}

/// Holds the commands' options, and so must live until the command line is parsed.
struct judging_commands {
  train_options training;
  evaluate_options evaluation;
  score_options scoring;
  score_options comparison;

  void add_to(CLI::App& app) {
    add_train(app, training);
    add_evaluate(app, evaluation);
    add_clip_command(app, "score", "Score clips; higher is better", scoring,
                     "Audio files or folders")
        .callback([this] { score(scoring); });
    add_clip_command(app, "compare", "Which of two clips is preferred", comparison,
                     "Two audio files")
        .callback([this] { compare(comparison); })
        ->get_option("files")
        ->expected(2);
  }
};

}  // namespace cli
