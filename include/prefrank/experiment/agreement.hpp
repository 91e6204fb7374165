// How well scores agree with a true ranking.
#pragma once

#include <span>
#include <vector>

#include "prefrank/aggregate/ranking.hpp"
#include "prefrank/core/buckets.hpp"
#include "prefrank/core/statistics.hpp"

namespace prefrank {

struct agreement {
  double lcc = 0;
  double srcc = 0;
};

/// `scores` go by the truth's system ids. The truth's components have no common scale, so each one
/// with at least two systems is measured apart, and the results are averaged.
inline agreement agreement_with(const ranking& truth, std::span<const double> scores) {
  detail::require(scores.size() == truth.scores.size(), "the truth is about other systems");
  const auto members = detail::group_positions(scores.size(), truth.components(),
                                               [&](system_id i) { return truth.component[i]; });
  std::vector<double> lcc;
  std::vector<double> srcc;
  for (std::size_t c = 0; c < members.size(); ++c) {
    if (members[c].size() < 2) continue;
    std::vector<double> x;
    std::vector<double> y;
    for (const system_id i : members[c]) {
      x.push_back(truth.scores[i]);
      y.push_back(scores[i]);
    }
    lcc.push_back(pearson(x, y));
    srcc.push_back(spearman(x, y, score_resolution));
  }
  return {mean(lcc), mean(srcc)};
}

/// Scores that say no more than an order, given best first.
inline std::vector<double> scores_of_order(std::span<const system_id> order) {
  std::vector<double> scores(order.size());
  for (std::size_t k = 0; k < order.size(); ++k) scores[order[k]] = -static_cast<double>(k);
  return scores;
}

}  // namespace prefrank
