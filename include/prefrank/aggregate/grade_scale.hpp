// The cumulative-link model of McCullagh (1980), with thresholds that mirror around zero:
//
//   P(a wins by grade k or more) = F(gap - c_k),   P(tie) = F(gap + c_1) - F(gap - c_1)
//
// There is one threshold for each size of grade that occurs. With no ties, c_1 = 0.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <span>
#include <string>
#include <vector>

#include "prefrank/core/math.hpp"
#include "prefrank/core/vote.hpp"
#include "prefrank/link/concept.hpp"

namespace prefrank::detail {

/// ln(F(upper) - F(lower)), with its gradient and Hessian in (upper, lower).
struct band_terms {
  double value = 0;
  std::array<double, 2> slope{};
  std::array<std::array<double, 2>, 2> curvature{};

  /// As a function of a shift of both ends.
  [[nodiscard]] log_terms shifted() const {
    return {value, slope[0] + slope[1], curvature[0][0] + 2 * curvature[0][1] + curvature[1][1]};
  }
};

/// `lower` may be minus infinity. The value is NaN where the ends cross.
template <link_function Link>
band_terms band_probability(const Link& link, double upper, double lower) {
  const bool mirrored = upper + lower > 0;  // The lower tail keeps its digits.
  const log_terms high = link.log_probability(mirrored ? -lower : upper);
  if (lower == -math::infinity)
    return {high.value, {high.slope, 0}, {{{high.curvature, 0}, {0, 0}}}};
  const log_terms low = link.log_probability(mirrored ? -upper : lower);
  const double ratio = std::exp(low.value - high.value);
  const double rest = -std::expm1(low.value - high.value);
  const double a = high.slope / rest;
  const double b = ratio * low.slope / rest;
  const double aa = (high.curvature + high.slope * high.slope) / rest - a * a;
  const double bb = -ratio * (low.curvature + low.slope * low.slope) / rest - b * b;
  const double value = high.value + std::log(rest);
  if (mirrored) return {value, {b, -a}, {{{bb, a * b}, {a * b, aa}}}};
  return {value, {a, -b}, {{{aa, a * b}, {a * b, bb}}}};
}

class grade_scale {
 public:
  /// One end of a band: gap + sign * threshold. A sign of zero means no threshold.
  struct end {
    std::size_t threshold = 0;
    double sign = 0;
  };

  explicit grade_scale(std::span<const vote> votes) {
    for (const vote& v : votes) {
      const int size = std::abs(grade_of(v.result));
      ties_ = ties_ || size == 0;
      if (size > 0 && std::find(sizes_.begin(), sizes_.end(), size) == sizes_.end())
        sizes_.push_back(size);
    }
    std::sort(sizes_.begin(), sizes_.end());
    if (sizes_.empty()) sizes_.push_back(1);
  }

  [[nodiscard]] std::size_t thresholds() const { return sizes_.size() - (ties_ ? 0 : 1); }
  [[nodiscard]] bool has_ties() const { return ties_; }
  [[nodiscard]] std::string name(std::size_t threshold) const {
    return "threshold of grade " + std::to_string(sizes_[threshold + (ties_ ? 0 : 1)]);
  }

  /// The upper and lower end of a grade that is not negative.
  [[nodiscard]] std::array<end, 2> ends(int size) const {
    if (size == 0) return {end{0, 1}, end{0, -1}};
    const auto level =
        static_cast<std::size_t>(std::find(sizes_.begin(), sizes_.end(), size) - sizes_.begin());
    const std::size_t next = level + (ties_ ? 1 : 0);
    return {next > 0 ? end{next - 1, -1} : end{}, next < thresholds() ? end{next, -1} : end{}};
  }

  template <link_function Link>
  [[nodiscard]] band_terms terms(const Link& link, int size, double gap,
                                 std::span<const double> thresholds) const {
    const auto [upper, lower] = ends(size);
    return band_probability(
        link, upper.sign == 0 ? gap : gap + upper.sign * thresholds[upper.threshold],
        lower.sign == 0 ? -math::infinity : gap + lower.sign * thresholds[lower.threshold]);
  }

  /// Fisher's information of one vote about its gap.
  template <link_function Link>
  [[nodiscard]] double information(const Link& link, double gap,
                                   std::span<const double> thresholds) const {
    double sum = 0;
    const auto add = [&](int size, double own_gap) {
      const log_terms t = terms(link, size, own_gap, thresholds).shifted();
      sum += std::exp(t.value) * t.slope * t.slope;
    };
    if (ties_) add(0, gap);
    for (const int size : sizes_) {
      add(size, gap);
      add(size, -gap);
    }
    return sum;
  }

 private:
  std::vector<int> sizes_;
  bool ties_ = false;
};

}  // namespace prefrank::detail
