// Estimates with their 95% intervals, and tests of many gaps at once.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "prefrank/core/ids.hpp"
#include "prefrank/core/math.hpp"

namespace prefrank {

/// An end that the votes do not bound is infinite.
struct interval {
  double estimate = math::not_a_number;
  double se = math::not_a_number;
  double lower = -math::infinity;
  double upper = math::infinity;
};

struct difference {
  system_id a = 0;
  system_id b = 0;
  interval gap{};                          ///< s_a - s_b. NaN across components.
  double win_chance = math::not_a_number;  ///< Of a, with a tie as half a win. NaN for counts.
  double p = math::not_a_number;           ///< Two-sided, against no difference.
  double adjusted_p = math::not_a_number;  ///< By Holm's method, over the list that it came in.
  double win_chance_lower =
      math::not_a_number;  ///< The ends of the gap's interval, as win chances.
  double win_chance_upper = math::not_a_number;

  [[nodiscard]] bool differs() const { return adjusted_p < 0.05; }
  [[nodiscard]] bool clearly_negative() const { return gap.estimate < 0 && differs(); }
};

/// Sets adjusted_p by Holm (1979). Those below 0.05 hold together with probability 95%.
inline void adjust_by_holm(std::vector<difference>& family) {
  std::vector<difference*> tested;
  for (difference& d : family)
    if (!std::isnan(d.p)) tested.push_back(&d);
  std::sort(tested.begin(), tested.end(), [](auto* x, auto* y) { return x->p < y->p; });
  double highest = 0;
  for (std::size_t k = 0; k < tested.size(); ++k) {
    highest = std::max(highest, static_cast<double>(tested.size() - k) * tested[k]->p);
    tested[k]->adjusted_p = std::min(highest, 1.0);
  }
}

}  // namespace prefrank
