// The variances of scores and of their gaps. They add up from three sources: the votes within
// strong sets, which clustering may widen; the placing of those sets; and the fitting of other
// parameters.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "prefrank/core/on_use.hpp"
#include "prefrank/inference/bootstrap.hpp"
#include "prefrank/inference/evidence.hpp"
#include "prefrank/inference/gap_covariance.hpp"
#include "prefrank/inference/selection_bias.hpp"

namespace prefrank::detail {

class score_errors {
 public:
  struct settings {
    const std::vector<double>& anchor_weights;
    const std::optional<bootstrap_plan>& bootstrap;
    system_id base;  // With many systems, only the gaps to this one get their covariance.
    std::uint64_t seed;
    bool fixed_design;
    std::size_t threads;
  };

  score_errors() = default;

  PREFRANK_ON_USE
  score_errors(const linearised_fit& fit, const evidence& data, const settings& given)
      : base_(given.base) {
    const split_tally& split = fit.split;
    const std::vector<double> plain_mean;
    const gap_information within{split.within, fit.within_information, split.sets, plain_mean};
    const gap_information between{split.between, fit.between_information, split.linked,
                                  given.anchor_weights};
    if (given.bootstrap || fit.bread.size() + fit.parameter_covariance.size() > 0 ||
        split.within.systems <= max_exact_systems) {
      exactly(fit, data, within, between, given);
    } else {
      by_sampling(fit, data, within, between, given);
    }
    // A half vote may not claim more than a system's own clusters can show.
    for (system_id i = 0; i < data.support.size(); ++i)
      if (given.anchor_weights[split.sets.of[i]] <= 1)
        degrees_of_freedom_[i] =
            std::min(degrees_of_freedom_[i], std::max(data.support[i].first - 1, 1.0));
    for (system_id i = 0; i < data.ratings_of.size(); ++i)
      degrees_of_freedom_[i] = std::min(degrees_of_freedom_[i], data.ratings_of[i] - 1);
  }

  [[nodiscard]] double variance(system_id i) const { return variance_[i]; }

  [[nodiscard]] double gap_variance(system_id a, system_id b) const {
    if (to_base_.size() == 0) return gap_variances_(a, b);
    if (a != base_ && b != base_) return variance_[a] + variance_[b];
    return to_base_[a + b - base_] * (variance_[a] + variance_[b]) / (least_[a] + least_[b]);
  }

  /// How far adaptive selection has probably pushed a score.
  [[nodiscard]] double bias(system_id i) const { return bias_.size() > 0 ? bias_[i] : 0; }
  [[nodiscard]] double degrees_of_freedom(system_id i) const { return degrees_of_freedom_[i]; }
  [[nodiscard]] bool biased() const { return bias_.size() > 0; }
  [[nodiscard]] double design_effect() const { return design_effect_; }
  [[nodiscard]] const std::array<double, 2>& effect_variances() const { return effects_; }
  /// The relative error of the least certain standard error, if they were sampled.
  [[nodiscard]] std::optional<double> sampling_error() const { return sampling_error_; }

 private:
  /// The exact shape of the effects costs a pass over the systems for each vote.
  static constexpr Eigen::Index most_systems_with_model = 128;

  /// `least` is for independent votes. Ratings have no such formula, so there it is scaled to the
  /// noise of their cells. Returns nothing if the votes are taken as independent.
  template <class ApplyBread>
  std::optional<crossed_effects> widen(Eigen::MatrixXd& least, const evidence& data,
                                       const partition& sets, sum_detail wanted, double dispersion,
                                       std::size_t threads, ApplyBread apply_bread) {
    degrees_of_freedom_.setConstant(least.rows(), math::infinity);
    variance_ = variances_of(least);
    if (data.rows.empty()) return std::nullopt;
    crossed_covariances all = data.covariances(wanted, threads, apply_bread);
    const double independent = std::max(variance_.sum(), 1e-300);
    const double cells = std::max(variances_of(all.cells.meat).sum(), 0.0);
    if (data.paired) {
      all.least_is_known = false;
      // A single rating's residual also holds its opponents' noise, which at most doubles it.
      all.effects_may_cancel = !data.holds_whole_pairs(data.cells());
      if (all.effects_may_cancel) all.most_degrees_of_freedom = data.cluster_degrees_of_freedom();
      const double information = data.totals.information.sum();
      dispersion = (cells / independent / (all.effects_may_cancel ? 2 : 1) * information + 1) /
                   (information + 1);
      least *= dispersion;
    }
    all.least = least;
    all.set_of = sets.of;
    all.totals.information /= dispersion;
    crossed_effects effects(std::move(all));
    for (system_id i = 0; i < variance_.size(); ++i) {
      const estimated_variance found = effects.of(i);
      variance_[i] = found.variance;
      degrees_of_freedom_[i] = found.degrees_of_freedom;
    }
    design_effect_ =
        std::max(1.0, variance_.sum() / std::max(data.paired ? cells : independent, 1e-300));
    effects_ = {effects.effect_variance(0), effects.effect_variance(1)};
    return effects;
  }

