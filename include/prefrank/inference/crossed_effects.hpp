// The variance components of many estimates at once, such as all scores and their gaps.
//
// A few listeners give a noisy excess for each system. But under crossed random effects, each
// excess is one variance of tastes times a factor that the design fixes. That variance is fitted to
// all systems. Each system's own excess then leans on the fitted one, as far as the systems stray
// from it by no more than chance, and gains degrees of freedom accordingly (after Smyth 2004).
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "prefrank/aggregate/dense.hpp"
#include "prefrank/core/on_use.hpp"
#include "prefrank/inference/cluster_sums.hpp"

namespace prefrank::detail {

/// Matrices here are square, or hold only their diagonal as one column.
PREFRANK_ON_USE
Eigen::VectorXd variances_of(const Eigen::MatrixXd& covariance) {
  return covariance.cols() == 1 ? Eigen::VectorXd(covariance)
                                : Eigen::VectorXd(covariance.diagonal());
}

/// Covariances of the estimates: cluster_sums, with the bread applied to `meat` and `model`.
struct crossed_covariances {
  Eigen::MatrixXd least{};  // No variance is reported below this.
  cluster_sums cells{};
  std::array<std::optional<cluster_sums>, 2> effects{};  // Of listeners, and of utterances.
  system_totals totals{};
  /// Whether `least` is exact for independent rows, as for votes. If not, the cells are in doubt.
  bool least_is_known = true;
  /// Whether effects can narrow an interval, as a listener's leniency does if all systems share it.
  bool effects_may_cancel = false;
  /// Where all systems share one effect of a cluster, pooling them shows no more than its clusters
  /// do.
  std::array<double, 2> most_degrees_of_freedom{math::infinity, math::infinity};
  /// By system: the set within which its score is centred. Needed only beside a `model`.
  std::vector<system_id> set_of{};

  /// A system that one cluster dominates has no residuals to show its effect. Scores that are
  /// centred on it carry that unseen effect, and a variance fitted to them would be far too small.
  /// So this centres each set on its other systems. It gives nothing where none is dominated.
  PREFRANK_ON_USE
  [[nodiscard]] std::optional<crossed_covariances> centred_on_visible() const {
    Eigen::ArrayXd visible = Eigen::ArrayXd::Ones(least.rows());
    for (const auto& effect : effects)
      if (effect) visible *= (effect->concentration.array() <= largest_leverage).cast<double>();
    if (cells.model.size() == 0 || visible.minCoeff() > 0) return std::nullopt;
    Eigen::MatrixXd centring(least.rows(), least.rows());
    for (system_id i = 0; i < set_of.size(); ++i) {
      for (system_id j = 0; j < set_of.size(); ++j)
        centring(i, j) = set_of[i] == set_of[j] ? -visible[j] : 0;
      centring.row(i) /= std::max(-centring.row(i).sum(), 1.0);
      centring(i, i) += 1;
    }
    crossed_covariances moved = *this;
    std::vector all{&moved.least, &moved.cells.meat, &moved.cells.model};
    for (auto& effect : moved.effects)
      if (effect) all.insert(all.end(), {&effect->meat, &effect->model});
    for (Eigen::MatrixXd* const covariance : all)
      *covariance = centring * *covariance * centring.transpose();
    return moved;
  }
};

/// One excess of all systems, fitted as a multiple of its shape.
struct pooled_excess {
  double multiple = 0;
  std::vector<double> borrowed;  // By system: the degrees of freedom that the others add.

  struct system_excess {
    double excess, shape, base, degrees_of_freedom;
  };

  pooled_excess() = default;
  explicit pooled_excess(const std::vector<system_excess>& all) : borrowed(all.size()) {
    constexpr double least_level = 0.25;  // Keeps the weights finite where effects cancel.
    const auto level = [&](const system_excess& s) {
      return std::max(s.base + multiple * s.shape, least_level * s.base);
    };
    std::vector<system_excess> used;
    std::ranges::copy_if(all, std::back_inserter(used),
                         [](const auto& s) { return s.base > 0 && s.degrees_of_freedom > 1e-6; });
    double precision = 0;
    for (int round = 0; round < 3; ++round) {
      double sum = 0;
      precision = 0;
      for (const system_excess& s : used) {
        const double weight = s.degrees_of_freedom * s.shape / (level(s) * level(s));
        sum += weight * s.excess;
        precision += weight * s.shape;
      }
      if (precision <= 0) return;
      multiple = sum / precision;
    }
    double misfit = 0;
    double weight = 0;
    for (const system_excess& s : used) {
      misfit += s.degrees_of_freedom / 2 * std::pow((s.excess - multiple * s.shape) / level(s), 2);
      weight += s.degrees_of_freedom / 2;
    }
    const auto count = static_cast<double>(used.size());
    const double free = 1 - 1 / count;  // Centred scores have one less.
    const double real_spread = std::max(misfit / free - count, 1e-9) / weight;
    for (std::size_t i = 0; i < all.size() && count > 1; ++i) {
      const double reach = level(all[i]) / std::max(all[i].shape, 1e-12 * all[i].base + 1e-300);
      borrowed[i] = std::clamp(free * precision * reach * reach - all[i].degrees_of_freedom, 0.0,
                               2 / real_spread);
    }
  }
};

class crossed_effects {
 public:
  PREFRANK_ON_USE
  explicit crossed_effects(crossed_covariances given)
      : given_(std::move(given)), own_least_(variances_of(given_.least)) {
    auto other = given_.centred_on_visible();
    if (other) std::swap(given_, *other);
    pool();
    if (other) given_ = std::move(*other);
  }

