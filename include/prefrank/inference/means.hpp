// Mean ratings and mean grades, with 95% intervals that allow for listeners and utterances.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "prefrank/core/distributions.hpp"
#include "prefrank/core/on_use.hpp"
#include "prefrank/inference/difference.hpp"
#include "prefrank/inference/evidence.hpp"

namespace prefrank {

namespace detail {

/// So many equal values in one of the groups whose means are wanted.
struct grouped_value {
  std::uint32_t group = 0;
  utterance_id utterance = unknown;
  listener_id listener = unknown;
  double value = 0;
  double count = 1;
};

/// By group. A group with fewer than two values has no interval.
PREFRANK_ON_USE
std::vector<interval> group_means(const std::vector<grouped_value>& values, std::size_t groups,
                                  bool cluster, std::size_t threads) {
  Eigen::ArrayXd count = Eigen::ArrayXd::Zero(as_index(groups));
  Eigen::ArrayXd mean = count;
  for (const grouped_value& v : values) {
    count[v.group] += v.count;
    mean[v.group] += v.count * v.value;
  }
  mean /= count;
  std::vector<residual_row> rows;
  rows.reserve(values.size());
  double noise = 0;
  for (const grouped_value& v : values) {
    const double residual = v.count > 0 ? v.value - mean[v.group] : 0;
    rows.push_back({v.group, unknown, v.count, {residual, 1}});
    noise += v.count * residual * residual / count.sum();
  }
  std::vector<interval> means(groups);
  for (std::uint32_t g = 0; g < groups; ++g) means[g].estimate = mean[g];
  if (noise < 1e-20) return means;

  evidence data;
  data.row_count = values.size();
  if (cluster) data.name_clusters(values);
  data.set_rows(std::move(rows), groups);
  const Eigen::ArrayXd bread = count.max(1e-100).inverse().square();
  crossed_covariances all =
      data.covariances(sum_detail::diagonal, threads,
                       [&](cluster_sums& sums, clustering) { sums.meat.array() *= bread; });
  // Equal values do not show that there is no noise: one more could have strayed as others do.
  all.least = all.cells.meat.array().max(noise * bread);
  all.least_is_known = false;
  all.most_degrees_of_freedom = data.cluster_degrees_of_freedom();
  const crossed_effects effects(std::move(all));
  for (std::uint32_t g = 0; g < groups; ++g) {
    if (count[g] < 2) continue;
    const auto [variance, degrees_of_freedom] = effects.of(g);
    const double se = std::sqrt(variance);
    const double reach = t_quantile(0.975, std::min(degrees_of_freedom, count[g] - 1)) * se;
    means[g] = {mean[g], se, mean[g] - reach, mean[g] + reach};
  }
  return means;
}

}  // namespace detail

/// Each system's mean rating, such as its MOS, by system id. Without `cluster`, ratings are taken
/// as independent, which gives the textbook t interval.
PREFRANK_ON_USE
std::vector<interval> mean_ratings(const rating_table& ratings, bool cluster = true,
                                   std::size_t threads = 0) {
  std::vector<detail::grouped_value> values;
  values.reserve(ratings.rows.size());
  for (const rating& r : ratings.rows)
    values.push_back({r.system, r.utterance, r.listener, r.score});
  return detail::group_means(values, ratings.systems.size(), cluster, threads);
}

}  // namespace prefrank
