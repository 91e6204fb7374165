// The middle of a cluster-robust sandwich: the sum over clusters g of u_g u_g', where u_g adds up
// the residuals of one listener's rows, or of one utterance's.
//
// A fit follows its own data, which shrinks residuals. So each is divided by sqrt(1 - leverage),
// with the cluster's share of the systems' information as the leverage (after Fay and Graubard
// 2001). On a balanced design that is the factor G / (G - 1).
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "prefrank/aggregate/linearised_fit.hpp"
#include "prefrank/inference/clusters.hpp"
#include "prefrank/inference/variance_components.hpp"

namespace prefrank::detail {

/// A row of data, as a fit sees it. A rating has no opponent.
struct residual_row {
  system_id system = 0;
  system_id opponent = unknown;
  double count = 1;
  vote_terms terms{};  // Of one copy.
};

struct system_totals {
  Eigen::VectorXd information;
  Eigen::VectorXd rows;

  system_totals() = default;
  system_totals(std::span<const residual_row> all, std::size_t systems)
      : information(Eigen::VectorXd::Zero(as_index(systems))), rows(information) {
    for (const residual_row& row : all)
      for (const system_id i : {row.system, row.opponent})
        if (i != unknown && row.terms.information > 0) {
          information[i] += row.count * row.terms.information;
          rows[i] += row.count;
        }
  }
};

/// How much of the sums is wanted. Each costs more than the one before.
enum class sum_detail : std::uint8_t { diagonal, square, with_model };

struct cluster_sums {
  Eigen::MatrixXd meat;  // Square, or only its diagonal as one column.
  /// By system: the sum of its clusters' squared shares. G equal clusters give 1 / G.
  Eigen::VectorXd concentration;
  /// What the meat would gain if each cluster had its own taste for each system, of variance 1.
  /// That is the sum of the squares of the clusters' information matrices.
  Eigen::MatrixXd model{};
};

/// Adds clusters one at a time, in work that follows the systems that each one touches.
class cluster_adder {
 public:
  cluster_adder(const Eigen::VectorXd& information, sum_detail wanted)
      : systems_(static_cast<std::size_t>(information.size())), touched_(systems_.size() + 1) {
    const Eigen::Index n = information.size();
    sums_.meat.setZero(n, wanted == sum_detail::diagonal ? 1 : n);
    sums_.concentration.setZero(n);
    if (wanted == sum_detail::with_model) {
      sums_.model.setZero(n, n);
      own_information_.setZero(n, n);
    }
    for (std::size_t i = 0; i < systems_.size(); ++i)
      if (const double all = information[as_index(i)]; all > 0) systems_[i].per_total = 1 / all;
  }

  /// So many clusters of these rows.
  void add(std::span<const residual_row> rows, double copies) {
    std::size_t count = 0;
    const auto inform = [&](system_id i, double information) {
      system_sums& s = systems_[i];
      touched_[count] = i;
      count += std::exchange(s.touched, 1U) ^ 1U;
      s.share += information * s.per_total;
    };
    for (const residual_row& row : rows) {
      inform(row.system, row.count * row.terms.information);
      if (row.opponent != unknown) inform(row.opponent, row.count * row.terms.information);
    }
    for (const residual_row& row : rows) {
      const double residual = row.count * row.terms.residual / std::sqrt(1 - leverage(row));
      systems_[row.system].residual += residual;
      if (row.opponent != unknown) systems_[row.opponent].residual -= residual;
    }
    if (sums_.model.size() > 0) add_model(rows, copies);
    close(std::span(touched_).first(count), copies);
  }

  cluster_sums finish() { return std::move(sums_); }

 private:
  struct system_sums {
    double per_total = 0;
    double share = 0;  // This and the rest are of the present cluster.
    double residual = 0;
    std::uint32_t touched = 0;
  };

  /// Of two systems, the one with less information counts for more: its score follows the votes.
  [[nodiscard]] double leverage(const residual_row& row) const {
    const system_sums& a = systems_[row.system];
    const system_sums& b = systems_[row.opponent == unknown ? row.system : row.opponent];
    return std::min((a.share * a.per_total + b.share * b.per_total) /
                        std::max(a.per_total + b.per_total, 1e-300),
                    largest_leverage);
  }

  /// For votes. I I is the sum over pairs of weight (I_a - I_b) (e_a - e_b)', by columns of I.
  void add_model(std::span<const residual_row> rows, double copies) {
    const auto add_pair = [](Eigen::MatrixXd& matrix, const residual_row& row, double weight) {
      matrix(row.system, row.system) += weight;
      matrix(row.opponent, row.opponent) += weight;
      matrix(row.system, row.opponent) -= weight;
      matrix(row.opponent, row.system) -= weight;
    };
    if (rows.size() == 1) {
      const double weight = rows[0].count * rows[0].terms.information;
      add_pair(sums_.model, rows[0], 2 * copies * weight * weight);
      return;
    }
    Eigen::MatrixXd& own = own_information_;
    pairs_.clear();
    for (const residual_row& row : rows) {
      const double weight = row.count * row.terms.information;
      if (weight > 0 && own(row.system, row.opponent) == 0)
        pairs_.push_back({row.system, row.opponent});
      if (weight > 0) add_pair(own, row, weight);
    }
    for (const auto [a, b] : pairs_) {
      const double weight = -copies * own(a, b);
      sums_.model.col(a) += weight * (own.col(a) - own.col(b));
      sums_.model.col(b) -= weight * (own.col(a) - own.col(b));
    }
    for (const auto [a, b] : pairs_) own(a, a) = own(b, b) = own(a, b) = own(b, a) = 0;
  }

  void close(std::span<const system_id> touched, double copies) {
    for (const system_id j : touched) {
      const double weight = copies * systems_[j].residual;
      if (sums_.meat.cols() == 1) {
        sums_.meat(j, 0) += weight * systems_[j].residual;
      } else {
        for (const system_id i : touched) sums_.meat(i, j) += weight * systems_[i].residual;
      }
    }
    for (const system_id i : touched) {
      sums_.concentration[i] += copies * systems_[i].share * systems_[i].share;
      systems_[i] = {systems_[i].per_total};
    }
  }

  cluster_sums sums_;
  std::vector<system_sums> systems_;
  std::vector<system_id> touched_;
  Eigen::MatrixXd own_information_;  // Zero between clusters.
  std::vector<system_pair> pairs_;
};

inline cluster_sums sum_clusters(const clusters& grouped, std::span<const residual_row> rows,
                                 const system_totals& totals, sum_detail wanted) {
  cluster_adder adder(totals.information, wanted);
  // Rows lie far apart. Fetched many at a time, their waits for memory overlap.
  std::vector<residual_row> fetched;
  for (std::size_t g = 0; g < grouped.rows.size();) {
    fetched.clear();
    std::size_t end = g;
    for (; end < grouped.rows.size() && fetched.size() < 1024; ++end)
      for (const std::uint32_t row : grouped.rows[end]) fetched.push_back(rows[row]);
    for (std::span<const residual_row> rest = fetched; g < end;
         rest = rest.subspan(grouped.rows[g++].size()))
      adder.add(rest.first(grouped.rows[g].size()), 1);
  }
  for (const std::uint32_t k : grouped.loose) {  // Each copy is a cluster of its own.
    residual_row row = rows[k];
    const double copies = std::exchange(row.count, 1);
    adder.add({&row, 1}, copies);
  }
  return adder.finish();
}

}  // namespace prefrank::detail