  /// Of estimate a, or with a second one, of their gap.
  [[nodiscard]] estimated_variance of(system_id a, system_id b = unknown) const {
    const contrast c = read(a, b);
    const auto blended = [&](std::size_t k) {
      const double lean = mixed(a, b, [&](system_id i) {
        const double borrowed = pooled_.at(k).borrowed[i];
        return borrowed / std::max(borrowed + own_degrees_of_freedom(k, i), 1e-300);
      });
      return lean * pooled_.at(k).multiple * c.shape.at(k) + (1 - lean) * c.excess.at(k);
    };
    const auto all_degrees_of_freedom = [&](std::size_t k) {
      return own_degrees_of_freedom(k, a) + pooled_.at(k).borrowed[a];
    };
    const double base = c.least + blended(cell_part);
    std::array<variance_part, part_count> parts{};
    parts[cell_part] = {base - c.least,
                        given_.least_is_known ? std::max(base - c.least, 0.0) : base,
                        all_degrees_of_freedom(cell_part)};
    const double correlation =
        given_.least_is_known ? usual_vote_correlation : usual_rating_correlation;
    for (std::size_t k = 0; k < cell_part; ++k) {
      if (!given_.effects.at(k)) continue;
      const double others_in_cluster = given_.totals.rows[a] * beyond_cells(k, a);
      const double cancelled = given_.effects_may_cancel ? std::max(-blended(k), 0.0) : 0;
      parts.at(k) =
          effect_part(blended(k), base, correlation * others_in_cluster * c.least + cancelled,
                      std::min(all_degrees_of_freedom(k), given_.most_degrees_of_freedom.at(k)));
    }
    return add_parts(c.least, parts);
  }

  /// The variance of a listener's (0) or an utterance's (1) effect on one system's score.
  [[nodiscard]] double effect_variance(std::size_t k) const {
    return std::max(pooled_.at(k).multiple, 0.0);
  }

 private:
  static constexpr std::size_t cell_part = 2;
  static constexpr std::size_t part_count = 3;
  /// As usual_vote_correlation. Ratings hold less noise than votes, so their effects weigh more.
  static constexpr double usual_rating_correlation = 0.05;

  struct contrast {
    double least = 0;
    std::array<double, part_count> excess{};
    std::array<double, part_count> shape{};
  };

  PREFRANK_ON_USE
  void pool() {
    const auto n = static_cast<system_id>(own_least_.size());
    const double negligible = 1e-14 * own_least_.maxCoeff();
    std::vector<contrast> own;
    own.reserve(n);
    for (system_id i = 0; i < n; ++i) own.push_back(read(i, unknown));
    // The cells come first. A base from each system's own would weigh large excesses down.
    for (const std::size_t k : {cell_part, std::size_t{0}, std::size_t{1}}) {
      const double inflation = 1 + std::max(pooled_[cell_part].multiple, 0.0);
      std::vector<pooled_excess::system_excess> all;
      all.reserve(n);
      for (system_id i = 0; i < n; ++i)
        all.push_back({own[i].excess.at(k), own[i].shape.at(k),
                       own[i].least > negligible ? inflation * own[i].least : 0,
                       own_degrees_of_freedom(k, i)});
      pooled_.at(k) = pooled_excess(all);
    }
  }

  [[nodiscard]] const cluster_sums& sums(std::size_t k) const {
    if (k == cell_part) return given_.cells;
    const auto& effect = given_.effects.at(k);
    return effect ? *effect : given_.cells;
  }
  [[nodiscard]] double own_degrees_of_freedom(std::size_t k, system_id i) const {
    return cluster_degrees_of_freedom(sums(k).concentration[i]);
  }
  [[nodiscard]] double beyond_cells(std::size_t k, system_id i) const {
    return std::max(sums(k).concentration[i] - given_.cells.concentration[i], 0.0);
  }

  /// A gap's value of something that each system has: the less certain system counts for more.
  [[nodiscard]] double mixed(system_id a, system_id b, const auto& value) const {
    if (b == unknown || own_least_[a] + own_least_[b] <= 0) return value(a);
    return (own_least_[a] * value(a) + own_least_[b] * value(b)) / (own_least_[a] + own_least_[b]);
  }

  [[nodiscard]] contrast read(system_id a, system_id b) const {
    const auto variance = [&](const Eigen::MatrixXd& covariance) {
      if (b != unknown) return gap_variance(covariance, a, b);
      return covariance(a, covariance.cols() == 1 ? 0 : a);
    };
    const auto clustered = [&](std::size_t k) {
      return clustered_variance{variance(sums(k).meat),
                                mixed(a, b, [&](system_id i) { return sums(k).concentration[i]; })};
    };
    contrast c{variance(given_.least),
               variance_components(clustered(0), clustered(1), clustered(cell_part))};
    c.excess[cell_part] -= c.least;
    c.shape[cell_part] = c.least;
    const auto n = static_cast<double>(own_least_.size());
    for (std::size_t k = 0; k < cell_part; ++k) {
      if (!given_.effects.at(k)) continue;
      if (given_.cells.model.size() > 0) {
        c.shape.at(k) = std::max(variance(sums(k).model) - variance(given_.cells.model), 0.0);
        continue;
      }
      // As if a system's opponents were spread evenly over its clusters.
      c.shape.at(k) =
          c.least * n / std::max(n - 1, 1.0) * mixed(a, b, [&](system_id i) {
            return given_.totals.information[i] *
                   (given_.effects_may_cancel ? sums(k).concentration[i] : beyond_cells(k, i));
          });
    }
    return c;
  }

  crossed_covariances given_;
  Eigen::VectorXd own_least_;
  std::array<pooled_excess, part_count> pooled_;
};

}  // namespace prefrank::detail
