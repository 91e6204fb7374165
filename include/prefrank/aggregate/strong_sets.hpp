// Scores where maximum likelihood does not exist, because some group never lost or never won.
//
// Scores are fitted within each strong set from its own votes alone. The sets are then moved as
// rigid blocks, to fit the votes between them with half a vote added to each side of each pair of
// sets. So an undefeated system gets a finite score, and does not disturb the gaps among the rest.
#pragma once

#include <vector>

#include "prefrank/aggregate/laplacian.hpp"
#include "prefrank/aggregate/newton.hpp"

namespace prefrank::detail {

/// Maximises a likelihood of score gaps. `shape_at(x, shape)` fills in its shape at x.
template <class ShapeAt>
Eigen::VectorXd maximise_gaps(const tally& totals, const partition& groups, ShapeAt shape_at) {
  laplacian_solver solver(totals, groups);
  local_shape shape;
  step_limit limit;
  return newton_maximise(
      Eigen::VectorXd::Zero(static_cast<Eigen::Index>(totals.systems)),
      [&](const Eigen::VectorXd& x) {
        shape_at(x, shape);
        return shape.value;
      },
      [&](double tolerance) {
        solver.set_weights(shape.weights);
        return limit(totals, solver.solve(shape.gradient, tolerance));
      });
}

/// A tally split into the pairs within strong sets and those that cross between them.
struct split_tally {
  partition sets;
  tally within;
  std::vector<pair_total> crossing;  // With the half votes added.
  tally between;                     // The same, summed for each pair of sets, without them.
  partition linked;                  // The connected groups of `between`.

  static split_tally by_strong_set(tally totals) {
    partition groups = strong_sets(totals);
    return {std::move(totals), std::move(groups)};
  }

  /// Nothing crosses, for a model that has an estimate whoever won.
  static split_tally by_component(tally totals) {
    partition groups = connected_groups(totals);
    return {std::move(totals), std::move(groups)};
  }

  split_tally(tally totals, partition groups) : sets(std::move(groups)), within(std::move(totals)) {
    vote_table set_votes{{name_table::numbered("", sets.count)}};
    if (sets.count > 1) {
      std::erase_if(within.pairs, [&](const pair_total& p) {
        if (sets.of[p.a] == sets.of[p.b]) return false;
        crossing.push_back(p);
        set_votes.rows.push_back({.a = sets.of[p.a], .b = sets.of[p.b], .count = p.votes()});
        return true;
      });
    }
    between = tally_of(set_votes);
    linked = connected_groups(between);
    for (pair_total& p : crossing) {
      const double extra = 0.5 * p.votes() / between.pairs[link_of(p)].votes();
      p.wins += extra;
      p.losses += extra;
    }
  }

  /// The position in `between` of a crossing pair.
  [[nodiscard]] std::size_t link_of(const pair_total& p) const {
    return between.position(sets.of[p.a], sets.of[p.b]);
  }
};

/// The votes of a crossing pair. Its winner had to clear `hurdle`: the top grade's threshold.
template <link_function Link>
log_terms crossing_terms(const Link& link, const pair_total& p, double gap, double hurdle) {
  return binomial_terms(link, p.wins, p.losses, gap + (p.wins > p.losses ? -hurdle : hurdle));
}

/// Adds each set's offset to scores that were fitted within the sets.
template <link_function Link>
void place_sets(const Link& link, const split_tally& split, Eigen::VectorXd& scores,
                double hurdle = 0) {
  if (split.crossing.empty()) return;
  const auto& set = split.sets.of;
  std::vector<std::size_t> links;
  links.reserve(split.crossing.size());
  for (const pair_total& p : split.crossing) links.push_back(split.link_of(p));
  const Eigen::VectorXd offset =
      maximise_gaps(split.between, split.linked, [&](const Eigen::VectorXd& x, local_shape& shape) {
        shape.clear(x.size(), split.between.pairs.size());
        for (std::size_t e = 0; e < links.size(); ++e) {
          const pair_total& p = split.crossing[e];
          const double gap = scores[p.a] + x[set[p.a]] - scores[p.b] - x[set[p.b]];
          shape.add(links[e], set[p.a], set[p.b], crossing_terms(link, p, gap, hurdle));
        }
      });
  for (system_id i = 0; i < set.size(); ++i) scores[i] += offset[set[i]];
}

}  // namespace prefrank::detail
