// The meat of a cluster-robust sandwich: the sum over clusters g of u_g u_g', where u_g adds up the
// residuals of one listener's votes, or of one utterance's.
//
// A fit follows its own data, which shrinks residuals. So each is divided by sqrt(1 - leverage),
// with the cluster's share of the two systems' information as the leverage (after Fay and Graubard
// 2001). On a balanced design that is the factor G / (G - 1).
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "prefrank/aggregate/linearised_fit.hpp"
#include "prefrank/core/random.hpp"

namespace prefrank::detail {

enum class clustering : std::uint8_t { listener, utterance, both, none };

/// Rows grouped by listener, by utterance, or by both at once.
struct clusters {
  buckets<> rows;
  std::vector<std::uint32_t> loose;  // Rows with an unknown id. Their votes are independent.

  /// A row has a listener and an utterance.
  template <class Row>
  clusters(const std::vector<Row>& all, clustering by) {
    std::vector<std::uint64_t> keys;
    std::vector<std::uint32_t> cluster(all.size(), unknown);
    hash_index index;
    for (std::uint32_t row = 0; row < all.size(); ++row) {
      const std::uint64_t listener = by == clustering::utterance ? 0 : all[row].listener;
      const std::uint64_t utterance = by == clustering::listener ? 0 : all[row].utterance;
      if (by == clustering::none || listener == unknown || utterance == unknown) {
        loose.push_back(row);
        continue;
      }
      const std::uint64_t key = listener << 32U | utterance;
      cluster[row] = index.find_or_add(random_engine::mix(key), keys.size(),
                                       [&](std::uint32_t g) { return keys[g] == key; });
      if (cluster[row] == keys.size()) keys.push_back(key);
    }
    rows =
        group_positions(all.size(), keys.size(), [&](std::uint32_t row) { return cluster[row]; });
  }
};

struct cluster_sums {
  Eigen::MatrixXd meat;     // Square, or only its diagonal as one column.
  Eigen::VectorXd total;    // Each system's information.
  Eigen::VectorXd freedom;  // Satterthwaite's, from how evenly the clusters share it.
};

/// The sum of one cluster's values for each system, with a list of the systems that it touches.
class sparse_sum {
 public:
  explicit sparse_sum(std::size_t systems) : values_(systems), listed_(systems) {}

  void add(system_id i, double value) {
    if (std::exchange(listed_[i], 1) == 0) touched_.push_back(i);
    values_[i] += value;
  }
  void clear() {
    for (const system_id i : touched_) values_[i] = listed_[i] = 0;
    touched_.clear();
  }
  double operator[](system_id i) const { return values_[i]; }
  [[nodiscard]] const std::vector<system_id>& touched() const { return touched_; }

  /// meat += weight * u u'.
  void add_square_to(Eigen::MatrixXd& meat, double weight) const {
    for (const system_id j : touched_) {
      if (meat.cols() == 1) {
        meat(j, 0) += weight * values_[j] * values_[j];
      } else {
        for (const system_id i : touched_) meat(i, j) += weight * values_[i] * values_[j];
      }
    }
  }

 private:
  std::vector<double> values_;
  std::vector<std::uint8_t> listed_;
  std::vector<system_id> touched_;
};

/// `visit(row, f)` calls f(a, b, terms) for each comparison of one of a row's `count(row)` copies.
template <class Visit, class Count>
cluster_sums sum_clusters(const clusters& grouped, std::size_t systems, bool square, Visit visit,
                          Count count) {
  const Eigen::Index n = as_index(systems);
  cluster_sums sums{Eigen::MatrixXd::Zero(n, square ? n : 1), Eigen::VectorXd::Zero(n), {}};
  const auto each_cluster = [&](auto action) {
    for (std::size_t g = 0; g < grouped.rows.size(); ++g) action(grouped.rows[g], false);
    for (const std::uint32_t& row : grouped.loose) action(std::span(&row, 1), true);
  };
  each_cluster([&](std::span<const std::uint32_t> rows, bool /*loose*/) {
    for (const std::uint32_t row : rows)
      visit(row, [&](system_id a, system_id b, vote_terms t) {
        for (const system_id i : {a, b}) sums.total[i] += count(row) * t.information;
      });
  });
  Eigen::VectorXd squares = Eigen::VectorXd::Zero(n);
  sparse_sum share(systems);
  sparse_sum residual(systems);
  each_cluster([&](std::span<const std::uint32_t> rows, bool loose) {
    const double copies = loose ? count(rows[0]) : 1;  // Each a cluster of its own.
    const auto each_comparison = [&](auto action) {
      for (const std::uint32_t row : rows)
        visit(row, [&](system_id a, system_id b, vote_terms t) {
          action(a, b, t, loose ? 1 : count(row));
        });
    };
    each_comparison([&](system_id a, system_id b, vote_terms t, double weight) {
      for (const system_id i : {a, b})
        share.add(i, sums.total[i] > 0 ? weight * t.information / sums.total[i] : 0);
    });
    each_comparison([&](system_id a, system_id b, vote_terms t, double weight) {
      const double r =
          weight * t.residual / std::sqrt(1 - std::min((share[a] + share[b]) / 2, 0.75));
      residual.add(a, r);
      residual.add(b, -r);
    });
    residual.add_square_to(sums.meat, copies);
    for (const system_id i : share.touched()) squares[i] += copies * share[i] * share[i];
    share.clear();
    residual.clear();
  });
  sums.freedom = (squares.array().max(1e-12).inverse() - 1).max(1);
  return sums;
}

}  // namespace prefrank::detail
