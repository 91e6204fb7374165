// F(x) = Phi(x), the standard normal distribution function: Thurstone's Case V (1927). The link
// in the statistician's sense is its inverse.
#pragma once

#include "prefrank/core/math.hpp"
#include "prefrank/link/concept.hpp"

namespace prefrank {

struct probit {
  static constexpr double probability(double gap) { return math::normal_cdf(gap); }

  static constexpr log_terms log_probability(double gap) {
    if (gap < -8) {  // Phi underflows here, and slope + gap cancels.
      const double excess = math::normal_hazard_excess(-gap);
      const double slope = excess - gap;
      return {-gap * gap / 2 - math::log_sqrt_two_pi - math::log(slope), slope, -slope * excess};
    }
    const double tail = math::normal_cdf(-math::abs(gap));
    const double slope = math::normal_density(gap) / (gap < 0 ? tail : 1 - tail);
    return {gap < 0 ? math::log(tail) : math::log1p(-tail), slope, -slope * (slope + gap)};
  }
};

PREFRANK_KERNEL inline float lane_probability(const probit& /*link*/, float gap) {
  return math::lane::normal_cdf(gap);
}

}  // namespace prefrank
