// Absolute ratings, such as MOS or MUSHRA scores. Higher is better.
#pragma once

#include <string_view>
#include <vector>

#include "prefrank/core/vote_table.hpp"

namespace prefrank {

struct rating {
  system_id system = 0;
  utterance_id utterance = unknown;
  listener_id listener = unknown;
  double score = 0;
};

struct rating_table : id_names {
  std::vector<rating> rows{};
  /// Compare ratings of different utterances. Intervals still allow for the utterances.
  bool across_utterances = false;

  void add(std::string_view system, std::string_view utterance, double score,
           std::string_view listener = {}) {
    detail::require(math::is_finite(score), "a rating must be finite");
    rows.push_back({systems.add(system), add_optional(utterances, utterance),
                    add_optional(listeners, listener), score});
  }

  /// Each system's mean opinion score; NaN for one with no ratings.
  [[nodiscard]] std::vector<double> means() const {
    std::vector<double> sum(systems.size());
    std::vector<double> count(systems.size());
    for (const rating& r : rows) {
      sum[r.system] += r.score;
      count[r.system] += 1;
    }
    for (std::size_t i = 0; i < sum.size(); ++i)
      sum[i] = count[i] > 0 ? sum[i] / count[i] : math::not_a_number;
    return sum;
  }

  /// The ratings of the named systems, which are numbered as given.
  [[nodiscard]] rating_table only(const name_table& kept) const {
    rating_table part{{kept, utterances, listeners}, {}, across_utterances};
    const auto id = systems.ids_in(kept);
    for (const rating& r : rows)
      if (id[r.system] != unknown)
        part.rows.push_back({id[r.system], r.utterance, r.listener, r.score});
    return part;
  }
};

}  // namespace prefrank
