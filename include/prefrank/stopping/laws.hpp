// The laws of a stopping rule. Inside static_assert, this also proves that the rule is constexpr.
#pragma once

#include "prefrank/core/law_report.hpp"
#include "prefrank/core/math.hpp"
#include "prefrank/stopping/concept.hpp"

namespace prefrank {

template <stopping_rule R>
constexpr law_report check_stopping_laws(const R& rule) {
  law_report report;
  const int cap = rule.cap();
  report.expect(cap >= 1 && cap <= max_cap, "the cap is finite: from 1 to 100 million");
  if (!report) return report;
  report.expect(!rule.stop(0, 0), "a duel does not stop before its first vote");
  for (int votes = 1; votes <= cap; votes += 1 + votes / 4) {
    for (int wins = 0; wins <= votes; wins += 1 + votes / 8) {
      const bool first = rule.stop(votes, wins);
      report.expect(first == rule.stop(votes, wins), "stop depends on (votes, wins) alone");
      if constexpr (bias_rule<R>) {
        const double bias = rule.bias(votes, wins);
        report.expect(math::is_finite(bias), "bias is finite once there are votes");
        report.expect(rule.bias(0, 0) > bias, "a pair with no votes has the highest bias");
        report.expect(math::abs(bias - rule.bias(votes, votes - wins)) < 1e-9,
                      "bias is the same from either side");
      }
    }
  }
  return report;
}

}  // namespace prefrank