  PREFRANK_ON_USE
  void exactly(const linearised_fit& fit, const evidence& data, const gap_information& within,
               const gap_information& between, const settings& given) {
    const auto& bootstrap = given.bootstrap;
    const partition& sets = fit.split.sets;
    const Eigen::MatrixXd bread =
        fit.bread.size() > 0 || !fit.terms ? fit.bread : within.covariance();
    if (fit.bread.size() == 0 && fit.terms && !given.fixed_design)
      bias_ = selection_bias(fit, bread);
    const auto from_meat = [&](const Eigen::MatrixXd& meat, const Eigen::MatrixXd& response) {
      Eigen::MatrixXd covariance = sandwich(response, meat);
      centre_covariance(covariance, sets.of);
      return covariance;
    };
    Eigen::MatrixXd least;
    if (bootstrap) least = bootstrap->covariance(clustering::none, sets);
    // Reweighting moves nothing where all votes are ties, and the formula must then stand in.
    if (!bootstrap || (fit.terms && least.trace() < 1e-12)) {
      if (!fit.within_noise.empty()) {
        least = from_meat(dense_laplacian(within.totals, fit.within_noise), bread);
      } else {
        least =
            fit.dispersion * (fit.bread.size() > 0
                                  ? from_meat(dense_laplacian(within.totals, within.weights), bread)
                                  : bread);
      }
    }
    // A single rating moves its own system, and each opponent by that one's share of its pairs.
    Eigen::MatrixXd rating_bread;
    if (data.paired)
      rating_bread = bread * dense_laplacian(within.totals, within.weights) *
                     data.totals.information.cwiseMax(1e-300).cwiseInverse().asDiagonal();
    const bool with_model = !bootstrap && !data.paired && bread.rows() <= most_systems_with_model;
    const auto effects = widen(
        least, data, sets, with_model ? sum_detail::with_model : sum_detail::square, fit.dispersion,
        given.threads, [&](cluster_sums& sums, clustering by) {
          if (with_model) sums.model = from_meat(sums.model, bread);
          if (!bootstrap) {
            sums.meat = from_meat(sums.meat, data.holds_whole_pairs(by) ? bread : rating_bread);
          } else {
            sums.meat = by == clustering::none ? least : bootstrap->covariance(by, sets);
          }
        });

    Eigen::MatrixXd rest = Eigen::MatrixXd::Zero(least.rows(), least.cols());
    if (!between.weights.empty()) rest = design_effect_ * between.covariance()(sets.of, sets.of);
    if (fit.parameter_covariance.size() > 0 && !bootstrap)
      rest += fit.parameter_covariance;  // A bootstrap refits those too.
    variance_ += rest.diagonal();
    set_gap_variances(effects, least, rest);
  }

  PREFRANK_ON_USE
  void set_gap_variances(const std::optional<crossed_effects>& effects,
                         const Eigen::MatrixXd& least, const Eigen::MatrixXd& rest) {
    gap_variances_.setZero(least.rows(), least.cols());
    for (system_id b = 0; b < least.rows(); ++b)
      for (system_id a = 0; a < b; ++a)
        gap_variances_(a, b) = gap_variances_(b, a) =
            (effects ? effects->of(a, b).variance : detail::gap_variance(least, a, b)) +
            detail::gap_variance(rest, a, b);
  }

  /// Clustering is judged system by system here, as if each opponent's score were known.
  PREFRANK_ON_USE
  void by_sampling(const linearised_fit& fit, const evidence& data, const gap_information& within,
                   const gap_information& between, const settings& given) {
    const auto& set = fit.split.sets.of;
    const sampled_variances inner = sample_variances(within, base_, given.seed);
    const sampled_variances outer = sample_variances(between, set[base_], given.seed);
    Eigen::MatrixXd least = fit.dispersion * inner.own;
    widen(least, data, fit.split.sets, sum_detail::diagonal, fit.dispersion, given.threads,
          [&](cluster_sums& sums, clustering /*by*/) {
            sums.meat.array() *= inner.own.array() / data.totals.information.array().max(1e-300);
          });
    least_ = fit.dispersion * inner.own + design_effect_ * outer.own(set);
    variance_ += design_effect_ * outer.own(set);
    to_base_ = fit.dispersion * inner.to_base + design_effect_ * outer.to_base(set);
    sampling_error_ = std::max(inner.relative_error, outer.relative_error);
  }

  Eigen::MatrixXd gap_variances_;
  Eigen::VectorXd least_;  // Where errors are sampled: the variances for independent votes.
  Eigen::VectorXd variance_;
  std::array<double, 2> effects_{};
  Eigen::VectorXd degrees_of_freedom_;
  Eigen::VectorXd bias_;
  Eigen::VectorXd to_base_;
  system_id base_ = 0;
  double design_effect_ = 1;
  std::optional<double> sampling_error_;
};

}  // namespace prefrank::detail
