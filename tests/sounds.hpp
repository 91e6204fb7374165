// Signals for the tests that need audio.
#pragma once

#include <cmath>
#include <numbers>
#include <prefrank/core/random.hpp>
#include <vector>

#include "scratch.hpp"

inline std::vector<float> sine(double hertz, std::size_t size, int rate, double peak = 0.3) {
  std::vector<float> samples(size);
  for (std::size_t i = 0; i < size; ++i)
    samples[i] = static_cast<float>(
        peak * std::sin(2 * std::numbers::pi * hertz * static_cast<double>(i) / rate));
  return samples;
}

/// White noise, uniform on -0.25..0.25.
inline std::vector<float> hiss(std::size_t size, std::uint64_t seed) {
  prefrank::random_engine random(seed);
  std::vector<float> samples(size);
  for (float& x : samples) x = static_cast<float>(random.uniform() - 0.5) / 2;
  return samples;
}
