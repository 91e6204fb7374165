// Trains a judge on pairs of clips, or on the votes of a listening test. See docs/training.md.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "prefrank/report/report_file.hpp"
#include "prefrank/speech/checkpoint.hpp"
#include "prefrank/speech/pair_sets/assign_splits.hpp"
#include "prefrank/speech/train/training_report.hpp"
#include "prefrank/workflow/device.hpp"
#include "prefrank/workflow/inputs.hpp"
#include "prefrank/workflow/recipe.hpp"

namespace prefrank::workflow {

struct train_options {
  /// The model's file. The same call resumes a killed run. With none, nothing is written.
  std::filesystem::path out{};
  std::filesystem::path report{};  ///< The page of curves. By default, `out` with ".html" added.
  recipe how{};
  job_control control{};
  /// Called after each validation, with the number of steps in the whole run.
  std::function<void(const training_run&, std::int64_t)> validated{};
  /// If given, it gets the notes that come before the end at once, and the result lacks them.
  std::optional<note_sink> early_notes{};
};

/// Its table is "history".
struct train_result : job_result {
  std::unique_ptr<network> model{};  ///< With the best weights.
  training_run run{};
  std::optional<label_agreement> agreement{};  ///< Of the training votes with their pseudo-labels.
};

namespace detail {

/// prepare(result, notes) makes the result's model, and returns its training data.
template <class Prepare>
train_result run_training(const train_options& options, const Prepare& prepare) {
  std::filesystem::path report = options.report;
  if (report.empty() && !options.out.empty()) report = options.out.string() + ".html";
  if (!options.out.empty()) check_model_path(options.out);
  if (!report.empty()) io::check_report_path(report);
  const thread_limit threads(options.control.threads);

  train_result output;
  const note_sink notes = options.early_notes.value_or(note_sink(output.notes));
  if (!options.how.encoders.empty() && !options.how.fine_tune)
    notes.push_back(
        {"frozen", "the encoders are frozen; " + option_named("fine_tune") + " trains them too"});
  const training_data data = prepare(output, notes);

  const training_options plan = plan_of(options.how).for_data(data);
  const auto progress = options.control.stage("training").progress;
  const training_observer observer{
      [&](std::int64_t step) {
        if (progress)
          progress(static_cast<std::size_t>(step), static_cast<std::size_t>(plan.steps));
      },
      [&](const training_run& run) {
        if (options.validated) options.validated(run, plan.steps);
        if (!report.empty())
          io::write_report(report, training_report(run, options.out.string()), notes,
                           run.history.size() == 1);
      }};
  output.run = options.out.empty()
                   ? prefrank::train(*output.model, data, plan, observer)
                   : train_to_file(*output.model, data, plan, options.out, notes, observer);

  const training_point& best = output.run.best();
  output.tables = {{"history", history_table(output.run)}};
  output.fields.emplace_back("best_step", static_cast<std::size_t>(best.step));
  output.fields.emplace_back("validation_accuracy", best.validation.accuracy);
  if (!options.out.empty())
    output.notes.push_back(
        {"saved", fmt::format("{} holds the weights of step {}, and {} the curves",
                              options.out.string(), best.step, report.string())});
  if (best.validation.at_chance())
    output.notes.push_back(
        {"at_chance", "on the validation pairs, this model is no better than chance"});
  return output;
}

}  // namespace detail

inline train_result train(pair_list pairs, const train_options& options, const device& where) {
  using namespace detail;
  const recipe& how = options.how;
  return run_training(options, [&](train_result& output, const note_sink& notes) {
    notes.append(assign_splits(pairs, how.seed));
    output.model =
        fresh_model(how, where.make_network, head_of(how, pairs_in(pairs, split::train), false),
                    {.control = options.control, .notes = notes});
    return pair_training_data(pairs, *output.model, batches_of(how, options.control), notes);
  });
}

inline train_result train(const io::dataset& data, const io::audio_index& audio,
                          const train_options& options, const device& where) {
  using namespace detail;
  const recipe& how = options.how;
  return run_training(options, [&](train_result& output, const note_sink& notes) {
    std::vector<note> about_input;
    const auto groups = usable_groups(data, about_input);
    notes.append(about_input);
    if (data.kind != io::data_kind::votes)
      throw input_error("these are ratings; " + job_named("pairs ratings") +
                        " makes pairs of them");
    require_one_question(groups);
    require(groups.size() == 1 && !how.remix,
            "training on votes takes one group, and no fresh mixes");
    const vote_split votes = split_votes(groups[0].data.votes, audio, how.held, how.seed, notes);
    if (votes.training.pairs.empty()) throw input_error("no votes are left to train on");

    const pseudo_labels labels(how.aggregator.make()(votes.training_votes), votes.training_votes,
                               how.labels);
    const auto [with_labels, with_majority] = output.agreement.emplace(labels.agreement());
    output.fields = {{"pseudo_label_agreement", with_labels},
                     {"majority_agreement", with_majority}};
    notes.push_back({"label_agreement",
                     fmt::format("of the training votes, {:.1f}% agree with the order of the "
                                 "systems' scores, and {:.1f}% with their pair's majority",
                                 100 * with_labels, 100 * with_majority)});
    output.model = fresh_model(how, where.make_network, head_of(how, votes.training, true),
                               {.control = options.control, .notes = notes});
    return vote_training_data(votes, labels, *output.model, batches_of(how, options.control),
                              notes);
  });
}

}  // namespace prefrank::workflow
