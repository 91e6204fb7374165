// Sets each system against one baseline, until each comparison has its verdict. It asks the open
// comparison with the fewest trials, so votes move from clear comparisons to close ones.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "prefrank/select/comparison.hpp"
#include "prefrank/select/concept.hpp"
#include "prefrank/stopping/triangular.hpp"

namespace prefrank {

template <verdict_rule Rule = triangular_rule>
class against_baseline {
 public:
  /// The rule's design must allow a comparison for each other system.
  against_baseline(system_id baseline, Rule rule) : baseline_(baseline), rule_(std::move(rule)) {}

  /// Ends with `ran_out` if a comparison cannot be asked, or stays undecided for all its votes.
  pick next(const test_state& state) {
    read(state);
    std::optional<system_id> best;
    int fewest = 0;
    bool pending = false;
    bool all_decided = true;
    for (system_id i = 0; i < comparisons_.size(); ++i) {
      if (i == baseline_) continue;
      const pair_state pair = state.pair(i, baseline_);
      const auto& own = comparisons_[i];
      pending = pending || pair.out > 0;
      all_decided = all_decided && own.is_decided();
      const int trials = pair.votes + pair.out;
      if (!pair.eligible || !own.is_open(rule_) || trials >= own.horizon(rule_)) continue;
      if (!best || trials < fewest) {
        best = i;
        fewest = trials;
      }
    }
    if (best) return pick::pair(*best, baseline_);
    if (pending) return pick::wait();
    return all_decided ? pick::done() : pick::ran_out();
  }

  /// For each system but the baseline. It needs only the votes, so any state will do.
  [[nodiscard]] std::vector<comparison_result> verdicts(const test_state& state) const {
    against_baseline now = *this;
    now.read(state);
    std::vector<comparison_result> all;
    for (system_id i = 0; i < now.comparisons_.size(); ++i)
      if (i != baseline_) all.push_back(now.comparisons_[i].result(rule_));
    return all;
  }

 private:
  void read(const test_state& state) {
    detail::require(baseline_ < state.systems(), "the baseline must be one of the test's systems");
    detail::require(state.systems() - 1 <= rule_.design().comparisons,
                    "the test has more systems than its design has comparisons");
    while (comparisons_.size() < state.systems())
      comparisons_.emplace_back(static_cast<system_id>(comparisons_.size()), baseline_);
    for (system_id i = 0; i < comparisons_.size(); ++i)
      if (i != baseline_) comparisons_[i].read(state, rule_);
  }

  system_id baseline_;
  Rule rule_;
  std::vector<detail::comparison<Rule>> comparisons_;  // By system id.
};

}  // namespace prefrank
