// How many times fewer votes one method needs than another, at equal accuracy.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "prefrank/experiment/simulate.hpp"

namespace prefrank {

struct curve_point {
  double votes = 0;
  double accuracy = 0;
};

/// Mean SRCC against the mean votes really used.
inline std::vector<curve_point> srcc_curve(std::span<const simulation_result> results) {
  std::vector<curve_point> curve;
  for (const simulation_result& r : results) curve.push_back({r.votes().mean, r.srcc().mean});
  return curve;
}

/// Where a curve, in rising order of votes, first reaches an accuracy, interpolated in log votes.
/// NaN if that lies outside the curve.
inline double votes_to_reach(std::span<const curve_point> curve, double accuracy) {
  for (std::size_t k = 1; k < curve.size(); ++k) {
    const curve_point low = curve[k - 1];
    const curve_point high = curve[k];
    if (low.accuracy > accuracy) break;
    if (high.accuracy >= accuracy && high.accuracy > low.accuracy)
      return low.votes * std::pow(high.votes / low.votes,
                                  (accuracy - low.accuracy) / (high.accuracy - low.accuracy));
  }
  return math::not_a_number;
}

/// The votes that the baseline needs to match each of our points, over ours: the geometric mean.
inline double saving(std::span<const curve_point> baseline, std::span<const curve_point> ours) {
  std::vector<double> logs;
  for (const curve_point point : ours)
    logs.push_back(std::log(votes_to_reach(baseline, point.accuracy) / point.votes));
  return std::exp(mean(logs));
}

}  // namespace prefrank
