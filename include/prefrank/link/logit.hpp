// F(x) = 1 / (1 + exp(-x)): the model of Bradley and Terry (1952) and Luce (1959).
#pragma once

#include "prefrank/core/math.hpp"
#include "prefrank/link/concept.hpp"

namespace prefrank {

struct logit {
  static constexpr double probability(double gap) {
    const double odds = math::exp(-math::abs(gap));
    return (gap < 0 ? odds : 1) / (1 + odds);
  }

  static constexpr log_terms log_probability(double gap) {
    const double odds = math::exp(-math::abs(gap));  // Of the less likely side, so at most 1.
    const double likely = 1 / (1 + odds);
    return {.value = (gap < 0 ? gap : 0) - math::log(1 + odds),
            .slope = (gap < 0 ? 1 : odds) * likely,
            .curvature = -odds * likely * likely};
  }
};

PREFRANK_KERNEL inline float lane_probability(const logit& /*link*/, float gap) {
  return math::lane::logistic(gap);
}

}  // namespace prefrank
