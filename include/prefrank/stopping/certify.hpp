// The exact error and mean length of any stopping rule.
//
// A duel is a walk on the lattice of (votes, wins). Pushing the binomial path probabilities through
// it, and removing those that the rule stops, takes O(cap^2) at most. The majority wins, and an
// even split is half an error. Votes are assumed independent, with one chance p.
//
// Everything here is constexpr. Link prefrank::certify for the compiler limits that it needs.
#pragma once

#include <algorithm>
#include <vector>

#include "prefrank/core/error.hpp"
#include "prefrank/stopping/concept.hpp"

namespace prefrank {

struct certificate {
  double error = 0;  ///< The chance that the duel names the worse system.
  double mean_votes = 0;
};

namespace detail {

/// The duels that are still running after some number of votes, by the first system's wins.
class duel_paths {
 public:
  constexpr explicit duel_paths(double p) : p_(p) {}

  /// Casts one more vote, and ends the duels for which `ends(wins)` holds.
  template <class Ends>
  constexpr void advance(Ends ends) {
    advance(ends, [](int /*wins*/, double /*chance*/) {});
  }

  /// Also calls `ended(wins, chance)` for those.
  template <class Ends, class Ended>
  constexpr void advance(Ends ends, Ended ended) {
    ++votes_;
    mass_.resize(static_cast<std::size_t>(++high_) + 1);
    double* const mass = mass_.data();  // Far cheaper than operator[] in a constant expression.
    double below = 0;
    for (int wins = low_; wins <= high_; ++wins) {
      const double here = mass[wins] * (1 - p_) + below * p_;
      below = mass[wins];
      const bool stops = here > negligible && ends(wins);
      mass[wins] = stops || here <= negligible ? 0 : here;
      if (!stops) continue;
      settle(ended_, wins, here);
      ended(wins, here);
    }
    while (low_ <= high_ && mass[low_] == 0) ++low_;
    while (high_ >= low_ && mass[high_] == 0) --high_;
  }

  [[nodiscard]] constexpr int votes() const { return votes_; }
  [[nodiscard]] constexpr bool running() const { return low_ <= high_; }

  /// The result if every duel that is still running ended now.
  [[nodiscard]] constexpr certificate if_capped() const {
    certificate total = ended_;
    for (int wins = low_; wins <= high_; ++wins)
      settle(total, wins, mass_[static_cast<std::size_t>(wins)]);
    return total;
  }

 private:
  static constexpr double negligible = 1e-280;  // Keeps clear of subnormal numbers.

  constexpr void settle(certificate& total, int wins, double mass) const {
    total.mean_votes += mass * votes_;
    if (2 * wins == votes_) {
      total.error += mass / 2;
    } else if ((2 * wins < votes_) == (p_ >= 0.5)) {
      total.error += mass;
    }
  }

  double p_;
  int votes_ = 0;
  int low_ = 0;
  int high_ = 0;
  std::vector<double> mass_ = std::vector<double>(1, 1.0);
  certificate ended_{};
};

}  // namespace detail

/// For a first system that wins each vote with probability p.
///
/// A rule may also offer `stop_at(votes)`, a function of the wins, to do its slow work once a row.
template <stopping_rule Rule>
constexpr certificate certify_at(const Rule& rule, double p) {
  detail::require(p >= 0 && p <= 1, "a probability lies in [0, 1]");
  const int cap = rule.cap();
  detail::require(cap >= 1 && cap <= max_cap, "a rule's cap must be from 1 to 100 million");
  detail::duel_paths paths(p);
  while (paths.running() && paths.votes() < cap) {
    const int votes = paths.votes() + 1;
    if constexpr (requires { rule.stop_at(votes); }) {
      paths.advance(rule.stop_at(votes));
    } else {
      paths.advance([&](int wins) { return rule.stop(votes, wins); });
    }
  }
  return paths.if_capped();
}

/// The larger error and mean length of p = 1/2 + epsilon and p = 1/2 - epsilon. Every wrong path
/// grows less likely as p moves away from 1/2, so that error bounds all wider gaps too.
template <stopping_rule Rule>
constexpr certificate certify(const Rule& rule, double epsilon) {
  detail::require(epsilon > 0 && epsilon <= 0.5, "epsilon must lie in (0, 0.5]");
  const certificate above = certify_at(rule, 0.5 + epsilon);
  const certificate below = certify_at(rule, 0.5 - epsilon);
  return {std::max(above.error, below.error), std::max(above.mean_votes, below.mean_votes)};
}

}  // namespace prefrank
