// Listeners that follow a known model. Listener l prefers a to b on utterance u with probability
//
//   F(s_a - s_b + pair_ab + (taste_la - taste_lb) + (fit_ua - fit_ub))
//
// where the three kinds of effect are normal with mean zero, and are zero by default.
#pragma once

#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "prefrank/comparator/concept.hpp"
#include "prefrank/core/normal.hpp"
#include "prefrank/link/logit.hpp"

namespace prefrank {

struct listener_options {
  std::size_t listeners = 0;   ///< The size of the panel. With none, listeners are unknown.
  std::size_t utterances = 0;  ///< With none, trials name no utterance.
  double listener_spread = 0;  ///< The standard deviation of a listener's taste for a system.
  double utterance_spread = 0;
  double pair_spread = 0;       ///< Makes preferences intransitive. It belongs to the systems, so
  std::uint64_t pair_seed = 1;  ///< it has its own seed, which with_seed() keeps.
  std::uint64_t seed = 1;       ///< Draws the panel, the utterances and the votes.
};

template <link_function Link = logit>
class simulated_listeners {
 public:
  explicit simulated_listeners(std::vector<double> scores, listener_options options = {},
                               Link link = {})
      : scores_(std::move(scores)),
        options_(options),
        link_(std::move(link)),
        random_(options.seed, stream::comparator) {
    detail::require_test_size(scores_.size());
    for (const double s : scores_) detail::require(math::is_finite(s), "scores must be finite");
    detail::require(
        options.listener_spread >= 0 && options.utterance_spread >= 0 && options.pair_spread >= 0,
        "a spread must not be negative");
    detail::require(options.listener_spread == 0 || options.listeners > 0,
                    "listener_spread needs a number of listeners");
    detail::require(options.utterance_spread == 0 || options.utterances > 0,
                    "utterance_spread needs a number of utterances");
    const std::size_t n = scores_.size();
    taste_ = normal_draws(options.listeners * n, options.listener_spread, random_engine{random_()});
    fit_ = normal_draws(options.utterances * n, options.utterance_spread, random_engine{random_()});
    if (options.pair_spread > 0)
      pair_ = normal_draws(pair_count(n), options.pair_spread, random_engine{options.pair_seed, n});
  }

  answer operator()(const trial& asked) {
    const std::size_t n = scores_.size();
    double gap = mean_gap(asked.a, asked.b);
    answer given{outcome::a, asked.utterance};
    if (options_.listeners > 0) {
      given.listener = static_cast<listener_id>(random_.below(options_.listeners));
      gap += taste_[given.listener * n + asked.a] - taste_[given.listener * n + asked.b];
    }
    if (options_.utterances > 0) {
      if (given.utterance >= options_.utterances)
        given.utterance = static_cast<utterance_id>(random_.below(options_.utterances));
      gap += fit_[given.utterance * n + asked.a] - fit_[given.utterance * n + asked.b];
    }
    if (random_.uniform() >= link_.probability(gap)) given.result = outcome::b;
    return given;
  }

  [[nodiscard]] roster participants() const {
    return {name_table::numbered("system", scores_.size()),
            name_table::numbered("utterance", options_.utterances)};
  }

  /// One vote for each pair, split as all possible listeners and utterances would split it.
  [[nodiscard]] vote_table population() const {
    const double spread =
        std::numbers::sqrt2 * std::hypot(options_.listener_spread, options_.utterance_spread);
    const int reach = spread > 0 ? 28 : 0;  // The trapezoid rule, out to 7 standard deviations.
    vote_table votes{{participants().systems}};
    for (system_id b = 0; b < scores_.size(); ++b)
      for (system_id a = 0; a < b; ++a) {
        double wins = 0;
        double total = 0;
        for (int k = -reach; k <= reach; ++k) {
          const double weight = math::normal_density(k / 4.0);
          wins += weight * link_.probability(mean_gap(a, b) + spread * k / 4.0);
          total += weight;
        }
        votes.rows.push_back({.a = a, .b = b, .result = outcome::a, .count = wins / total});
        votes.rows.push_back({.a = a, .b = b, .result = outcome::b, .count = 1 - wins / total});
      }
    return votes;
  }

  [[nodiscard]] simulated_listeners with_seed(std::uint64_t seed) const {
    listener_options options = options_;
    options.seed = seed;
    return simulated_listeners{scores_, options, link_};
  }

 private:
  [[nodiscard]] double mean_gap(system_id a, system_id b) const {
    const double gap = scores_.at(a) - scores_.at(b);
    return pair_.empty() ? gap : gap + (a < b ? 1 : -1) * pair_[pair_index(a, b)];
  }

  std::vector<double> scores_;
  listener_options options_;
  Link link_;
  random_engine random_;
  std::vector<double> taste_;
  std::vector<double> fit_;
  std::vector<double> pair_;
};

}  // namespace prefrank
