#include "recipe.hpp"

#include <prefrank/core/phrases.hpp>
#include <prefrank/speech/pretrained.hpp>

namespace cli {
namespace {

prefrank::head_options head_of(const train_options& options, const prefrank::pair_list& learned) {
  using prefrank::head_options;
  if (options.preset == "uppsqa") return head_options::uppsqa();
  const bool small = options.head.empty() ? options.encoders.empty() : options.head == "small";
  head_options head = small ? head_options::small() : head_options{};
  head.ties = !options.remix && std::ranges::any_of(learned.pairs, [](const auto& pair) {
    return pair.result == prefrank::outcome::tie;
  });
  const bool e2epref = options.loss.empty() ? !options.audio.empty() && options.preset.empty()
                                            : options.loss == "e2epref";
  return e2epref ? head.as_e2epref() : head;
}

prefrank::settings changed(prefrank::settings all, const train_options& options) {
  for (const std::string& change : options.changes) {
    const std::size_t sign = change.find('=');
    const std::string key = change.substr(0, sign);
    const auto found = all.find(key);
    if (key.ends_with(".frozen") || key.ends_with(".hash") || key.ends_with(".folder"))
      throw prefrank::input_error("--set " + change + ": --encoder and --fine-tune decide that");
    if (sign == std::string::npos || found == all.end()) {
      std::vector<std::string> known;
      std::vector<std::string> alike;
      for (const auto& [name, value] : all) {
        known.push_back(fmt::format("{}={}", name, value));
        if (name.ends_with(key)) alike.push_back(known.back());
      }
      throw prefrank::input_error("--set " + change + ": expected one of " +
                                  prefrank::detail::listed(alike.empty() ? known : alike, 100));
    }
    found->second = change.substr(sign + 1);
  }
  return all;
}

prefrank::nn::adamw_options optimiser_of(const train_options& options) {
  if (!options.preset.empty()) return prefrank::paper_optimiser();
  const bool scratch = options.encoders.empty();
  const prefrank::nn::parameter_group usual =
      (scratch ? prefrank::small_optimiser() : prefrank::paper_optimiser()).groups[0];
  prefrank::nn::adamw_options chosen = prefrank::small_optimiser(
      options.learning_rate.value_or(usual.rate), options.weight_decay.value_or(usual.weight_decay),
      options.layer_decay);
  for (prefrank::nn::parameter_group& group : chosen.groups)
    if (!scratch && group.prefix != "head.") group.rate = options.encoder_rate;
  return chosen;
}

}  // namespace

std::unique_ptr<prefrank::network> fresh_model(const train_options& options,
                                               prefrank::network_maker make,
                                               const prefrank::pair_list& learned) {
  const prefrank::head_options head = head_of(options, learned);
  if (options.encoders.empty())
    return make(changed(small_judge_settings(options.rate, head), options), options.seed);
  if (options.rate != prefrank::audio_format{}.rate)
    throw prefrank::input_error("--rate is for encoders that train from scratch");
  std::vector<prefrank::hub_model> encoders;
  encoders.reserve(options.encoders.size());
  for (const std::string& folder : options.encoders)
    encoders.push_back(prefrank::read_hub_model(folder));
  return pretrained_network(
      make, changed(pretrained_settings(encoders, head, !options.fine_tune), options), encoders,
      options.seed);
}

prefrank::training_options schedule(const train_options& options, std::int64_t usual_steps) {
  prefrank::training_options plan{.steps = options.steps.value_or(usual_steps),
                                  .accumulate = static_cast<std::int64_t>(options.accumulate),
                                  .validations = static_cast<std::int64_t>(options.validations),
                                  .optimiser = optimiser_of(options),
                                  .seed = options.seed,
                                  .learning = {.exact = options.exact}};
  plan.optimiser.clip = options.clip;
  if (options.fine_tune) plan.learning.seconds_at_once = 24;
  return plan;
}

}  // namespace cli
