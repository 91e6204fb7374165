// Wald's sequential probability ratio test (1945) of p = 1/2 + epsilon against p = 1/2 - epsilon.
// A duel stops once one side leads by
//
//   ceil( ln((1 - delta) / delta) / ln((1/2 + epsilon) / (1/2 - epsilon)) )
//
// votes. A cap adds error, so the constructor computes the exact error and keeps the promise.
#pragma once

#include "prefrank/stopping/certify.hpp"
#include "prefrank/stopping/tolerance.hpp"

namespace prefrank {

class wald_rule {
 public:
  constexpr wald_rule() : wald_rule(tolerance{}) {}

  /// With the smallest cap that keeps the promise. Where the lead itself uses up so much of delta
  /// that the cap would pass twice Hoeffding's, the lead grows by one.
  constexpr explicit wald_rule(tolerance promise) : lead_(lead_for(promise)) {
    while ((cap_ = smallest_cap(promise)) == 0) ++lead_;
  }

  /// With a cap of one's own. Throws if that breaks the promise.
  constexpr wald_rule(tolerance promise, int cap) : lead_(lead_for(promise)), cap_(cap) {
    detail::require(keeps(promise, certify_at(*this, 0.5 + promise.epsilon)),
                    "Wald's rule breaks its promise at this cap");
  }

  [[nodiscard]] constexpr int cap() const { return cap_; }
  [[nodiscard]] constexpr int lead() const { return lead_; }
  [[nodiscard]] constexpr bool stop(int votes, int wins) const {
    return 2 * wins - votes >= lead_ || votes - 2 * wins >= lead_;
  }

 private:
  static constexpr int lead_for(tolerance t) {
    detail::require(hoeffding_cap(t) <= 10'000'000, "epsilon is too small to certify Wald's rule");
    if (t.epsilon == 0.5) return 1;
    return static_cast<int>(math::ceil(math::log((1 - t.delta) / t.delta) /
                                       math::log((0.5 + t.epsilon) / (0.5 - t.epsilon))));
  }

  /// The margin covers the certificate of the mirror image, which rounds differently.
  static constexpr bool keeps(tolerance promise, certificate found) {
    return found.error <= promise.delta * (1 - 1e-9);
  }

  /// Zero if there is none.
  [[nodiscard]] constexpr int smallest_cap(tolerance promise) const {
    detail::duel_paths paths(0.5 + promise.epsilon);
    for (const int most = 2 * hoeffding_cap(promise); paths.votes() < most;) {
      const int votes = paths.votes() + 1;
      paths.advance([&](int wins) { return stop(votes, wins); });
      if (keeps(promise, paths.if_capped())) return votes;
    }
    return 0;
  }

  int lead_;
  int cap_ = 0;
};

}  // namespace prefrank
