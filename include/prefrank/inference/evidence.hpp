// The data behind a fit, as the cluster-robust errors see it: votes, or ratings.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "prefrank/core/on_use.hpp"
#include "prefrank/core/parallel.hpp"
#include "prefrank/core/rating_blocks.hpp"
#include "prefrank/inference/crossed_effects.hpp"

namespace prefrank::detail {

struct evidence {
  /// Of listeners and of utterances. Null where no row names one.
  std::array<std::shared_ptr<const clusters>, 2> named{};
  std::size_t row_count = 0;
  /// By system: the fewest listeners or utterances that its data come from, and whether that is at
  /// most half of all there are.
  std::vector<std::pair<double, bool>> support{};

  std::vector<residual_row> rows{};  ///< Empty where votes are taken as independent.
  system_totals totals{};
  std::optional<pairing> paired{};  ///< Where the data are ratings.
  /// By system, where the data are ratings. One rating shows nothing of how ratings vary.
  std::vector<double> ratings_of{};

  /// A row has a listener and an utterance.
  template <class Row>
  void name_clusters(const std::vector<Row>& all) {
    row_count = all.size();
    for (const std::size_t k : {0U, 1U}) {
      const auto id = k == 0 ? &Row::listener : &Row::utterance;
      if (std::any_of(all.begin(), all.end(), [&](const Row& r) { return r.*id != unknown; }))
        named.at(k) = std::make_shared<const clusters>(all, id);
    }
  }

  /// Of listeners (0) or of utterances (1).
  [[nodiscard]] std::size_t count(std::size_t k) const {
    return named.at(k) ? named.at(k)->rows.size() : 0;
  }
  /// One listener alone says nothing about how listeners differ, and so for utterances.
  [[nodiscard]] bool has_effect(std::size_t k) const { return effects_wanted_ && count(k) > 1; }
  /// Of the listeners and of the utterances, taken over all systems.
  [[nodiscard]] std::array<double, 2> cluster_degrees_of_freedom() const {
    const auto of = [&](std::size_t k) {
      return named.at(k) ? static_cast<double>(count(k) + named.at(k)->loose.size()) - 1 : 0;
    };
    return {of(0), of(1)};
  }
  [[nodiscard]] bool has_effects() const { return has_effect(0) || has_effect(1); }
  void ignore_effects() { effects_wanted_ = false; }

  /// The smallest clusters.
  [[nodiscard]] clustering cells() const {
    return count(0) > 1 && count(1) > 1 ? clustering::both : clustering::none;
  }

  [[nodiscard]] std::shared_ptr<const clusters> clustered(clustering by) const {
    if (by == clustering::both) return std::make_shared<const clusters>(*named[0], *named[1]);
    if (by == clustering::none) return std::make_shared<const clusters>(row_count);
    return named.at(static_cast<std::size_t>(by));
  }

  /// Whether each such cluster holds whole blocks of ratings, and so both sides of their pairs.
  [[nodiscard]] bool holds_whole_pairs(clustering by) const {
    if (!paired) return true;
    if (by == clustering::listener) return shares_listener(*paired);
    if (by == clustering::utterance) return shares_utterance(*paired);
    return by == clustering::both && paired == pairing::within_listener_and_utterance;
  }

  void set_rows(std::vector<residual_row> all, std::size_t systems) {
    rows = std::move(all);
    totals = system_totals(rows, systems);
  }

  /// `apply_bread(sums, clustering)` turns the sums into covariances, in place.
  template <class ApplyBread>
  [[nodiscard]] crossed_covariances covariances(sum_detail wanted, std::size_t threads,
                                                ApplyBread apply_bread) const {
    std::vector<clustering> ways{cells()};
    for (const std::size_t k : {0U, 1U})
      if (has_effect(k)) ways.push_back(static_cast<clustering>(k));
    std::vector<cluster_sums> sums(ways.size());
    parallel_for(ways.size(), {row_count > 20'000 ? threads : 1}, [&](std::size_t k) {
      sums[k] = sum_clusters(*clustered(ways[k]), rows, totals, wanted);
    });
    crossed_covariances result{.totals = totals};
    for (std::size_t k = 0; k < ways.size(); ++k) {
      apply_bread(sums[k], ways[k]);
      (k == 0 ? result.cells : result.effects.at(static_cast<std::size_t>(ways[k])).emplace()) =
          std::move(sums[k]);
    }
    return result;
  }

