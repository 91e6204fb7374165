// The laws of a link, checked on a grid of gaps. A constexpr link can be checked by static_assert.
#pragma once

#include <initializer_list>
#include <type_traits>

#include "prefrank/core/law_report.hpp"
#include "prefrank/core/math.hpp"
#include "prefrank/link/concept.hpp"

namespace prefrank {

template <link_function L>
constexpr law_report check_link_laws(const L& link) {
  const auto near = [](double x, double y, double tolerance) {
    return math::abs(x - y) <= tolerance * (1 + math::abs(y));
  };
  law_report report;
  for (int step = -24; step <= 24; ++step) {
    const double gap = step * 0.21;
    const double p = link.probability(gap);
    report.expect(near(p + link.probability(-gap), 1, 1e-12), "symmetric: F(x) + F(-x) = 1");
    report.expect(p >= 0 && link.probability(gap + 0.21) > p, "increasing: F rises with the gap");
    if (!std::is_constant_evaluated())
      report.expect(near(lane_probability(link, static_cast<float>(gap)), p, 1e-5),
                    "lane_probability is F in single precision");
    const double h = 1e-5;
    const log_terms at = link.log_probability(gap);
    const log_terms up = link.log_probability(gap + h);
    const log_terms down = link.log_probability(gap - h);
    report.expect(near(math::exp(at.value), p, 1e-10), "log_probability's value is ln F");
    report.expect(near((up.value - down.value) / (2 * h), at.slope, 1e-4),
                  "log_probability's slope is the derivative of its value");
    report.expect(near((up.slope - down.slope) / (2 * h), at.curvature, 1e-4),
                  "log_probability's curvature is the derivative of its slope");
  }
  for (const double gap : {-1000.0, -100.0, -20.0, 20.0, 100.0, 1000.0}) {
    const log_terms at = link.log_probability(gap);
    const double p = link.probability(gap);
    report.expect(math::is_finite(at.value) && math::is_finite(at.slope) &&
                      math::is_finite(at.curvature) && at.slope >= 0 && p >= 0 && p <= 1,
                  "finite in the tails, out to gaps of 1000");
  }
  return report;
}

}  // namespace prefrank
