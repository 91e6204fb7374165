// What the readers of votes and ratings fill in.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "prefrank/core/rating_table.hpp"
#include "prefrank/io/table_cursor.hpp"

namespace prefrank::io {

/// The rows with one value of the `by` column, or all rows.
struct data_group {
  std::string name{};
  vote_table votes{};
  rating_table ratings{};
  name_table trials{};                    ///< The ids of the trials.
  std::vector<std::uint32_t> trial_of{};  ///< By row of `votes`, as far as any row has a trial.
  std::vector<std::pair<std::uint32_t, vote>> out{};  ///< Trials that have no winner yet.
  std::string design{};  ///< What the test that asked these votes was to decide, if the tables say.

  [[nodiscard]] const name_table& systems() const {
    return ratings.rows.empty() ? votes.systems : ratings.systems;
  }
  [[nodiscard]] bool empty() const { return ratings.rows.empty() && votes.total() == 0; }
};

enum class data_kind : std::uint8_t { votes, ratings };

struct dataset {
  data_kind kind = data_kind::votes;
  std::deque<data_group> groups{};  ///< Sorted by name.
  name_table trials_left_out{};     ///< Of flagged and excluded rows: they have come back.
  std::vector<note> notes{};
  std::string by{};                    ///< The column that made the groups, if any did.
  std::vector<std::string> sources{};  ///< The names of the tables.

  /// That of the first group that has one.
  [[nodiscard]] std::string design() const {
    for (const data_group& group : groups)
      if (!group.design.empty()) return group.design;
    return "";
  }

  /// One group of votes or ratings that are already in memory.
  static dataset of(vote_table votes) { return {.groups = {{.votes = std::move(votes)}}}; }
  static dataset of(rating_table ratings) {
    return {data_kind::ratings, {{.ratings = std::move(ratings)}}};
  }
};

namespace detail {

using namespace prefrank::detail;

/// Anything that is not a plain yes or no is refused: a guess would drop or keep votes wrongly.
inline bool is_flagged(const table_cursor& cursor) {
  if (cursor.cell(role::flagged).empty()) return false;
  const std::string word = keyword(cursor.cell(role::flagged));
  if (is_one_of(word, {"0", "0.0", "false", "no", "n"})) return false;
  if (is_one_of(word, {"1", "1.0", "true", "yes", "y", "x", "flagged"})) return true;
  cursor.fail(cursor.describe(cursor.column(role::flagged)) + " is neither true nor false");
}

/// Gives ids to system names, and deals with names that differ only in letter case.
class system_namer {
 public:
  system_id id_of(std::string_view name, name_table& systems, const table_cursor& cursor,
                  name_case letter_case) {
    if (const auto known = systems.find(name)) return *known;
    if (name.empty()) cursor.fail("a system's name is blank");
    if (!is_utf8_text(name)) cursor.fail(not_text);
    const std::string plain = plain_name(name);
    if (const auto known = systems.find(plain)) return *known;
    const std::uint32_t twin = lowered_.add(lowered(plain));
    if (twin == first_spelling_.size()) {
      first_spelling_.push_back(static_cast<system_id>(systems.size()));
    } else if (letter_case == name_case::merge) {
      return first_spelling_[twin];
    } else if (letter_case == name_case::refuse) {
      cursor.fail("the systems " + in_quotes(systems[first_spelling_[twin]]) + " and " +
                  in_quotes(name) + " differ only in letter case; pass " +
                  option_named("case", "merge") + " if they are one system, or " +
                  option_named("case", "keep") + " if they are two");
    }
    return cursor.id_of(name, systems);
  }

 private:
  name_table lowered_;
  std::vector<system_id> first_spelling_;
};

}  // namespace detail
}  // namespace prefrank::io