  void count_support(std::size_t systems) {
    support.assign(systems, {math::infinity, false});
    for (const std::size_t k : {0U, 1U})
      if (has_effect(k)) add_support(*named.at(k));
  }

 private:
  void add_support(const clusters& grouped) {
    std::vector<double> heard_in(support.size());
    std::vector<std::size_t> last(support.size(), grouped.rows.size());
    const buckets<system_id> heard(grouped.rows.size(), [&](auto put) {
      for (std::size_t row = 0; row < rows.size(); ++row)
        for (const system_id i : {rows[row].system, rows[row].opponent})
          if (grouped.of[row] != unknown && i != unknown) put(grouped.of[row], i);
    });
    for (std::size_t g = 0; g < heard.size(); ++g)
      for (const system_id i : heard[g])
        heard_in[i] += static_cast<double>(std::exchange(last[i], g) != g);
    for (const std::uint32_t row : grouped.loose)
      for (const system_id i : {rows[row].system, rows[row].opponent})
        if (i != unknown) heard_in[i] = math::infinity;
    for (std::size_t i = 0; i < heard_in.size(); ++i)
      if (heard_in[i] > 0)
        support[i] = std::min(
            support[i], {heard_in[i], 2 * heard_in[i] <= static_cast<double>(grouped.rows.size())});
  }

  bool effects_wanted_ = true;
};

/// Adds the rows to evidence whose clusters are named.
PREFRANK_ON_USE
void add_vote_rows(evidence& data, const linearised_fit& fit, const vote_table& votes) {
  if (!data.has_effects()) return;
  std::vector<residual_row> rows;
  rows.reserve(votes.rows.size());
  for (const vote& v : votes.rows) {
    const bool within = v.count > 0 && fit.split.sets.of[v.a] == fit.split.sets.of[v.b];
    const vote_terms unmodelled{0, within ? 0.25 : 0.0};  // Still gives the degrees of freedom.
    rows.push_back({v.a, v.b, v.count, within && fit.terms ? fit.terms(v) : unmodelled});
  }
  data.set_rows(std::move(rows), votes.systems.size());
  data.count_support(votes.systems.size());
}

/// A rating's residual is the sum over all the pairs that it is in (its Hajek projection).
PREFRANK_ON_USE
evidence rating_evidence(const linearised_fit& fit, const rating_blocks& grouped, pairing how) {
  const std::size_t n = fit.ranked.scores.size();
  Eigen::MatrixXd slope = Eigen::MatrixXd::Zero(as_index(n), as_index(n));
  for (const pair_total& p : fit.split.within.pairs) {
    slope(p.a, p.b) = fit.terms({p.a, p.b, outcome::a}).residual;
    slope(p.b, p.a) = fit.terms({p.b, p.a, outcome::a}).residual;
  }
  const auto terms_of = [&](const rating& r, const rating_blocks::block& block, double weight) {
    vote_terms sum;
    for (const rating_cell& others : block) {
      const double up = slope(r.system, others.system);
      const double down = slope(others.system, r.system);
      sum.residual += weight * (share_beaten(r.score, others) * (up + down) - down);
      sum.information += weight * up * down;
    }
    return sum;
  };
  const double votes = grouped.mean_cell_size();
  std::vector<residual_row> rows;
  rows.reserve(grouped.ratings().size());
  for (const auto& block : grouped.blocks())
    for (const rating_cell& cell : block)
      for (std::size_t k = 0; k < cell.size(); ++k)
        rows.push_back({cell.system, unknown, 1,
                        k > 0 && cell[k].score == cell[k - 1].score
                            ? rows.back().terms
                            : terms_of(cell[k], block, votes / static_cast<double>(cell.size()))});
  evidence result;
  result.paired = how;
  result.name_clusters(grouped.ratings());
  result.set_rows(std::move(rows), n);
  result.count_support(n);
  return result;
}

}  // namespace prefrank::detail
