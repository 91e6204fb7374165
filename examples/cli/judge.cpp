// prefrank judge
#include <prefrank/workflow/judge.hpp>

#include "model_flags.hpp"
#include "policy_flags.hpp"

namespace cli {
namespace {

struct judge_flags : model_job_flags<workflow::judge_options> {
  bool gated = false;
  prefrank::gate_options gate;
};

void run_judge(judge_flags& flags) {
  using prefrank::detail::listed;
  if (flags.gated) flags.options.gate = flags.gate;
  std::vector<prefrank::note> notes;
  const workflow::judge_inputs given = workflow::judge_inputs_of(flags.files, flags.read);
  std::optional<io::audio_index> audio;
  if (!given.audio.empty()) audio = io::read_audio_index(given.audio, flags.read, notes);
  flags.model.names = given.models;
  const auto with_model = [&] {
    const auto models = flags.model.load(flags.options.scoring);
    return workflow::judge(*models[0], audio.value(), flags.options, flags.model.device);
  };
  const auto result = with_notes_first(
      notes, given.scores.empty()
                 ? with_model()
                 : workflow::judge(given.scores, flags.read, audio, flags.options));
  print(result, flags.format);
  if (!result.worse.empty())
    throw worse_than_baseline("worse than the baseline: " + listed(result.worse));
  if (!result.undecided.empty())
    throw prefrank::input_error("not shown to be as good as the baseline: " +
                                listed(result.undecided));
}

}  // namespace

void add_judge(CLI::App& app) {
  const auto [added, flags] = add_command(app, "judge", "Rank systems from their audio", run_judge);
  CLI::App& command = *added;
  auto& options = flags->options;
  flags->model.add_how_to_run(command, options.scoring);
  command
      .add_option("paths", flags->files,
                  "With no MODEL, the default judge listens. AUDIO is a folder of "
                  "system/utterance.ext, or a table of system, utterance and file. A table of "
                  "another predictor's scores can stand in for the MODEL")
      ->required()
      ->expected(1, 2)
      ->option_text("[MODEL] AUDIO");
  add_format(command, flags->format);
  add_switch(command, "--pairs", options.any_utterance, {"same", "any"},
             "Pair clips of the same utterance, or of any");
  add_switch(command, "--decide", options.by_sign, {"chance", "sign"},
             "Split each pair by the model's chance, or give it whole to the higher score");
  add_optional(command, "--threshold", options.threshold,
               "Decide by sign, with gaps up to this as ties")
      ->check(CLI::Range(0.0, 50.0))
      ->excludes("--decide");
  add_model(command, options.aggregator, "--aggregator");
  add_choice(command, "--bad-clips", options.bad_clips, "How a clip that cannot be scored counts");
  add_choice(command, "--missing", options.missing, "How an utterance that a system lacks counts");
  auto* baseline = add_baseline(command, options.baseline, "Compare every system with this one");
  auto* gate = command
                   .add_flag("--fail-if-worse", flags->gated,
                             "Exit with 3 if a system is worse than the baseline by more than the "
                             "margin, and with 2 if that cannot be ruled out")
                   ->needs(baseline);
  command.add_option("--margin", flags->gate.margin, "How much worse a system may be, in log odds")
      ->check(CLI::Range(0.001, 10.0))
      ->capture_default_str()
      ->needs(gate);
  add_system_exclude(command, flags->read);
  for (const auto& [flag, role] : {std::pair{"--system", io::role::system},
                                   {"--utterance", io::role::utterance},
                                   {"--score", io::role::score}})
    add_column(command, flag, role, flags->read)->group("A table of scores");
  add_choice(command, "--case", flags->read.letter_case,
             "What to do with system names that differ only in letter case")
      ->group("A table of scores");
}

}  // namespace cli
