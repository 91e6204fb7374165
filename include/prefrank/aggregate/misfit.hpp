// How far the pairs' results stray from a fitted model, beyond chance.
#pragma once

#include <algorithm>
#include <cmath>

namespace prefrank::detail {

/// Estimates tau^2, the variance of an effect that each pair adds to its gap. With k votes of
/// information w and leverage h, a pair's squared Pearson residual has mean
///
///   (1 - h) (1 + (k - 1) w tau^2).
class pair_effect_estimate {
 public:
  /// Until the votes say more, tau^2 is taken as `expected`, give or take sqrt(2 / 500) = 0.06.
  explicit pair_effect_estimate(double expected = first_guess) : excess_(scale_ * expected) {}

  /// `misfit` is the pair's squared Pearson residual, and `gap_variance` that of its fitted gap.
  void add(double k, double misfit, double information, double gap_variance) {
    if (k < 2 || !std::isfinite(misfit)) return;
    const double free = 1 - std::min(1.0, k * information * gap_variance);
    const double slope = (k - 1) * information * free;
    const double weight = slope / ((1 + slope * first_guess) * (1 + slope * first_guess));
    excess_ += weight * (misfit - free);
    scale_ += weight * slope;
  }

  [[nodiscard]] double variance() const { return std::max(0.0, excess_ / scale_); }

 private:
  static constexpr double first_guess = 0.03;
  double scale_ = 500;
  double excess_;
};

}  // namespace prefrank::detail
