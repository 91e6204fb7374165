// Votes with the names that their ids stand for: what every aggregator reads.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "prefrank/core/math.hpp"
#include "prefrank/core/name_table.hpp"
#include "prefrank/core/vote.hpp"

namespace prefrank {

/// The names behind the ids of a table of votes or ratings.
struct id_names {
  name_table systems{};
  name_table utterances{};
  name_table listeners{};
};

/// The id of a name that may be blank, and is then unknown.
inline std::uint32_t add_optional(name_table& names, std::string_view name) {
  return name.empty() ? unknown : names.add(name);
}

struct vote_details {
  std::string_view utterance{};
  std::string_view listener{};
  double count = 1;
};

struct vote_table : id_names {
  std::vector<vote> rows{};

  void add(std::string_view a, std::string_view b, outcome result, const vote_details& more = {}) {
    detail::require(a != b, "a vote needs two different systems");
    rows.push_back({systems.add(a), systems.add(b), result,
                    add_optional(utterances, more.utterance),
                    add_optional(listeners, more.listener), more.count});
  }

  [[nodiscard]] double total() const {
    double sum = 0;
    for (const vote& v : rows) sum += v.count;
    return sum;
  }

  /// The votes among the named systems, which are numbered as given.
  [[nodiscard]] vote_table only(const name_table& kept) const {
    vote_table part{{kept, utterances, listeners}};
    const auto id = systems.ids_in(kept);
    for (vote v : rows) {
      v.a = id[v.a];
      v.b = id[v.b];
      if (v.a != unknown && v.b != unknown) part.rows.push_back(v);
    }
    return part;
  }

  /// Throws unless a row names two of our systems and has a usable count.
  void check(const vote& v) const {
    detail::require(v.a < systems.size() && v.b < systems.size() && v.a != v.b,
                    "a vote needs two different systems of its table");
    detail::require(v.count >= 0 && v.count < math::infinity,
                    "a vote's count must be finite and not negative");
  }
};

/// Whether any vote says more than a side or a tie.
inline bool has_grades(const vote_table& votes) {
  return std::ranges::any_of(votes.rows,
                             [](const vote& v) { return std::abs(grade_of(v.result)) > 1; });
}

}  // namespace prefrank
