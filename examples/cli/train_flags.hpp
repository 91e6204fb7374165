// The flags of `train`.
#pragma once

#include "flags.hpp"
#include "judging.hpp"

namespace cli {

inline void add_device(CLI::App& command, std::string& device) {
  add_choice(command, "--device", device, {"cpu", "cuda"}, "Where the model runs");
}

inline CLI::Option* add_encoders(CLI::App& command, choices& folders, const std::string& help) {
  return command.add_option("--encoder", folders, help)
      ->type_name("FOLDER")
      ->allow_extra_args(false);
}

inline void add_pretrained_flags(CLI::App& command, train_options& options) {
  const std::string group = "Pretrained encoders";
  auto* encoders = add_encoders(command, options.encoders,
                                "wav2vec 2.0 or WavLM, from Hugging Face. Give it twice for a "
                                "semantic and an acoustic one")
                       ->group(group);
  auto* tune = command.add_flag("--fine-tune", options.fine_tune, "Train the encoders too");
  for (CLI::Option* flag :
       {tune,
        command.add_option("--encoder-rate", options.encoder_rate, "Their peak learning rate")
            ->check(CLI::Range(1e-12, 1.0))
            ->capture_default_str()
            ->needs(tune),
        add_choice(command, "--preset", options.preset, {"paper", "uppsqa"},
                   "The paper's rates, with its head or its baseline's")
            ->excludes("--head", "--loss", "--learning-rate", "--weight-decay", "--layer-decay",
                       "--encoder-rate")})
    flag->needs(encoders)->group(group);
}

inline void add_file_columns(CLI::App& command, io::read_options& read) {
  for (const auto& [flag, role] :
       {std::pair{"--file-a", io::role::system_a}, {"--file-b", io::role::system_b}})
    add_column(command, flag, role, read)->description("The column of that side's file");
}

inline void add_vote_flags(CLI::App& command, train_options& options) {
  const std::string group = "Training on votes";
  auto* audio = command.add_option("--audio", options.audio, audio_help)
                    ->excludes("--remix", "--by")
                    ->group(group);
  for (CLI::Option* flag :
       {add_choice(command, "--hold-out", options.held, {"utterances", "systems"},
                   "What validates the judge"),
        add_choice(command, "--pseudo-labels", options.labels, {"none", "hard", "soft"},
                   "Labels for clips, from their systems' scores"),
        command.add_option("--pseudo-share", options.pseudo_share, "Their part of the loss")
            ->check(CLI::Range(0.0, 1.0))
            ->capture_default_str(),
        add_choice(command, "--pseudo-pairs", options.pseudo_pairs, {"same", "any"},
                   "Pair clips of the same utterance, or of any"),
        add_model(command, options.model, "--aggregator")})
    flag->needs(audio)->group(group);
}

inline void add_learning_flags(CLI::App& command, train_options& options) {
  const auto add_number = [&](const char* flag, auto& value, double least, const char* help) {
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
        add_number("--learning-rate", options.learning_rate, 1e-12,
                   "AdamW's peak rate (default 0.002; 0.001 on pretrained encoders)"),
        add_number("--weight-decay", options.weight_decay, 0,
                   "AdamW's decay (default 0.2; 0.01 on pretrained encoders)"),
        add_number("--layer-decay", options.layer_decay, 1e-3,
                   "Each encoder layer's rate, as a share of the next one's")
            ->check(CLI::Range(0.0, 1.0)),
        add_number("--clip", options.clip, 1e-12, "The gradient's largest norm"), remix,
        add_number("--excerpt", options.excerpt, 0,
                   "Seconds of each clip to learn from at a step; 0 is all (default 1; 0 on "
                   "pretrained encoders)")
            ->excludes(remix),
        command.add_flag("--no-augment", options.plain, "Mix the sources as they are")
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
  add_choice(command, "--head", options.head, {"small", "paper"},
             "The head's sizes (default: paper on pretrained encoders)")
      ->group(group);
  add_choice(command, "--loss", options.loss, {"prefsqa", "e2epref"},
             "With its preference function. Default: prefsqa for pairs, e2epref for votes")
      ->group(group);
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
  CLI::App& command = add_command(app, "train", "Train a judge", options,
                                  "A table of pairs; or, with --audio, of votes");
  command.get_option("files")->required();
  for (const char* flag : {"--system", "--score", "--wide"})
    command.remove_option(command.get_option(flag));
  add_file_columns(command, options.read);
  command.add_option("--out", options.out, "The model's file. Repeat a killed run to resume it")
      ->type_name("MODEL")
      ->required();
  command.add_option("--report", options.report, "The page of curves (default: MODEL.html)")
      ->type_name("FILE.html");
  add_device(command, options.device);
  add_learning_flags(command, options);
  add_model_flags(command, options);
  add_vote_flags(command, options);
  add_pretrained_flags(command, options);
  command.callback([&options] { train(options); });
}

}  // namespace cli
