// Standard normal draws, the same on every platform.
#pragma once

#include <boost/random/normal_distribution.hpp>
#include <cstddef>
#include <vector>

#include "prefrank/core/random.hpp"

namespace prefrank {

inline double normal_draw(random_engine& random) {
  return boost::random::normal_distribution<double>{}(random);
}

/// `count` draws with mean zero and standard deviation `spread`.
inline std::vector<double> normal_draws(std::size_t count, double spread, random_engine random) {
  std::vector<double> draws(count);
  for (double& x : draws) x = spread * normal_draw(random);
  return draws;
}

}  // namespace prefrank
