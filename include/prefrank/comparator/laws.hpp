// The laws of a comparator. The test uses up votes, so give it a copy or a stand-in.
#pragma once

#include <cmath>
#include <cstdlib>
#include <optional>

#include "prefrank/comparator/concept.hpp"
#include "prefrank/core/law_report.hpp"

namespace prefrank {

/// Asks about system 0 and each of up to 8 others, `trials` times from each side.
template <comparator C>
law_report check_comparator_laws(C listeners, const roster& members, int trials = 200) {
  law_report report;
  trial_id id = 0;
  for (system_id other = 1; other < std::min<std::size_t>(members.systems.size(), 9); ++other) {
    double side_lead = 0;  // Wins for the first side over the second, whoever stood there.
    double votes = 0;
    bool ran_out = false;
    for (int k = 0; k < 2 * trials; ++k) {
      const trial asked = k % 2 == 0 ? trial{id++, 0, other} : trial{id++, other, 0};
      const std::optional<answer> given = listeners(asked);
      report.expect(!(ran_out && given), "a pair that has run out stays so, from both sides");
      ran_out = !given;
      if (!given) continue;
      report.expect(std::abs(grade_of(given->result)) <= max_grade, "a grade lies in -100..100");
      report.expect(given->utterance == unknown || given->utterance < members.utterances.size(),
                    "the utterance used is one of the roster's");
      side_lead += 2 * share_of_a(given->result) - 1;
      votes += 1;
    }
    // Real listeners lean to one side a little; a comparator that ignores the sides leans fully.
    report.expect(std::abs(side_lead) <= 0.2 * votes + 5 * std::sqrt(votes),
                  "the outcome is about the trial's a and b: swapping them swaps it");
  }
  return report;
}

}  // namespace prefrank
