// Reads the rows of a ratings table that has one rating a row.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "prefrank/io/layouts/dataset_builder.hpp"

namespace prefrank::io::detail {

inline bool is_long_ratings_header(const header_row& header, const read_options& options) {
  return has_columns(header, {role::system, role::score}, options);
}

inline bool is_missing(std::string_view cell) {
  return cell.empty() || (!to_number(cell) && is_one_of(lowered(cell), {"na", "n/a", "nan"}));
}

inline void add_rating(table_cursor& cursor, dataset_builder& builder, std::string_view system,
                       std::size_t score_column, std::string_view listener) {
  if (is_missing(cursor.cell(score_column))) {
    cursor.leave_out("with no score", "rating");
    return;
  }
  auto& group = builder.group_of(cursor);
  rating_table& table = group.data.ratings;
  table.rows.push_back(
      {group.namer.id_of(system, table.systems, cursor, builder.options().letter_case),
       cursor.id_of(cursor.cell(role::utterance), table.utterances),
       cursor.listener_of(listener, table.listeners), cursor.number(score_column)});
  group.scale.add(table.rows.back().score, cursor, score_column);
}

/// Calls add() for each row that is not flagged.
template <class Add>
void for_each_rating_row(table_cursor& cursor, dataset_builder& builder, Add add) {
  while (cursor.next()) {
    if (is_flagged(cursor)) {
      cursor.leave_out("marked as flagged");
    } else if (is_summary_word(cursor.cell(role::listener)) ||
               is_summary_word(cursor.cell(role::utterance))) {
      cursor.leave_out("summing up the others");
    } else {
      add();
    }
  }
  builder.end_file(cursor);
}

/// A column called `name` may be the system's or the listener's. It is in doubt if, for one name,
/// another column that nothing explains holds different words.
inline void refuse_doubtful_name(const row_source& file, const table_cursor& cursor) {
  const std::size_t name = cursor.column(role::system);
  if (keyword(file.header()[name]) != "name" || cursor.options().columns.contains(role::system) ||
      cursor.has(role::listener) || find_column(file.header(), "rank"))
    return;
  const std::vector<header_row> rows = file.first_rows(1000);
  for (std::size_t k = 0; k < file.header().size(); ++k) {
    if (cursor.is_used(k) || is_bookkeeping(file.header()[k])) continue;
    std::map<std::string, std::string> word_of_name;
    for (const header_row& row : rows)
      if (std::max(k, name) < row.size() && !row[k].empty() && !to_number(row[k]) &&
          word_of_name.try_emplace(row[name], row[k]).first->second != row[k])
        cursor.fail(
            "these are ratings, but 'name' could be the system or the listener. Name the systems' "
            "column with " +
            option_named("system", "COLUMN") + ". The columns are " + listed_columns(file));
  }
}

/// Ratings count once each. Where a table's counts or weights seem to say otherwise, it is refused.
inline void refuse_weighted_ratings(const row_source& file, const table_cursor& cursor) {
  const auto count = find_column(file.header(), role::count, cursor.options());
  if (!count || cursor.is_used(*count)) return;
  const std::size_t system = cursor.column(role::system);
  name_table systems;
  const std::vector<header_row> rows = file.first_rows(1000);
  for (const header_row& row : rows) systems.add(system < row.size() ? row[system] : "");
  const bool is_histogram =
      !cursor.has(role::utterance) && !cursor.has(role::listener) && systems.size() < rows.size();
  if (is_histogram || keyword(file.header()[*count]) != "count")
    cursor.fail("ratings cannot be weighted by " + in_quotes(file.header()[*count]) +
                "; give each rating a row of its own. If that column is no weight, pass " +
                option_named("count_column", "none"));
}

inline void read_long_ratings(row_source& file, dataset_builder& builder) {
  builder.expect(data_kind::ratings, file);
  table_cursor cursor(file,
                      {role::system, role::score, role::listener, role::utterance, role::flagged},
                      builder.rating_options());
  refuse_doubtful_name(file, cursor);
  refuse_weighted_ratings(file, cursor);
  std::vector<std::pair<std::size_t, std::size_t>> ratings{
      {cursor.column(role::system), cursor.column(role::score)}};
  if (const known_layout* const layout = cursor.layout();
      layout != nullptr && !layout->second_rating.empty()) {
    const auto column = [&](std::size_t k) {
      return cursor.claim(find_column(file.header(), layout->second_rating[k]).value_or(0));
    };
    ratings.emplace_back(column(0), column(1));
  }
  for_each_rating_row(cursor, builder, [&] {
    for (const auto& [system, score] : ratings)
      if (system == cursor.column(role::system) ||
          !builder.options().excludes_system(cursor.cell(system)))
        add_rating(cursor, builder, cursor.cell(system), score, cursor.cell(role::listener));
  });
}

}  // namespace prefrank::io::detail
