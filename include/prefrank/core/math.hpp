// The few special functions that must work in constant expressions. At run time they call the C
// library. In constant expressions they use series, tested against Boost.Math to 1e-12, relative.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <type_traits>

namespace prefrank::math {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double z_975 = 1.959963984540054;  ///< A 95% interval spans twice so many errors.
inline constexpr double log_sqrt_two_pi = 0.91893853320467274178;

constexpr double abs(double x) { return x < 0 ? -x : x; }
constexpr bool is_finite(double x) { return x > -infinity && x < infinity; }

/// The least integer that is not below x, for |x| < 2^63.
constexpr std::int64_t ceil(double x) {
  const auto whole = static_cast<std::int64_t>(x);
  return static_cast<double>(whole) < x ? whole + 1 : whole;
}

namespace detail {
/// ln((1 + z) / (1 - z)) = 2 (z + z^3/3 + ...), for |z| <= 1/3.
constexpr double log_ratio_series(double z) {
  double sum = 0;
  for (int k = 37; k > 0; k -= 2) sum = sum * z * z + 1.0 / k;
  return 2 * z * sum;
}
}  // namespace detail

/// For finite x > 0.
constexpr double log(double x) {
  if (!std::is_constant_evaluated()) return std::log(x);
  int twos = 0;
  for (; x > 1.5; ++twos) x /= 2;
  for (; x < 0.75; --twos) x *= 2;
  return twos * std::numbers::ln2 + detail::log_ratio_series((x - 1) / (x + 1));
}

constexpr double log1p(double x) {
  if (!std::is_constant_evaluated()) return std::log1p(x);
  return abs(x) < 0.5 ? detail::log_ratio_series(x / (2 + x)) : log(1 + x);
}

constexpr double exp(double x) {
  if (!std::is_constant_evaluated()) return std::exp(x);
  if (x < -700) return 0;
  if (x > 709) return infinity;
  auto twos = ceil(x / std::numbers::ln2);
  const double rest = x - static_cast<double>(twos) * std::numbers::ln2;
  double sum = 1;
  for (int k = 20; k > 0; --k) sum = 1 + sum * rest / k;
  for (; twos > 0; --twos) sum *= 2;
  for (; twos < 0; ++twos) sum /= 2;
  return sum;
}

/// For finite x >= 0.
constexpr double sqrt(double x) {
  if (!std::is_constant_evaluated()) return std::sqrt(x);
  if (x == 0) return 0;
  for (double root = x > 1 ? x : 1;;) {
    const double next = (root + x / root) / 2;
    if (next >= root) return root;
    root = next;
  }
}

constexpr double normal_density(double x) { return exp(-x * x / 2 - log_sqrt_two_pi); }

/// density(x) / P(Z > x) - x, for x >= 2, by Laplace's continued fraction.
constexpr double normal_hazard_excess(double x) {
  double tail = 0;
  for (int k = x < 8 ? 120 : 20; k > 0; --k) tail = k / (x + tail);
  return tail;
}

/// P(Z <= x) for a standard normal Z.
constexpr double normal_cdf(double x) {
  if (!std::is_constant_evaluated()) return std::erfc(-x / std::numbers::sqrt2) / 2;
  if (abs(x) > 2) {
    const double tail = normal_density(x) / (normal_hazard_excess(abs(x)) + abs(x));
    return x < 0 ? tail : 1 - tail;
  }
  double sum = 1;
  for (int k = 61; k > 1; k -= 2) sum = 1 + sum * x * x / k;
  return 0.5 + normal_density(x) * x * sum;
}

}  // namespace prefrank::math
