#include <chrono>
#include <prefrank/io/read_pairs.hpp>
#include <prefrank/speech/assign_splits.hpp>
#include <prefrank/speech/checkpoint.hpp>
#include <prefrank/speech/model_settings.hpp>
#include <prefrank/speech/pair_training.hpp>
#include <prefrank/speech/training_report.hpp>

#include "judging.hpp"
#include "output.hpp"

namespace cli {
namespace {

prefrank::settings model_settings(const train_options& options, bool has_ties) {
  auto head = options.head == "paper" ? prefrank::head_options{} : prefrank::head_options::small();
  head.ties = has_ties;
  prefrank::settings all = prefrank::small_judge_settings(options.rate, head);
  for (const std::string& change : options.changes) {
    const std::size_t sign = change.find('=');
    const auto found = all.find(change.substr(0, sign));
    if (sign == std::string::npos || found == all.end()) {
      std::vector<std::string> known;
      for (const auto& [key, value] : all) known.push_back(fmt::format("{}={}", key, value));
      throw prefrank::input_error("--set " + change + ": expected one of " +
                                  prefrank::detail::listed(known, 100));
    }
    found->second = change.substr(sign + 1);
  }
  return all;
}

prefrank::training_options schedule(const train_options& options, std::size_t pairs) {
  const std::int64_t usual =
      options.remix ? 20'000 : prefrank::usual_steps(pairs, options.batch * options.accumulate);
  return {.steps = options.steps.value_or(usual),
          .accumulate = static_cast<std::int64_t>(options.accumulate),
          .validations = static_cast<std::int64_t>(options.validations),
          .optimiser = {.groups = {{"head.", options.learning_rate, options.weight_decay, 1, false},
                                   {"", options.learning_rate, options.weight_decay,
                                    options.layer_decay, false}},
                        .beta2 = 0.99,
                        .clip = options.clip},
          .seed = options.seed,
          .learning = {.exact = options.exact}};
}

}  // namespace

void train(const train_options& options) {
  const auto start = std::chrono::steady_clock::now();
  const std::string report = options.report.empty() ? options.out + ".html" : options.report;
  prefrank::check_model_path(options.out);
  check_report_path(report);
  const prefrank::network_maker make = use_device({options.device, options.threads});

  results output;
  auto list = prefrank::io::read_pairs(options.files.at(0), options.read, output.notes);
  for (std::string& note : assign_splits(list, options.seed))
    output.notes.push_back(std::move(note));
  const auto pairs = pairs_in(list, prefrank::split::train).pairs;
  const bool has_ties = !options.remix && std::any_of(pairs.begin(), pairs.end(), [](auto& pair) {
    return pair.result == prefrank::outcome::tie;
  });
  const auto model = make(model_settings(options, has_ties), options.seed);
  prefrank::batch_options batches{.pairs = options.batch,
                                  .seed = options.seed,
                                  .progress = with_progress(0, "reading").progress};
  if (options.remix) batches.remix = {.augment = !options.plain_mixes};
  const prefrank::training_data data = pair_training_data(list, *model, batches, output.notes);
  for (const std::string& note : std::exchange(output.notes, {})) print_note(note);

  const prefrank::training_options plan = schedule(options, pairs.size());
  const auto bar = with_progress(0, "training").progress;
  const auto stepped = [&](std::int64_t step) {
    if (bar) bar(step, plan.steps);
  };
  const auto validated = [&](const prefrank::training_run& run) {
    const prefrank::training_point& now = run.history.back();
    print_status(fmt::format(
        "step {}/{}  {:.0f} s  loss {:.4f}  validation: loss {:.4f}, accuracy {:.1f}%{}", now.step,
        plan.steps, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
        now.training_loss, now.validation.loss, 100 * now.validation.accuracy,
        run.best().step == now.step ? "  (best)" : ""));
    write_report(report, training_report(run, options.out));
  };
  const auto run = train_to_file(*model, data, plan, options.out, print_note, {stepped, validated});
  output.tables = {{"history", history_table(run)}};
  output.fields = {{"best_step", static_cast<std::size_t>(run.best().step)},
                   {"validation_accuracy", run.best().validation.accuracy}};
  output.notes.push_back(fmt::format("{} holds the weights of step {}, and {} the curves",
                                     options.out, run.best().step, report));
  print(output, options.format);
}

}  // namespace cli
