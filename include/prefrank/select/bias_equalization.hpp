// MR Bias Equalization: always the pair with the highest bias, among the pairs below the rule's
// cap. The rule's early stop is ignored. Trials still out count as votes at the pair's win rate so
// far, which narrows the radius and leaves the margin alone.
#pragma once

#include <utility>

#include "prefrank/select/concept.hpp"
#include "prefrank/select/pair_queue.hpp"
#include "prefrank/stopping/hoeffding.hpp"

namespace prefrank {

template <class Rule = hoeffding_rule>
class bias_equalization {
  static_assert(bias_rule<Rule>, "the rule needs cap(), stop(votes, wins) and bias(votes, wins)");

 public:
  explicit bias_equalization(Rule rule = {}) : rule_(std::move(rule)) {}

  pick next(const test_state& state) {
    const auto best = queue_.best(state, [this](const pair_state& p) {
      const int expected = p.votes + p.out;
      if (expected >= rule_.cap()) return pair_queue::never;
      const double wins = p.votes == 0 ? 0.5 * expected : p.wins * expected / p.votes;
      return static_cast<double>(rule_.bias(expected, wins));
    });
    if (best) return pick::pair(best->a, best->b);
    if (state.out() > 0) return pick::wait();
    bool all_capped = true;
    state.for_each_pair([&](system_id a, system_id b) {
      all_capped = all_capped && state.pair(a, b).votes >= rule_.cap();
    });
    return all_capped ? pick::done() : pick::ran_out();
  }

 private:
  Rule rule_;
  pair_queue queue_;
};

}  // namespace prefrank
