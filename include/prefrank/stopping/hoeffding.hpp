// The COMPARE rule of Falahatgar et al. (2017). After r votes, of which the first system won w:
//
//   radius(r) = sqrt(ln(4 r^2 / delta) / (2 r))
//   bias      = radius(r) - |w / r - 1/2|
//
// The duel stops when bias < epsilon, or at the cap. Votes are assumed independent.
#pragma once

#include "prefrank/stopping/tolerance.hpp"

namespace prefrank {

class hoeffding_rule {
 public:
  constexpr hoeffding_rule() : hoeffding_rule(tolerance{}) {}
  constexpr explicit hoeffding_rule(tolerance promise)
      : promise_(promise), cap_(hoeffding_cap(promise)) {}

  [[nodiscard]] constexpr int cap() const { return cap_; }

  [[nodiscard]] constexpr double bias(int votes, double wins) const {
    return votes == 0 ? math::infinity : radius(votes) - margin(votes, wins);
  }

  /// `stop` for one number of votes, as a function of the wins, with the radius computed once.
  [[nodiscard]] constexpr auto stop_at(int votes) const {
    return [votes, width = radius(votes), epsilon = promise_.epsilon](int wins) {
      return width - margin(votes, wins) < epsilon;
    };
  }

  [[nodiscard]] constexpr bool stop(int votes, int wins) const {
    return votes > 0 && stop_at(votes)(wins);
  }

 private:
  [[nodiscard]] constexpr double radius(double r) const {
    return math::sqrt(math::log(4 * r * r / promise_.delta) / (2 * r));
  }
  static constexpr double margin(double r, double w) { return math::abs(w / r - 0.5); }

  tolerance promise_;
  int cap_;
};

}  // namespace prefrank
