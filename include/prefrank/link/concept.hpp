// A link turns the gap between two scores into the chance that the first system wins.
#pragma once

#include <concepts>

#include "prefrank/core/math.hpp"

namespace prefrank {

/// ln F at one gap, with its first and second derivatives.
struct log_terms {
  double value = 0;
  double slope = 0;
  double curvature = 0;
};

template <class L>
concept link_function = std::copy_constructible<L> && requires(const L& link, double gap) {
  { link.probability(gap) } -> std::convertible_to<double>;
  { link.log_probability(gap) } -> std::convertible_to<log_terms>;
};

/// F in single precision, for kernels. For a faster form, overload this beside your link. It is no
/// member, so that a link derived from another does not inherit the wrong F.
template <link_function L>
PREFRANK_KERNEL float lane_probability(const L& link, float gap) {
  return static_cast<float>(link.probability(static_cast<double>(gap)));
}

/// The Fisher information that one vote holds about its gap: F'^2 / (F (1 - F)).
template <link_function L>
constexpr double vote_information(const L& link, double gap) {
  return link.log_probability(gap).slope * link.log_probability(-gap).slope;
}

}  // namespace prefrank
