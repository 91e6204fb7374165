// What Merge-Rank promises about a whole ranking, in forms that static_assert can check.
#pragma once

#include <algorithm>
#include <bit>
#include <numeric>
#include <vector>

#include "prefrank/select/laws.hpp"
#include "prefrank/select/merge_rank.hpp"

namespace prefrank {

/// ceil(log2 n).
constexpr std::size_t merge_levels(std::size_t systems) {
  return systems < 2 ? 0 : static_cast<std::size_t>(std::bit_width(systems - 1));
}

/// n ceil(log2 n) - 2^ceil(log2 n) + 1: merge sort's most comparisons.
constexpr std::size_t worst_case_duels(std::size_t systems) {
  const std::size_t levels = merge_levels(systems);
  return systems * levels + 1 - (std::size_t{1} << levels);
}

/// The most votes that a sort can take, however many trials are out at once. Answers that come
/// after their trial expired are extra.
template <stopping_rule Rule>
constexpr std::size_t worst_case_votes(const Rule& rule, std::size_t systems) {
  return worst_case_duels(systems) * static_cast<std::size_t>(rule.cap());
}

/// The paper's setting: each duel keeps the promise. The ranking as a whole gets none.
constexpr tolerance per_duel(tolerance promise) { return promise; }

/// The setting for each duel under which, with probability 1 - delta, no system is ranked below
/// one that it beats with probability above 1/2 + epsilon. Tolerances add up over merge levels, and
/// errors over duels. It assumes strong stochastic transitivity and the stochastic triangle
/// inequality.
constexpr tolerance whole_ranking(tolerance promise, std::size_t systems) {
  detail::require(systems >= 2, "a ranking needs at least 2 systems");
  hoeffding_cap(promise);  // Throws for a promise that is out of range.
  return {promise.epsilon / static_cast<double>(merge_levels(systems)),
          promise.delta / static_cast<double>(worst_case_duels(systems))};
}

struct sort_check {
  bool sorts = true;           ///< Every start ended in the right order.
  std::size_t most_votes = 0;  ///< Over all starts.
};

/// Runs merge_rank itself from every order of so many systems, with listeners who never err.
template <stopping_rule Rule>
constexpr sort_check check_every_order(const Rule& rule, std::size_t systems) {
  detail::require(systems >= 2 && systems <= 10, "every order is checked for 2 to 10 systems");
  sort_check result;
  std::vector<double> start(systems, 0.0);  // Under clang, libstdc++ 12 needs the value here.
  std::iota(start.begin(), start.end(), 0);
  do {
    test_state state{systems};
    merge_rank<Rule> sort{rule, start};
    pick picked = sort.next(state);
    for (; picked.kind == pick_kind::pair; picked = sort.next(state))
      state.apply({event_kind::vote, picked.a < picked.b ? outcome::a : outcome::b,
                   detail::ask_directly(state, picked)});
    const auto order = sort.order();
    result.sorts = result.sorts && picked == pick::done() && order;
    for (system_id k = 0; result.sorts && k < systems; ++k) result.sorts = (*order)[k] == k;
    result.most_votes = std::max(result.most_votes, state.votes());
  } while (std::next_permutation(start.begin(), start.end()));
  return result;
}

}  // namespace prefrank
