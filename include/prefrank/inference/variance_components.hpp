// The variance of one estimate, when listeners and utterances are crossed random effects.
// Intervals, plans and the stopping of a comparison all use these two functions.
//
// Rows that share a listener, or an utterance, are alike. So the variance is that of the cells (one
// listener on one utterance), plus an excess for the listeners and one for the utterances.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "prefrank/core/math.hpp"

namespace prefrank::detail {

/// A cluster that holds more of a system's data than this leaves no residual worth scaling up.
inline constexpr double largest_leverage = 0.75;

/// A cluster-robust variance, and the sum of its clusters' squared shares of the data.
struct clustered_variance {
  double variance = 0;
  double concentration = 0;
};

/// One less than the number of equal clusters that would be as concentrated.
inline double cluster_degrees_of_freedom(double concentration) {
  return std::max(1 / std::max(concentration, 1e-12) - 1, 0.0);
}

/// The listeners' excess, the utterances' excess, and the cells' variance. Either excess may be
/// negative. Where the data name no listener, or no utterance, pass the cells in its place.
///
/// Residuals are taken from the estimate, which hides a share h, the concentration, of its variance
/// V from each sum. So (1 - h) * variance + h * V is unbiased for what lies within the clusters.
/// On a complete design, this is the two-way analysis of variance.
inline std::array<double, 3> variance_components(clustered_variance listeners,
                                                 clustered_variance utterances,
                                                 clustered_variance cells) {
  for (clustered_variance* const way : {&listeners, &utterances, &cells}) {
    way->concentration = std::min(way->concentration, largest_leverage);
    way->variance *= 1 - way->concentration;
  }
  constexpr double least_seen = (1 - largest_leverage) * (1 - largest_leverage);
  const double seen = 1 - listeners.concentration - utterances.concentration + cells.concentration;
  const double whole = std::max(listeners.variance + utterances.variance - cells.variance, 0.0) /
                       std::max(seen, least_seen);
  const auto within = [&](clustered_variance way) {
    return way.variance + way.concentration * whole;
  };
  return {within(listeners) - within(cells), within(utterances) - within(cells), within(cells)};
}

/// What one source adds to the least variance, as far as the data show.
struct variance_part {
  double excess = 0;
  double doubt = 0;  ///< The variance that its degrees of freedom belong to.
  double degrees_of_freedom = math::infinity;
};

/// Two votes of one listener, or on one utterance, are taken to correlate by at least this much
/// when the degrees of freedom are counted. With less, the size of the test passes 7% on four or
/// five clusters. With more, power falls.
inline constexpr double usual_vote_correlation = 0.015;

/// `base` is the variance without this effect, and `usual` what a usual effect would add. The base
/// is known well, so only the excess is in doubt; but one that looks small may be so by chance.
inline variance_part effect_part(double excess, double base, double usual,
                                 double degrees_of_freedom) {
  return {excess, std::min(std::max(base + excess, 0.0), std::max(excess, 0.0) + usual),
          degrees_of_freedom};
}

struct estimated_variance {
  double variance = 0;
  double degrees_of_freedom = math::infinity;
};

/// The parts' sum, cut at zero, with Satterthwaite's (1946) degrees of freedom.
inline estimated_variance add_parts(double least, std::span<const variance_part> parts) {
  double excess = 0;
  double doubt = 0;
  double fewest = math::infinity;
  for (const variance_part& part : parts) {
    excess += part.excess;
    doubt += part.doubt * part.doubt / std::max(part.degrees_of_freedom, 1e-12);
    fewest = std::min(fewest, part.degrees_of_freedom);
  }
  const double variance = least + std::max(excess, 0.0);
  if (doubt <= 0) return {variance};
  return {variance, std::max({variance * variance / doubt, fewest, 1.0})};
}

}  // namespace prefrank::detail
