// What a duel promises: if the better system wins a vote with probability at least 1/2 + epsilon,
// the duel names it with probability at least 1 - delta. Closer pairs get no promise.
#pragma once

#include "prefrank/core/error.hpp"
#include "prefrank/core/math.hpp"
#include "prefrank/stopping/concept.hpp"

namespace prefrank {

struct tolerance {
  double epsilon = 0.0877;
  double delta = 0.05;
};

/// ceil(ln(2 / delta) / (2 epsilon^2)): so many votes keep the promise, by Hoeffding's inequality.
constexpr int hoeffding_cap(tolerance t) {
  detail::require(t.epsilon > 0 && t.epsilon <= 0.5, "epsilon must lie in (0, 0.5]");
  detail::require(t.delta > 0 && t.delta < 0.5, "delta must lie in (0, 0.5)");
  const double cap = math::log(2 / t.delta) / (2 * t.epsilon * t.epsilon);
  detail::require(cap <= max_cap, "epsilon is so small that a duel could pass 100 million votes");
  return static_cast<int>(math::ceil(cap));
}

}  // namespace prefrank
