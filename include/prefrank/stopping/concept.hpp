// A duel asks one pair until a stopping rule ends it. The majority then wins.
#pragma once

#include <concepts>

namespace prefrank {

/// `stop(votes, wins)`: may the duel end, after the first system won `wins` of `votes`?
/// Every duel ends at `cap()` votes.
template <class R>
concept stopping_rule = std::copy_constructible<R> && requires(const R& rule, int votes, int wins) {
  { rule.cap() } -> std::convertible_to<int>;
  { rule.stop(votes, wins) } -> std::convertible_to<bool>;
};

/// A rule that also says how unsettled a pair still is. `wins` may be fractional here.
template <class R>
concept bias_rule = stopping_rule<R> && requires(const R& rule, int votes, double wins) {
  { rule.bias(votes, wins) } -> std::convertible_to<double>;
};

inline constexpr int max_cap = 100'000'000;

/// Whether a duel is over. No duel ends before its first vote.
template <stopping_rule R>
constexpr bool duel_ends(const R& rule, int votes, int wins) {
  return votes > 0 && (votes >= rule.cap() || rule.stop(votes, wins));
}

}  // namespace prefrank
