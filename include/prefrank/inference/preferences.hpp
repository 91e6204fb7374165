// What listeners said of each pair, with no model: wins, ties, losses and the mean grade.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "prefrank/core/tally.hpp"
#include "prefrank/inference/means.hpp"

namespace prefrank {

/// From a's side. A grade counts by its sign.
struct pair_preference {
  system_id a = 0;
  system_id b = 0;
  double wins = 0;
  double ties = 0;
  double losses = 0;
  interval mean_grade{};  ///< The CMOS, where the votes have grades.

  [[nodiscard]] double votes() const { return wins + ties + losses; }

  /// The same record, from b's side.
  [[nodiscard]] pair_preference turned() const {
    return {b,      a,
            losses, ties,
            wins,   {-mean_grade.estimate, mean_grade.se, -mean_grade.upper, -mean_grade.lower}};
  }
};

/// For each pair that has votes, with a below b. `cluster` is that of mean_ratings().
PREFRANK_ON_USE
std::vector<pair_preference> preferences_of(const vote_table& votes, bool with_grades,
                                            bool cluster = true, std::size_t threads = 0) {
  const tally totals = tally_of(votes);
  std::vector<pair_preference> pairs;
  pairs.reserve(totals.pairs.size());
  for (const pair_total& p : totals.pairs) pairs.push_back({p.a, p.b, p.wins, 0, p.losses});
  std::vector<detail::grouped_value> grades;
  for (const vote& v : votes.rows) {
    if (v.count == 0 || (!with_grades && v.result != outcome::tie)) continue;
    const auto position = static_cast<std::uint32_t>(totals.position(v.a, v.b));
    if (v.result == outcome::tie) pairs[position].ties += v.count;
    if (with_grades)
      grades.push_back({position, v.utterance, v.listener,
                        static_cast<double>(grade_of(v.a < v.b ? v.result : flipped(v.result))),
                        v.count});
  }
  for (pair_preference& p : pairs) {  // A tally counts a tie as half a win for each side.
    p.wins -= p.ties / 2;
    p.losses -= p.ties / 2;
  }
  if (grades.empty()) return pairs;
  const auto means = detail::group_means(grades, pairs.size(), cluster, threads);
  for (std::size_t k = 0; k < pairs.size(); ++k) pairs[k].mean_grade = means[k];
  return pairs;
}

}  // namespace prefrank
