// The Bayesian bootstrap (Rubin 1981): refit with a random exponential weight on each cluster.
// Unlike resampling, it never drops a pair, so every refit has the same components and strong sets.
#pragma once

#include <boost/random/gamma_distribution.hpp>
#include <functional>
#include <memory>
#include <vector>

#include "prefrank/aggregate/linearised_fit.hpp"
#include "prefrank/core/on_use.hpp"
#include "prefrank/core/parallel.hpp"
#include "prefrank/inference/clusters.hpp"

namespace prefrank::detail {

struct bootstrap_plan {
  std::function<ranking(const vote_table&)> aggregate;
  const vote_table* votes;
  std::function<std::shared_ptr<const clusters>(clustering)> clustered;
  std::size_t replicates;
  std::uint64_t seed;
  parallel_options parallel;

  static void check(std::size_t replicates, std::size_t systems) {
    require(replicates >= 20 && replicates <= 100'000, "a bootstrap takes 20 to 100000 replicates");
    require_systems_within(max_dense_systems, systems, "a bootstrap");
  }

  /// The covariance of the scores, each taken against the mean of its set.
  PREFRANK_ON_USE
  [[nodiscard]] Eigen::MatrixXd covariance(clustering by, const partition& sets) const {
    const auto kept = clustered(by);
    const clusters& grouped = *kept;
    const double total = votes->total();
    Eigen::MatrixXd draws(as_index(sets.of.size()), as_index(replicates));
    parallel_for(replicates, parallel, [&](std::size_t k) {
      std::vector<double> scores =
          aggregate(reweighted(grouped, total, random_engine{seed, stream::resample, by, k}))
              .scores;
      centre(scores, sets.of);
      draws.col(as_index(k)) = Eigen::Map<const Eigen::VectorXd>(scores.data(), draws.rows());
    });
    draws.colwise() -= Eigen::VectorXd(draws.rowwise().mean());
    // Weights on G clusters give (G - 1) / (G + 1) of the variance of a mean.
    auto count = static_cast<double>(grouped.rows.size());
    for (const std::uint32_t row : grouped.loose) count += votes->rows[row].count;
    const double correction = count > 1 ? (count + 1) / (count - 1) : 1;
    const Eigen::MatrixXd turned = draws.transpose();
    return Eigen::MatrixXd(draws * turned) * (correction / static_cast<double>(replicates - 1));
  }

 private:
  PREFRANK_ON_USE
  [[nodiscard]] vote_table reweighted(const clusters& grouped, double total,
                                      random_engine random) const {
    const auto weight = [&](double copies) {
      return copies > 0 ? std::max(boost::random::gamma_distribution<double>{copies}(random),
                                   1e-6 * copies)
                        : 0;
    };
    std::vector<double> shared(grouped.rows.size());
    for (double& w : shared) w = weight(1);
    vote_table table = *votes;
    double sum = 0;
    for (std::size_t row = 0; vote & v : table.rows) {
      const std::uint32_t g = grouped.of[row++];
      sum += v.count = g == unknown ? weight(v.count) : v.count * shared[g];
    }
    const double scale = total / std::max(sum, 1e-300);
    for (vote& v : table.rows) v.count *= scale;
    return table;
  }
};

}  // namespace prefrank::detail
