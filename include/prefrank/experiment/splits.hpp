// The paper's two ways to choose test systems from ratings and votes on the same systems.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "prefrank/core/rating_table.hpp"
#include "prefrank/core/statistics.hpp"
#include "prefrank/core/tally.hpp"

namespace prefrank {

/// The two-sided p-value, by the normal approximation with corrections for ties and continuity.
inline double mann_whitney(std::span<const double> x, std::span<const double> y) {
  std::vector<double> pooled(x.begin(), x.end());
  pooled.insert(pooled.end(), y.begin(), y.end());
  const std::vector<double> ranks = mid_ranks(pooled);
  const auto m = static_cast<double>(x.size());
  const auto n = static_cast<double>(y.size());
  const double surplus = m * (mean(std::span(ranks).first(x.size())) - (m + n + 1) / 2);
  const double spread = standard_deviation(ranks) * std::sqrt(m * n / (m + n));
  return spread > 0 ? std::min(1.0, 2 * math::normal_cdf((0.5 - std::abs(surplus)) / spread)) : 1;
}

struct system_split {
  std::vector<system_id> test{};
  double quality = 0;  ///< The smallest MOS gap, or the number of conflicts, among them.
};

namespace detail {

/// Visits each set of `size` positions below `count` in rising order, by depth-first search.
/// `extend(chosen, next, state)` returns the state with `next` added, or nothing to prune.
template <class State, class Extend, class Visit>
void search_sets(std::size_t count, std::size_t size, State start, Extend extend, Visit visit) {
  require(size >= 2 && size + 2 <= count, "a split needs at least 2 test and 2 training systems");
  double sets = 1;
  for (std::size_t k = 0; k < size; ++k)
    sets *= static_cast<double>(count - k) / static_cast<double>(k + 1);
  require(count <= 64 && sets <= 2e10, "a split searches at most 64 systems and 20 billion sets");
  std::vector<State> states(size, start);
  std::vector<system_id> chosen;
  for (system_id next = 0;; ++next) {
    while (next + size - chosen.size() > count) {
      if (chosen.empty()) return;
      next = chosen.back() + 1;
      chosen.pop_back();
    }
    const auto state = extend(chosen, next, states[chosen.size()]);
    if (!state) continue;
    chosen.push_back(next);
    if (chosen.size() < size) {
      states[chosen.size()] = *state;
    } else {
      visit(chosen, *state);
      chosen.pop_back();
    }
  }
}

/// Ids by rising score.
inline std::vector<system_id> ids_by(const std::vector<double>& scores) {
  std::vector<system_id> ids(scores.size());
  std::iota(ids.begin(), ids.end(), 0);
  std::sort(ids.begin(), ids.end(),
            [&](auto x, auto y) { return std::pair{scores[x], x} < std::pair{scores[y], y}; });
  return ids;
}

}  // namespace detail

/// DACon: of the sets whose ratings differ pair by pair (Mann-Whitney at 0.05), the one whose
/// smallest MOS gap is largest. The paper names no test or tie-break, so this is our reading.
inline system_split dacon_split(const rating_table& ratings, std::size_t size) {
  const std::vector<double> mos = ratings.means();
  const std::vector<system_id> id = detail::ids_by(mos);
  std::vector<std::vector<double>> scores(id.size());
  for (const rating& r : ratings.rows) scores[r.system].push_back(r.score);
  std::vector<bool> differ(pair_count(id.size()));
  for (system_id b = 0; b < id.size(); ++b)
    for (system_id a = 0; a < b; ++a)
      differ[pair_index(a, b)] = mann_whitney(scores[id[a]], scores[id[b]]) < 0.05;
  system_split best;
  detail::search_sets(
      id.size(), size, math::infinity,
      [&](const auto& chosen, system_id next, double gap) -> std::optional<double> {
        for (const system_id k : chosen) {
          gap = std::min(gap, mos[id[next]] - mos[id[k]]);
          if (gap <= best.quality || !differ[pair_index(k, next)]) return std::nullopt;
        }
        return gap;
      },
      [&](const auto& chosen, double gap) { best = {chosen, gap}; });
  if (best.test.empty())
    throw input_error("no " + std::to_string(size) + " systems differ significantly in every pair");
  for (system_id& k : best.test) k = id[k];
  return best;
}

/// The pairs whose majority goes against their MOS.
inline std::vector<system_pair> conflicts(const std::vector<double>& mos, const tally& votes) {
  std::vector<system_pair> found;
  for (const pair_total& p : votes.pairs)
    if (std::abs(p.wins - p.losses) > 1e-9 && (p.wins - p.losses) * (mos[p.a] - mos[p.b]) < 0)
      found.push_back({p.a, p.b});
  return found;
}

/// PrefCon: the set with the most conflicts, by exhaustive search. The lowest MOS settles ties.
inline system_split prefcon_split(const std::vector<double>& mos, const tally& votes,
                                  std::size_t size) {
  detail::require(mos.size() == votes.systems && mos.size() <= 64,
                  "a split needs one MOS for each of at most 64 systems");
  const std::vector<system_id> id = detail::ids_by(mos);
  std::vector<std::size_t> place(id.size());
  for (std::size_t k = 0; k < id.size(); ++k) place[id[k]] = k;
  std::vector<std::uint64_t> against(id.size());
  for (const auto [a, b] : conflicts(mos, votes))
    against[std::max(place[a], place[b])] |= std::uint64_t{1} << std::min(place[a], place[b]);
  using state = std::pair<std::uint64_t, int>;  // The members, and their conflicts.
  system_split best{.quality = -1};
  detail::search_sets(
      id.size(), size, state{},
      [&](const auto&, system_id next, state s) {
        return std::optional{state{s.first | std::uint64_t{1} << next,
                                   s.second + std::popcount(s.first & against[next])}};
      },
      [&](const auto& chosen, state s) {
        if (s.second > best.quality) best = {chosen, static_cast<double>(s.second)};
      });
  for (system_id& k : best.test) k = id[k];
  return best;
}

}  // namespace prefrank
