// The few special functions that must work in constant expressions, in vector loops or on a GPU.
//
// Those of `math` call the C library at run time. In constant expressions they use series, tested
// against Boost.Math to 1e-12, relative. Those of `math::lane` are for kernels.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <type_traits>

/// Marks a function or a lambda that runs in kernels, on the CPU and on a GPU.
#ifdef __CUDACC__
#define PREFRANK_KERNEL __host__ __device__
#else
#define PREFRANK_KERNEL
#endif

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

/// For float these have no branch and no call, so loops over them vectorise. The relative error of
/// exp is below 3e-7 (on a GPU, 3e-7 + 1e-7 |x|), and that of rsqrt below 1e-6. The error of the
/// others is below 5e-7 (1 + |result|). For double they call the C library.
namespace lane {

template <class T>
PREFRANK_KERNEL inline T abs(T x) {
  return std::fabs(x);
}

/// NaN passes through.
template <class T>
PREFRANK_KERNEL inline T clamp(T x, T least, T most) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (std::is_same_v<T, float>) {  // Two instructions, where the choices take four.
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(least));
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(most));
  } else
#endif
  {
    x = x < least ? least : x;
    x = x > most ? most : x;
  }
  return x;
}

PREFRANK_KERNEL inline double rsqrt(double x) { return 1 / std::sqrt(x); }

/// 1 / sqrt(x) for finite x >= 2^-126. From there to 0 it is above 9e18, and for infinity it is not
/// positive. On the CPU it spares the divider, which would bound the speed of pair scoring: the
/// bits give a guess y, and a minimax cubic in x y^2 corrects it.
PREFRANK_KERNEL inline float rsqrt(float x) {
#ifdef __CUDA_ARCH__
  asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  const auto y = std::bit_cast<float>(0x5F200000U - (std::bit_cast<std::uint32_t>(x) >> 1U));
  const float e = x * y * y;  // From 3/4 to 27/32.
  // NOLINTNEXTLINE(modernize-use-std-numbers): it is near ln 2 by chance.
  return y * (2.45272092F + e * (-3.08219361F + e * (2.32258663F - e * 0.694117048F)));
#endif
}

/// 1 / x for 1 <= x, or infinity. A GPU's exact division takes ten times as long.
PREFRANK_KERNEL inline float reciprocal(float x) {
#ifdef __CUDA_ARCH__
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return 1 / x;
#endif
}

PREFRANK_KERNEL inline double exp(double x) { return std::exp(x); }

/// On the CPU, x is first limited to -87..87.
PREFRANK_KERNEL inline float exp(float x) {
#ifdef __CUDA_ARCH__
  x *= std::numbers::log2e_v<float>;  // As __expf, less its care for results below 2^-126.
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  constexpr float rounder = 0x1.8p23F;  // A sum with it keeps the nearest integer in its low bits.
  x = clamp(x, -87.0F, 87.0F);
  const float shifted = x * std::numbers::log2e_v<float> + rounder;
  const float twos = shifted - rounder;
  // NOLINTNEXTLINE(modernize-use-std-numbers): ln 2 in two parts, for an exact product.
  const float r = (x - twos * 0.693359375F) + twos * 2.12194440e-4F;
  const float high = 1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720));
  const float series = 1 + r * (1 + r * (0.5F + r * (1.0F / 6 + r * high)));
  return series * std::bit_cast<float>((std::bit_cast<std::uint32_t>(shifted) + 127U) << 23U);
#endif
}

PREFRANK_KERNEL inline double log(double x) { return std::log(x); }

/// For finite x >= 2^-126.
PREFRANK_KERNEL inline float log(float x) {
#ifdef __CUDA_ARCH__
  return logf(x);
#else
  const auto bits = std::bit_cast<std::int32_t>(x);
  const std::int32_t twos = (bits - std::bit_cast<std::int32_t>(0.70710678F)) >> 23;
  const auto rest = std::bit_cast<float>(bits - twos * (1 << 23));
  const float z = (rest - 1) / (rest + 1);
  const float q = z * z;
  return static_cast<float>(twos) * std::numbers::ln2_v<float> +
         2 * z * (1 + q * (1.0F / 3 + q * (1.0F / 5 + q * (1.0F / 7))));
#endif
}

PREFRANK_KERNEL inline double logistic(double x) { return 1 / (1 + exp(-x)); }

/// On the CPU, exp(-x) = 2^k down / up by a minimax rational function, which shares the division.
PREFRANK_KERNEL inline float logistic(float x) {
#ifdef __CUDA_ARCH__
  return reciprocal(1 + exp(-x));
#else
  constexpr float rounder = 0x1.8p23F + 127;  // As in exp, with the exponent's bias.
  x = clamp(x, -80.0F, 80.0F);
  const float shifted = rounder - x * std::numbers::log2e_v<float>;
  const float r = x + (shifted - rounder) * std::numbers::ln2_v<float>;
  const float even = 12.03005433F + r * r;
  const float up = even + 6.01498978F * r;
  const float down = even - 6.01498978F * r;
  return up / (up + down * std::bit_cast<float>(std::bit_cast<std::uint32_t>(shifted) << 23U));
#endif
}

template <class T>
PREFRANK_KERNEL inline T tanh(T x) {
  return 2 * logistic(2 * x) - 1;
}

/// ln(1 + exp(x)).
template <class T>
PREFRANK_KERNEL inline T softplus(T x) {
  return (x + abs(x)) / 2 + log(1 + exp(-abs(x)));
}

template <class T>
PREFRANK_KERNEL inline T normal_density(T x) {
  return exp(static_cast<T>(-0.5) * x * x) * static_cast<T>(0.39894228040143267794);
}

PREFRANK_KERNEL inline double normal_cdf(double x) {
  return std::erfc(-x * 0.7071067811865475244) / 2;
}

/// Abramowitz and Stegun, formula 26.2.17.
PREFRANK_KERNEL inline float normal_cdf(float x) {
  const float t = reciprocal(1 + 0.2316419F * abs(x));
  const float high = 1.781477937F + t * (-1.821255978F + t * 1.330274429F);
  const float tail = normal_density(x) * t * (0.319381530F + t * (-0.356563782F + t * high));
  return x < 0 ? tail : 1 - tail;
}

}  // namespace lane

}  // namespace prefrank::math
