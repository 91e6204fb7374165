// One question to a listener, its answer, and the vote that they make together.
#pragma once

#include <cstdint>

#include "prefrank/core/error.hpp"
#include "prefrank/core/ids.hpp"

namespace prefrank {

/// Which side was preferred. Other values are grades: see graded().
enum class outcome : std::int8_t { b = -1, tie = 0, a = 1 };

inline constexpr int max_grade = 100;

/// A vote with a strength, such as -3..3. Positive grades favour a.
constexpr outcome graded(int grade) {
  detail::require(grade >= -max_grade && grade <= max_grade, "a grade lies in -100..100");
  return static_cast<outcome>(grade);
}

constexpr int grade_of(outcome result) { return static_cast<int>(result); }

/// The same vote with the sides swapped.
constexpr outcome flipped(outcome result) { return static_cast<outcome>(-grade_of(result)); }

/// What a wins: 1, 0, or a half for a tie.
constexpr double share_of_a(outcome result) {
  const int grade = grade_of(result);
  return 0.5 * (static_cast<int>(grade > 0) + static_cast<int>(grade >= 0));
}

/// Play `a`, then `b`, both on `utterance`.
struct trial {
  trial_id id = 0;
  system_id a = 0;
  system_id b = 0;
  utterance_id utterance = unknown;
  friend constexpr bool operator==(const trial&, const trial&) = default;
};

/// The outcome, with the utterance and listener really used. Unknown means "as asked".
struct answer {
  outcome result;
  utterance_id utterance;
  listener_id listener;

  constexpr answer(outcome preferred, utterance_id heard = unknown, listener_id by = unknown)
      : result(preferred), utterance(heard), listener(by) {}
};

struct vote {
  system_id a = 0;
  system_id b = 0;
  outcome result = outcome::tie;
  utterance_id utterance = unknown;
  listener_id listener = unknown;
  double count = 1;  ///< So many equal votes. Expected votes are fractional.
  friend constexpr bool operator==(const vote&, const vote&) = default;
};

}  // namespace prefrank
