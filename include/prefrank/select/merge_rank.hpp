// Merge-Rank (Falahatgar et al. 2017): merge sort with a duel as the comparison.
//
// A list splits at floor(n / 2). A merge duels the two heads and moves the loser to the output.
// Independent merges run side by side. Result (S) is order(); result (U) is any aggregator on the
// test's votes.
#pragma once

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "prefrank/select/concept.hpp"
#include "prefrank/select/duel.hpp"
#include "prefrank/stopping/hoeffding.hpp"

namespace prefrank {

template <class Rule = hoeffding_rule>
class merge_rank {
  static_assert(stopping_rule<Rule>, "a stopping rule has cap() and stop(votes, wins)");

 public:
  /// MR Random starts from a seeded shuffle. MR Sorted starts from the order of `earlier_scores`,
  /// by system id and higher for better. Systems with no score, or NaN, start in the middle.
  constexpr explicit merge_rank(Rule rule = {}, std::vector<double> earlier_scores = {})
      : rule_(std::move(rule)), earlier_(std::move(earlier_scores)) {}

  constexpr pick next(const test_state& state) {
    if (list_.size() != state.systems()) start(state);
    std::optional<std::tuple<int, int, system_id, system_id>> best;  // Fewest trials out first.
    for (std::size_t k = 0; k < active_.size();) {
      const std::size_t m = active_[k];
      const auto status = merges_[m].heads.read(state, rule_);
      if (status == duel_status::ended || status == duel_status::cut_short) {
        cut_short_ += status == duel_status::cut_short ? 1 : 0;
        if (move_loser(state, m)) active_.erase(active_.begin() + static_cast<std::ptrdiff_t>(k));
        continue;
      }
      const auto [a, b] = merges_[m].heads.pair();
      const pair_state p = state.pair(a, b);
      const std::tuple key{p.out, p.votes, a, b};
      if (status == duel_status::open && (!best || key < *best)) best = key;
      ++k;
    }
    if (best) return pick::pair(std::get<2>(*best), std::get<3>(*best));
    if (!active_.empty()) return pick::wait();
    return cut_short_ == 0 ? pick::done() : pick::ran_out();
  }

  /// Best first. There is none until the sort has finished.
  [[nodiscard]] constexpr std::optional<std::vector<system_id>> order() const {
    if (list_.empty() || !active_.empty()) return std::nullopt;
    return std::vector<system_id>(list_.rbegin(), list_.rend());
  }

  /// Duels whose pair ran out of votes. The majority so far settled them, with no promise.
  [[nodiscard]] constexpr std::size_t duels_cut_short() const { return cut_short_; }

 private:
  using duel_status = detail::duel::status;

  /// Merges in place: list_[left, right) and list_[right, end) are what remains of the two halves.
  struct merge {
    std::size_t left = 0;
    std::size_t right = 0;
    std::size_t end = 0;
    std::size_t parent = 0;
    int unsorted_halves = 0;
    detail::duel heads{};
  };

  constexpr void start(const test_state& state) {
    std::vector<double> known;
    for (const double score : earlier_)
      if (math::is_finite(score)) known.push_back(score);
    std::sort(known.begin(), known.end());
    const double middle = known.empty() ? 0 : known[known.size() / 2];
    std::vector<std::tuple<double, std::uint64_t, system_id>> keys;
    keys.reserve(state.systems());
    for (system_id i = 0; i < state.systems(); ++i)
      keys.emplace_back(i < earlier_.size() && math::is_finite(earlier_[i]) ? earlier_[i] : middle,
                        random_engine{state.seed(), stream::start_order, i}(), i);
    std::sort(keys.begin(), keys.end());
    list_.clear();
    for (const auto& key : keys) list_.push_back(std::get<2>(key));
    active_.clear();
    cut_short_ = 0;
    merges_.assign(1, {0, list_.size() / 2, list_.size()});
    for (std::size_t m = 0; m < merges_.size(); ++m) {
      const merge whole = merges_[m];
      for (const auto& [from, to] : {std::pair{whole.left, whole.right}, {whole.right, whole.end}})
        if (to - from > 1) {
          merges_.push_back({from, from + (to - from) / 2, to, m});
          ++merges_[m].unsorted_halves;
        }
      if (merges_[m].unsorted_halves == 0) activate(m);
    }
  }

  constexpr void face_heads(merge& m) { m.heads = {list_[m.left], list_[m.right]}; }

  constexpr void activate(std::size_t m) {
    face_heads(merges_[m]);
    active_.push_back(m);
  }

  /// Returns whether that completed the merge.
  constexpr bool move_loser(const test_state& state, std::size_t index) {
    merge& m = merges_[index];
    if (m.heads.a_wins(state)) {
      for (std::size_t i = m.right++; i > m.left; --i) std::swap(list_[i], list_[i - 1]);
    }
    if (++m.left < m.right && m.right < m.end) {
      face_heads(m);
      return false;
    }
    if (index != 0 && --merges_[m.parent].unsorted_halves == 0) activate(m.parent);
    return true;
  }

  Rule rule_;
  std::vector<double> earlier_;
  std::vector<system_id> list_;  // Worst first.
  std::vector<merge> merges_;    // The whole list is merge 0.
  std::vector<std::size_t> active_;
  std::size_t cut_short_ = 0;
};

}  // namespace prefrank
