// Ranks systems from their audio, with a model in place of listeners. See docs/judging.md.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "prefrank/speech/judge/baseline_gate.hpp"
#include "prefrank/speech/judge/outside_scores.hpp"
#include "prefrank/speech/judge_systems.hpp"
#include "prefrank/speech/score_systems.hpp"
#include "prefrank/workflow/device.hpp"
#include "prefrank/workflow/models.hpp"
#include "prefrank/workflow/scoring_model.hpp"

namespace prefrank::workflow {

struct judge_options {
  scoring_model aggregator{};
  bool any_utterance = false;        ///< Pair all clips, and not only those of one utterance.
  bool by_sign = false;              ///< Give each pair whole to the higher score.
  std::optional<float> threshold{};  ///< By sign, with gaps up to this as ties.
  gap_rule bad_clips = coverage_options{}.bad_clips;
  gap_rule missing = coverage_options{}.missing;
  std::string baseline{};
  std::optional<gate_options>
      gate{};  ///< Also decide whether each system is as good as the baseline.
  scoring_options scoring{};
};

/// Its table is "systems".
struct judge_result : job_result {
  std::vector<std::string> worse{};      ///< Than the baseline, by the gate.
  std::vector<std::string> undecided{};  ///< The gate is passed if both are empty.
};

namespace detail {

using any_generator = std::function<std::vector<utterance_id>(const system_clips&)>;

inline void apply_gate(const system_clips& clips, const any_generator& generate,
                       const judge_options& options, judge_result& output) {
  const system_id baseline = clips.systems.id(options.baseline);
  for (system_id id = 0; id < clips.systems.size(); ++id) {
    if (id == baseline) continue;
    const gate_result found = gate_against_baseline(clips, id, baseline, *options.gate, generate);
    const char* const verdict = std::array{"passes", "is undecided", "is worse"}.at(
        static_cast<std::size_t>(found.verdict));
    output.notes.push_back(
        {"gate", fmt::format("{} {}: {}", clips.systems[id], verdict, found.reason)});
    if (found.verdict == gate_verdict::worse) output.worse.push_back(clips.systems[id]);
    if (found.verdict == gate_verdict::undecided) output.undecided.push_back(clips.systems[id]);
  }
}

}  // namespace detail

/// From clips that are already scored.
inline judge_result judge(const system_clips& clips, const judge_options& options = {},
                          const device& where = device_with(nullptr)) {
  using namespace detail;
  check_baseline(options.baseline, clips.systems);
  require(!options.gate || !options.baseline.empty(), "a gate needs a baseline");
  const thread_limit threads(options.scoring.control.threads);
  const any_generator generate =
      options.any_utterance ? any_generator(any_utterances{}) : same_utterances{};
  const judgement found = judge_systems(
      clips, judge_policies<any_aggregator, any_generator, decltype(device::tabulate)>{
                 options.aggregator.make(),
                 generate,
                 where.tabulate,
                 {options.by_sign || options.threshold, options.threshold.value_or(0)}});
  const ranking& ranked = found.ranked;
  const auto ranks = ranked.ranks();
  const auto counts = clips.counts();
  const auto gaps = options.baseline.empty() ? std::vector<difference>{}
                                             : found.against(ranked.systems.id(options.baseline));
  judge_result output{{{{"systems", {}}}, {{"utterances", clips.utterances.size()}}}};
  for (const system_id id : ranked.order()) {
    if (found.compared[id] == 0)
      throw input_error(
          "no clip of " + io::in_quotes(ranked.systems[id]) + " can be paired; leave it out with " +
          option_named("exclude", "system=NAME") + ", or try " + option_named("pairs", "any"));
    named_cells cells{
        {"rank", ranks[id]}, {"system", ranked.systems[id]}, {"score", ranked.scores[id]}};
    add_interval(cells, found.score(id));
    cells.insert(cells.end(), {{"clips", counts[id]},
                               {"compared", found.compared[id]},
                               {"component", std::size_t{ranked.component[id]} + 1}});
    if (!gaps.empty()) {
      cells.emplace_back("difference", gaps[id].gap.estimate);
      add_interval(cells, gaps[id].gap, "difference_");
      add_test(cells, gaps[id]);
    }
    output.tables[0].second.add(std::move(cells));
  }
  if (ranked.components() > 1)
    output.notes.push_back(
        {"disconnected",
         "systems of different components share no utterance, so their scores do not compare; " +
             option_named("pairs", "any") + " pairs different utterances"});
  if (std::ranges::any_of(
          gaps, [](const difference& d) { return d.a != d.b && std::isinf(d.gap.lower); }))
    output.notes.push_back(
        {"no_intervals", fmt::format("a difference has no interval if it rests on under {} "
                                     "utterances, or if the system ahead lacks some; ",
                                     fewest_utterances) +
                             option_named("missing", "worst") + " counts those as losses"});
  output.notes.push_back(
      {"model_scores",
       fmt::format("these are a model's scores, on {}. Their 95% intervals allow for the choice of "
                   "utterances, and not for how far the model is from listeners",
                   counted(clips.utterances.size(), "utterance"))});
  if (options.gate) apply_gate(clips, generate, options, output);
  return output;
}

namespace detail {

/// collect(coverage, notes) gives the scored clips.
template <class Collect>
judge_result judge_collected(const judge_options& options, const device& where,
                             const Collect& collect) try {
  std::vector<note> notes;
  const scoring_scope scope(options.scoring, notes);
  judge_result output =
      judge(collect(coverage_options{options.bad_clips, options.missing, scope.progress}, notes),
            options, where);
  output.notes.insert(output.notes.begin(), notes.begin(), notes.end());
  return output;
} catch (const coverage_error& error) {
  throw input_error(error.cause() + ". " + option_named("bad_clips") + " and " +
                    option_named("missing") + " say how such clips count");
}

}  // namespace detail

/// `where` tabulates the pairs: by default the CPU, wherever the model runs.
inline judge_result judge(const network& model, const io::audio_index& audio,
                          const judge_options& options = {},
                          const device& where = device_with(nullptr)) {
  detail::check_baseline(options.baseline, audio.members.systems);
  if (audio.empty_folders.empty()) check_judged_systems(audio.members.systems.size());
  return detail::judge_collected(options, where,
                                 [&](const coverage_options& coverage, auto& notes) {
                                   return score_systems(model, audio, coverage, notes);
                                 });
}

/// From another predictor's scores: see read_outside_scores().
inline judge_result judge(const io::table_input& scores, const io::read_options& read,
                          const std::optional<io::audio_index>& audio = {},
                          const judge_options& options = {}) {
  return detail::judge_collected(options, device_with(nullptr),
                                 [&](const coverage_options& coverage, auto& notes) {
                                   return read_outside_scores(scores, read, audio, coverage, notes);
                                 });
}

/// What to judge, and with what. Each member may be empty, and no model is the default judge.
struct judge_inputs {
  std::vector<std::string> models{};  ///< At most one, for open_models().
  std::string scores{};               ///< A table, in place of the model.
  std::string audio{};
};

/// Tells apart the forms that users write: AUDIO, SCORES, MODEL AUDIO and SCORES AUDIO.
inline judge_inputs judge_inputs_of(const std::vector<std::string>& paths,
                                    const io::read_options& read) {
  detail::require(paths.size() == 1 || paths.size() == 2, "judge takes one path or two");
  if (std::ranges::count(paths, "") > 0) throw input_error("a path is blank");
  const std::string& first = paths[0];
  const bool is_table =
      first == "-" || io::is_one_of(io::lowered(std::filesystem::path(first).extension().string()),
                                    {".csv", ".tsv", ".txt", ".json", ".jsonl"});
  if (paths.size() == 2)
    return is_table && !detail::is_model_file(first) ? judge_inputs{{}, first, paths[1]}
                                                     : judge_inputs{{first}, "", paths[1]};
  if (std::error_code unreadable; std::filesystem::is_directory(first, unreadable))
    return {.audio = first};
  if (first == default_model || detail::is_model_file(first))
    throw input_error(first + " is a judge; give the audio after it");
  if (first == "-") return {.scores = first};
  if (std::error_code unreadable; !std::filesystem::exists(first, unreadable))
    throw input_error(first + ": there is no such folder or file");
  const auto has = [&](std::initializer_list<io::role> roles) {
    return io::table_input(first).open(read)->find_header(
        [&](auto& header) { return has_columns(header, roles, read); });
  };
  if (has({io::role::system, io::role::file, io::role::score}))
    throw input_error(first + " has both files and scores. " + job_named("judge", "default TABLE") +
                      " scores the files, and " + job_named("judge", "TABLE TABLE") +
                      " uses the table's scores");
  return has({io::role::system, io::role::file}) ? judge_inputs{.audio = first}
                                                 : judge_inputs{.scores = first};
}

}  // namespace prefrank::workflow
