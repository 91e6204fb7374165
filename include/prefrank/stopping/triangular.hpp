// The double triangular test (Whitehead and Brunier 1990). After n votes, with a lead of S:
//
//   better or worse   once |S| >= a + 0.45 d n
//   no difference     once |S| <= 0.85 d n - b
//
// where d = 2 * win chance - 1 is the lead that a vote adds at the planned difference. The lines
// meet, so the test ends. The constructor sets a and b by the exact size and power.
#pragma once

#include <algorithm>

#include "prefrank/core/math.hpp"
#include "prefrank/stopping/verdict.hpp"

namespace prefrank {

class triangular_rule {
 public:
  constexpr explicit triangular_rule(comparison_design design = {})
      : design_(design), drift_(2 * design.win_chance - 1) {
    design.check();
    // The size falls about as exp(-2 a * slope), as for Brownian motion, and the misses likewise.
    const double size_rate = 2 * outer_slope * drift_;
    const double miss_rate = 0.6 * drift_;
    outer_ = -math::log(design.size_of_each()) / size_rate;
    inner_ = -math::log(1 - design.power) / miss_rate;
    constexpr int free_rounds = 8;  // After these the lines only move outward, so the search ends.
    for (int round = 0;; ++round) {
      const double size = certify_verdicts(*this, 0.5).difference() / design.size_of_each();
      const double misses =
          (1 - certify_verdicts(*this, design.win_chance).better) / (1 - design.power);
      if (size <= 1 && misses <= 1 && (round >= free_rounds || std::min(size, misses) > 0.99))
        return;
      const auto step = [&](double ratio) {
        const double wanted = math::log(std::max(ratio, 0.5) / 0.996);
        return round < free_rounds ? wanted : std::max(std::min(wanted, 0.02), 0.0);
      };
      outer_ += step(size) / size_rate;
      inner_ = std::max(inner_ + step(misses) / miss_rate, 0.0);
    }
  }

  [[nodiscard]] constexpr comparison_design design() const { return design_; }
  [[nodiscard]] constexpr int cap() const {
    return static_cast<int>((outer_ + inner_) / ((inner_slope - outer_slope) * drift_)) + 1;
  }

  [[nodiscard]] constexpr verdict decide(double votes, double lead) const {
    if (math::abs(lead) >= outer_ + outer_slope * drift_ * votes)
      return lead > 0 ? verdict::better : verdict::worse;
    return math::abs(lead) <= inner_slope * drift_ * votes - inner_ ? verdict::no_difference
                                                                    : verdict::undecided;
  }

 private:
  // Slopes nearer 1/2 save a few more votes on average, and raise the cap without limit. With
  // these it is about twice the votes of a fixed test.
  static constexpr double outer_slope = 0.45;
  static constexpr double inner_slope = 0.85;

  comparison_design design_;
  double drift_;
  double outer_ = 0;  // a
  double inner_ = 0;  // b
};

}  // namespace prefrank
