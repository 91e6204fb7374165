// A test has a precision W when the 95% interval of every gap between two systems reaches at most W
// to each side. On the BTL scale, 0.2 is five points of win chance around 50%.
#pragma once

#include <algorithm>
#include <cmath>

#include "prefrank/inference/assessment.hpp"

namespace prefrank {

/// The gap of a 97% win chance. A larger one needs only a clear sign, since votes that nearly all
/// agree cannot measure it.
inline constexpr double overwhelming_gap = 3.5;

/// How far an interval reaches, as far as that counts toward a precision.
inline double counted_reach(const interval& gap) {
  if (std::abs(gap.estimate) > overwhelming_gap && (gap.lower > 0 || gap.upper < 0)) return 0;
  if (std::isnan(gap.estimate)) return math::infinity;
  return std::max(gap.upper - gap.estimate, gap.estimate - gap.lower);
}

/// The same for a normal estimate.
inline double counted_reach(double gap, double variance) {
  const double reach = math::z_975 * std::sqrt(variance);
  return counted_reach({.estimate = gap, .lower = gap - reach, .upper = gap + reach});
}

PREFRANK_ON_USE
double precision_of(const assessment& found) {
  double widest = 0;
  for (system_id b = 0; b < found.ranked.scores.size(); ++b)
    for (system_id a = 0; a < b; ++a)
      widest = std::max(widest, counted_reach(found.compare(a, b).gap));
  return widest;
}

}  // namespace prefrank
