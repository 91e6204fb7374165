// One system against the baseline, read from a test's votes in the order in which they were asked.
//
// The first verdict stands. Votes that were still with listeners then cannot change it, but they
// do count in the final scores. Pending trials are skipped, so a verdict is final only once none
// of them is left.
#pragma once

#include <algorithm>
#include <cmath>

#include "prefrank/core/distributions.hpp"
#include "prefrank/inference/running_lead.hpp"
#include "prefrank/select/test_state.hpp"
#include "prefrank/stopping/verdict.hpp"

namespace prefrank {

struct comparison_result {
  system_id system = 0;
  prefrank::verdict verdict = verdict::undecided;  ///< Of this system, against the baseline.
  std::size_t votes = 0;                           ///< That the verdict rests on.
  /// Two-sided, and allowing for all looks and comparisons. Below 0.05 if and only if they differ.
  double p = 1;
  /// A guess, from the lead so far. Zero once it is decided, or has had all the votes that it may.
  std::size_t votes_to_go = 0;
};

namespace detail {

template <verdict_rule Rule>
class comparison {
 public:
  /// Where votes count for less, a comparison may take so many times its rule's cap.
  static constexpr int most_caps = 4;
  /// It gives up sooner once so much of the variance comes from having few utterances.
  static constexpr double hopeless_share = 0.85;
  static constexpr double fewest_listeners = 5;

  comparison(system_id system, system_id baseline) : system_(system), baseline_(baseline) {}

  /// Catches up with the test. A vote that lands among those already read starts it again.
  void read(const test_state& state, const Rule& rule) {
    const pair_state pair = state.pair(system_, baseline_);
    if (pair.votes == seen_) return;
    const auto trials = state.trials();
    const auto is_vote = [&](trial_id id) {
      return trials[id].status == trial_status::answered ||
             trials[id].status == trial_status::answered_late;
    };
    trial_id first = last_seen_ == unknown ? pair.first_trial : trials[last_seen_].next_of_pair;
    int fresh = 0;
    for (trial_id id = first; id != unknown; id = trials[id].next_of_pair)
      fresh += is_vote(id) ? 1 : 0;
    if (seen_ + fresh != pair.votes) {
      *this = {system_, baseline_};
      first = pair.first_trial;
    }
    for (trial_id id = first; id != unknown; id = trials[id].next_of_pair) {
      if (!is_vote(id)) continue;
      ++seen_;
      last_seen_ = id;
      if (is_open(rule)) add(trials[id], rule);
    }
  }

  [[nodiscard]] bool is_open(const Rule& rule) const {
    return verdict_ == verdict::undecided && !needs_utterances_ && lead_.votes() < most_votes(rule);
  }
  [[nodiscard]] bool is_decided() const { return verdict_ != verdict::undecided; }

  /// The votes after which it is sure to have ended, if they go on counting as they do now.
  [[nodiscard]] double horizon(const Rule& rule) const {
    return std::min(std::max(rule.cap() / worth_, lead_.votes() + 1), most_votes(rule));
  }

  [[nodiscard]] comparison_result result(const Rule& rule) const {
    comparison_result found{system_, verdict_, static_cast<std::size_t>(lead_.votes())};
    const double worth = lead_.votes() > 0 ? cautious_worth(lead_.variance()) : 1;
    const double votes = worth * lead_.votes();
    const auto family = static_cast<double>(rule.design().comparisons);
    if (verdict_ == verdict::better || verdict_ == verdict::worse) {
      // The chance that equal systems are told apart this early.
      found.p = std::min(
          family * certify_verdicts(rule, 0.5, static_cast<int>(std::ceil(votes))).difference(),
          std::nextafter(test_size, 0));
    } else if (votes > 0) {
      const double single_look =
          two_sided_p(worth * lead_.lead() / std::sqrt(votes), math::infinity);
      found.p = std::min(test_size + family * single_look, 1.0);
    }
    if (is_open(rule))
      found.votes_to_go = static_cast<std::size_t>(likely_end(rule) - lead_.votes()) + 1;
    return found;
  }

 private:
  static double most_votes(const Rule& rule) { return static_cast<double>(most_caps) * rule.cap(); }

  /// With few listeners or utterances the variance is itself in doubt. It is then raised by the
  /// ratio of Student's quantile to the normal one, at about the level of the rule's boundary.
  [[nodiscard]] double cautious_worth(estimated_variance found) const {
    constexpr double level = 0.998;
    const double caution =
        t_quantile(level, found.degrees_of_freedom) / t_quantile(level, math::infinity);
    return lead_.votes() / found.variance / (caution * caution);
  }

  /// The first few listeners may differ from all the others. If no more come, they are the panel,
  /// and get one look at the very end: so few would agree by chance at one look or another.
  [[nodiscard]] bool is_held(const Rule& rule) const {
    return lead_.effective_listeners() < std::min(fewest_listeners, lead_.votes()) &&
           lead_.votes() < most_votes(rule);
  }

  void add(const trial_record& t, const Rule& rule) {
    lead_.add(t.asked.a == system_ ? t.result : flipped(t.result), t.listener, t.heard);
    if (is_held(rule)) return;
    const lead_variance found = lead_.variance();
    needs_utterances_ =
        2 * lead_.votes() >= rule.cap() && found.of_utterances > hopeless_share * found.variance;
    const auto decide = [&](double worth) {
      return rule.decide(worth * lead_.votes(), worth * lead_.lead());
    };
    worth_ = lead_.votes() / found.variance;
    if (decide(worth_) == verdict::undecided) return;  // Quantiles are slow, so this comes first.
    worth_ = cautious_worth(found);
    verdict_ = decide(worth_);
  }

  /// Follows the lead's present rate. Early on, that leans on the planned one.
  [[nodiscard]] double likely_end(const Rule& rule) const {
    const double weight = rule.cap() / 20.0;
    const double rate = (std::abs(lead_.lead()) + weight * (rule.design().win_chance - 0.5) * 2) /
                        (lead_.votes() + weight);
    double votes =
        lead_.votes() * (is_held(rule) ? fewest_listeners / lead_.effective_listeners() : 1) + 1;
    while (votes < horizon(rule) &&
           rule.decide(worth_ * votes, worth_ * votes * rate) == verdict::undecided)
      votes *= 1.02;
    return std::max(std::min(votes, horizon(rule)), lead_.votes());
  }

  system_id system_;
  system_id baseline_;
  int seen_ = 0;  // Votes, with those after the verdict.
  trial_id last_seen_ = unknown;
  running_lead lead_;
  double worth_ = 1;  // Of a vote, in independent votes.
  verdict verdict_ = verdict::undecided;
  bool needs_utterances_ = false;
};

}  // namespace detail
}  // namespace prefrank
