// The data behind a fit, as the cluster-robust errors see it: votes, or ratings.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <vector>

#include "prefrank/aggregate/cluster_sums.hpp"
#include "prefrank/core/rating_blocks.hpp"

namespace prefrank::detail {

struct evidence {
  /// The clusterings that the data support: none; one; or listener, utterance and both.
  std::vector<clustering> ways;
  std::size_t listeners = 0;
  std::size_t utterances = 0;
  std::function<cluster_sums(clustering, bool square)> sums;

  /// By system: the fewest listeners or utterances that its data come from, and whether that is at
  /// most half of all there are. Such a system cannot be judged by the others.
  std::vector<std::pair<double, bool>> support{};

  /// One listener alone says nothing about how listeners differ, and so for utterances.
  template <class Row>
  void count_clusters(const std::vector<Row>& rows, std::size_t systems) {
    support.assign(systems, {math::infinity, false});
    bool loose_listeners = false;
    for (const clustering by : {clustering::listener, clustering::utterance}) {
      const auto id = by == clustering::listener ? &Row::listener : &Row::utterance;
      const auto is_loose = [&](const Row& r) { return r.*id == unknown; };
      if (by == clustering::listener)
        loose_listeners = std::any_of(rows.begin(), rows.end(), is_loose);
      if (std::all_of(rows.begin(), rows.end(), is_loose)) continue;
      const clusters grouped(rows, by);
      (by == clustering::listener ? listeners : utterances) = grouped.rows.size();
      if (grouped.rows.size() > 1) add_support(rows, grouped);
    }
    // Ratings are never compared as independent pairs, so unnamed listeners still form clusters.
    if (listeners > 1 || (loose_listeners && std::is_same_v<Row, rating>))
      ways.push_back(clustering::listener);
    if (utterances > 1) ways.push_back(clustering::utterance);
    if (ways.size() == 2) ways.push_back(clustering::both);
  }

 private:
  static std::array<system_id, 2> systems_in(const vote& v) { return {v.a, v.b}; }
  static std::array<system_id, 1> systems_in(const rating& r) { return {r.system}; }

  template <class Row>
  void add_support(const std::vector<Row>& rows, const clusters& grouped) {
    std::vector<double> count(support.size());
    std::vector<std::size_t> last(support.size(), grouped.rows.size());
    for (std::size_t g = 0; g < grouped.rows.size(); ++g)
      for (const std::uint32_t row : grouped.rows[g])
        for (const system_id i : systems_in(rows[row]))
          count[i] += std::exchange(last[i], g) != g ? 1 : 0;
    for (const std::uint32_t row : grouped.loose)
      for (const system_id i : systems_in(rows[row])) count[i] = math::infinity;
    for (std::size_t i = 0; i < count.size(); ++i)
      if (count[i] > 0)
        support[i] = std::min(support[i],
                              {count[i], 2 * count[i] <= static_cast<double>(grouped.rows.size())});
  }
};

/// The fit and the votes must outlive the result.
inline evidence vote_evidence(const linearised_fit& fit, const vote_table& votes) {
  evidence result;
  result.count_clusters(votes.rows, votes.systems.size());
  if (result.ways.empty()) return result;
  auto terms = std::make_shared<std::vector<vote_terms>>();
  terms->reserve(votes.rows.size());
  for (const vote& v : votes.rows) {
    const bool within = v.count > 0 && fit.split.sets.of[v.a] == fit.split.sets.of[v.b];
    const vote_terms unmodelled{0, within ? 1.0 : 0.0};  // Still gives the degrees of freedom.
    terms->push_back(within && fit.terms ? fit.terms(v) : unmodelled);
  }
  result.sums = [&votes, terms](clustering by, bool square) {
    return sum_clusters(
        clusters(votes.rows, by), votes.systems.size(), square,
        [&](std::uint32_t row, auto add) {
          add(votes.rows[row].a, votes.rows[row].b, (*terms)[row]);
        },
        [&](std::uint32_t row) { return votes.rows[row].count; });
  };
  return result;
}

/// A rating acts through all the pairs that it is in (its Hajek projection). A cluster that holds
/// whole blocks sees each pair from both of its ratings, and so takes half of each.
/// The blocks must outlive the result.
inline evidence rating_evidence(const linearised_fit& fit, const rating_blocks& grouped,
                                pairing how) {
  const std::size_t n = fit.ranked.scores.size();
  require(n <= max_dense_systems, "intervals from ratings take at most 5000 systems");
  auto slope = std::make_shared<Eigen::MatrixXd>(Eigen::MatrixXd::Zero(as_index(n), as_index(n)));
  for (const pair_total& p : fit.split.within.pairs) {
    (*slope)(p.a, p.b) = fit.terms({p.a, p.b, outcome::a}).residual;
    (*slope)(p.b, p.a) = fit.terms({p.b, p.a, outcome::a}).residual;
  }
  // For each rating: its block, and its weight there.
  const double votes = grouped.mean_cell_size();
  auto place = std::make_shared<std::vector<std::pair<const rating_blocks::block*, double>>>();
  for (const auto& block : grouped.blocks())
    for (const rating_cell cell : block)
      place->insert(place->end(), cell.size(), {&block, votes / static_cast<double>(cell.size())});

  evidence result;
  result.count_clusters(grouped.ratings(), n);
  result.sums = [&ratings = grouped.ratings(), slope, place, how, n](clustering by, bool square) {
    const double part = by == clustering::utterance || how != pairing::within_utterance ? 0.5 : 1;
    const auto visit = [&](std::uint32_t row, auto add) {
      const system_id a = ratings[row].system;
      const double weight = (*place)[row].second;
      for (const rating_cell others : *(*place)[row].first) {
        const system_id b = others[0].system;
        if (a == b) continue;
        const double share = share_beaten(ratings[row].score, others);
        const double up = (*slope)(a, b);
        const double down = (*slope)(b, a);
        add(a, b,
            vote_terms{part * weight * (share * up - (1 - share) * down), weight * up * down / 2});
      }
    };
    return sum_clusters(clusters(ratings, by), n, square, visit, [](std::uint32_t) { return 1.0; });
  };
  return result;
}

}  // namespace prefrank::detail
