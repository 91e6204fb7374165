// Training data from a list of pairs: batches from its training split, and a validation on its
// validation split. Its test split is never opened.
#pragma once

#include <algorithm>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "prefrank/speech/fresh_mixes.hpp"
#include "prefrank/speech/judge_pairs.hpp"
#include "prefrank/speech/training.hpp"

namespace prefrank {

struct batch_options {
  std::size_t pairs = 32;  ///< A batch has twice as many clips, or fewer if pairs share them.
  std::uint64_t seed = 1;
  std::optional<remix_options> remix{};  ///< Mix afresh from the training pairs' sources.
  progress_callback progress{};          ///< Of reading the clips.
};

/// Pairs with their clips at hand.
class stored_pairs {
 public:
  stored_pairs(pair_list list, const network& model, bandwidth_watch& bandwidth,
               const progress_callback& progress, std::size_t most_samples)
      : pairs_(std::move(list.pairs)),
        clips_(std::move(list.files), audio_options_of(model), bandwidth, progress, most_samples) {}

  [[nodiscard]] fingerprint print() const {
    fingerprint all = clips_.print();
    for (const clip_pair& pair : pairs_) all.add(pair.a, pair.b, grade_of(pair.result));
    return all;
  }

  /// Each epoch takes every pair once, in an order of its own.
  training_batch batch(std::uint64_t number, std::size_t most, std::uint64_t seed) {
    const std::size_t size = std::min(most, pairs_.size());
    std::vector<std::uint32_t> wanted;
    const auto place = [&](std::uint32_t clip) {
      const auto at = std::find(wanted.begin(), wanted.end(), clip) - wanted.begin();
      if (at == std::ssize(wanted)) wanted.push_back(clip);
      return at;
    };
    training_batch result;
    for (std::uint64_t k = number * size; k < (number + 1) * size; ++k) {
      if (const std::uint64_t epoch = k / pairs_.size(); std::exchange(epoch_, epoch) != epoch) {
        order_ = pairs_;
        random_engine{seed, stream::batch, epoch}.shuffle(order_);
      }
      const clip_pair& pair = order_[k % pairs_.size()];
      result.pairs.push_back({place(pair.a), place(pair.b), grade_of(pair.result) > 0 ? 1.0 : 0.0,
                              pair.result == outcome::tie ? 1.0 : 0.0});
    }
    result.clips = clips_.fetch(wanted);
    return result;
  }

  [[nodiscard]] validation_result validate(const network& model) const {
    const std::vector<clip_score<float>> scores = clips_.scores(model);
    const double margin = model.tie_margin();
    std::vector<judged_pair> judged;
    judged.reserve(pairs_.size());
    for (const clip_pair& pair : pairs_)
      judged.push_back(judge_pair(pair, scores[pair.a], scores[pair.b], margin));
    const evaluation found = evaluate_pairs(judged);
    return {found.log_loss, found.accuracy};
  }

 private:
  std::vector<clip_pair> pairs_;
  clip_store clips_;
  std::optional<std::uint64_t> epoch_;
  std::vector<clip_pair> order_;
};

/// The list needs both splits: see assign_splits(). Every clip is checked here, before any
/// training.
inline training_data pair_training_data(const pair_list& list, const network& model,
                                        const batch_options& options,
                                        std::vector<std::string>& notes) {
  detail::require(options.pairs > 0, "a batch needs a pair");
  const pair_list learned = pairs_in(list, split::train);
  const pair_list held = pairs_in(list, split::validation);
  for (const auto& [part, name] : {std::pair{&learned, "training"}, {&held, "validation"}})
    if (std::all_of(part->pairs.begin(), part->pairs.end(),
                    [](const clip_pair& pair) { return pair.result == outcome::tie; }))
      throw input_error(fmt::format("no {} pair has a winner", name));
  bandwidth_watch bandwidth(model.format().rate);
  const auto store = [&](const pair_list& part, std::size_t most_samples) {
    return std::make_shared<stored_pairs>(part, model, bandwidth, options.progress, most_samples);
  };
  const auto validation = store(held, clip_store::default_samples / 4);
  training_data data{.validate = [=](const network& now) { return validation->validate(now); },
                     .fingerprint = fmt::format("{} {} ", options.pairs, options.seed) +
                                    validation->print().text()};
  if (options.remix) {
    const auto mixes =
        std::make_shared<fresh_mixes>(learned, model.format(), *options.remix, notes);
    data.batch = [=](std::uint64_t number) {
      return mixes->batch(2 * options.pairs, random_engine{options.seed, stream::batch, number}());
    };
    data.fingerprint += mixes->print().text();
  } else {
    const auto pairs = store(learned, clip_store::default_samples);
    data.batch = [=](std::uint64_t number) {
      return pairs->batch(number, options.pairs, options.seed);
    };
    data.fingerprint += pairs->print().text();
  }
  bandwidth.add_note(notes);
  return data;
}

}  // namespace prefrank
