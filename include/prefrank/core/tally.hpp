// Votes summed for each pair of systems. A tie is half a win for each side.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

#include "prefrank/core/buckets.hpp"
#include "prefrank/core/vote_table.hpp"

namespace prefrank {

struct pair_total {
  system_id a = 0;  ///< Below b, in a tally.
  system_id b = 0;
  double wins = 0;  ///< Of a over b.
  double losses = 0;

  [[nodiscard]] constexpr double votes() const { return wins + losses; }
};

struct tally {
  std::size_t systems = 0;
  std::vector<pair_total> pairs{};  ///< Those with votes, sorted by a and then b.

  /// The position of a pair that has votes.
  [[nodiscard]] std::size_t position(system_id a, system_id b) const {
    const auto before = [](const pair_total& p, const system_pair& key) {
      return std::tie(p.a, p.b) < std::tie(key.a, key.b);
    };
    const system_pair key{std::min(a, b), std::max(a, b)};
    return static_cast<std::size_t>(std::lower_bound(pairs.begin(), pairs.end(), key, before) -
                                    pairs.begin());
  }

  /// The record of a against b, in that order.
  [[nodiscard]] pair_total between(system_id a, system_id b) const {
    const std::size_t at = position(a, b);
    if (at == pairs.size() || pair_index(pairs[at].a, pairs[at].b) != pair_index(a, b))
      return {a, b};
    return a < b ? pairs[at] : pair_total{a, b, pairs[at].losses, pairs[at].wins};
  }

  /// Each system's number of votes.
  [[nodiscard]] std::vector<double> votes_by_system() const {
    std::vector<double> votes(systems);
    for (const pair_total& p : pairs) {
      votes[p.a] += p.votes();
      votes[p.b] += p.votes();
    }
    return votes;
  }
};

namespace detail {

/// Few systems: one pass over the votes into a table that stays in the cache.
inline tally dense_tally(const vote_table& votes) {
  const std::size_t n = votes.systems.size();
  std::vector<std::array<double, 2>> records(n * n);  // Wins and losses, as the sides stood.
  for (const vote& v : votes.rows) {
    votes.check(v);
    const double won = v.count * share_of_a(v.result);
    auto& [wins, losses] = records[v.a * n + v.b];
    wins += won;
    losses += v.count - won;
  }
  tally result{n};
  for (system_id a = 0; a < n; ++a)
    for (system_id b = a + 1; b < n; ++b) {
      const auto& first = records[a * n + b];
      const auto& second = records[b * n + a];
      if (const pair_total p{a, b, first[0] + second[1], first[1] + second[0]}; p.votes() > 0)
        result.pairs.push_back(p);
    }
  return result;
}

/// Many systems: a radix sort by pair, in memory that grows with the votes alone.
inline tally sparse_tally(const vote_table& votes) {
  const std::size_t n = votes.systems.size();
  for (const vote& v : votes.rows) votes.check(v);
  struct entry {
    system_id a;
    outcome result;
    double count;
  };
  const buckets<entry> by_b(n, [&](auto put) {
    for (const vote& v : votes.rows)
      if (v.count > 0)
        put(std::max(v.a, v.b),
            {std::min(v.a, v.b), v.a < v.b ? v.result : flipped(v.result), v.count});
  });
  std::vector<std::size_t> end(n + 1);  // First each a's number of pairs, then its write position.
  std::vector<system_id> last_b(n, unknown);
  for (system_id b = 0; b < n; ++b)
    for (const entry& e : by_b[b]) end[e.a + 1] += std::exchange(last_b[e.a], b) != b ? 1U : 0U;
  std::partial_sum(end.begin(), end.end(), end.begin());
  tally result{n, std::vector<pair_total>(end.back())};
  last_b.assign(n, unknown);
  for (system_id b = 0; b < n; ++b)
    for (const entry& e : by_b[b]) {
      if (std::exchange(last_b[e.a], b) != b) result.pairs[end[e.a]++] = {e.a, b};
      const double won = e.count * share_of_a(e.result);
      result.pairs[end[e.a] - 1].wins += won;
      result.pairs[end[e.a] - 1].losses += e.count - won;
    }
  return result;
}

}  // namespace detail

inline tally tally_of(const vote_table& votes) {
  const std::size_t n = votes.systems.size();
  return n * n <= 4096 + 2 * votes.rows.size() ? detail::dense_tally(votes)
                                               : detail::sparse_tally(votes);
}

}  // namespace prefrank
