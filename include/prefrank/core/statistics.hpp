// Summaries of lists of numbers.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

#include "prefrank/core/error.hpp"
#include "prefrank/core/math.hpp"

namespace prefrank {

inline double mean(std::span<const double> values) {
  if (values.empty()) return math::not_a_number;
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// With divisor n - 1, so NaN for fewer than two values.
inline double standard_deviation(std::span<const double> values) {
  if (values.size() < 2) return math::not_a_number;
  const double centre = mean(values);
  double sum = 0;
  for (const double x : values) sum += (x - centre) * (x - centre);
  return std::sqrt(sum / static_cast<double>(values.size() - 1));
}

/// Ranks from 1 for the lowest. Values within `resolution` of each other share their mean rank.
inline std::vector<double> mid_ranks(std::span<const double> values, double resolution = 0) {
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](auto x, auto y) { return values[x] < values[y]; });
  std::vector<double> ranks(values.size());
  for (std::size_t first = 0, last = 0; first < order.size(); first = last) {
    for (++last;
         last < order.size() && values[order[last]] - values[order[last - 1]] <= resolution;)
      ++last;
    for (std::size_t k = first; k < last; ++k)
      ranks[order[k]] = static_cast<double>(first + last + 1) / 2;
  }
  return ranks;
}

/// The linear correlation (LCC). A constant list tells nothing about the other, and gives 0.
inline double pearson(std::span<const double> x, std::span<const double> y) {
  detail::require(x.size() == y.size(), "a correlation needs lists of equal length");
  const double mean_x = mean(x);
  const double mean_y = mean(y);
  double xx = 0;
  double yy = 0;
  double xy = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    xx += (x[i] - mean_x) * (x[i] - mean_x);
    yy += (y[i] - mean_y) * (y[i] - mean_y);
    xy += (x[i] - mean_x) * (y[i] - mean_y);
  }
  return xx > 0 && yy > 0 ? std::clamp(xy / std::sqrt(xx) / std::sqrt(yy), -1.0, 1.0) : 0;
}

/// The rank correlation (SRCC).
inline double spearman(std::span<const double> x, std::span<const double> y,
                       double resolution = 0) {
  return pearson(mid_ranks(x, resolution), mid_ranks(y, resolution));
}

}  // namespace prefrank
