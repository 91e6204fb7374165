// Reads the rows of a ratings table that has one rating a row.
#pragma once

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
}

/// Calls add() for each row that is not flagged.
template <class Add>
void for_each_rating_row(table_cursor& cursor, dataset_builder& builder, Add add) {
  while (cursor.next()) {
    if (is_flagged(cursor)) {
      cursor.leave_out("marked as flagged");
    } else {
      add();
    }
  }
  builder.end_file(cursor);
}

inline void read_long_ratings(row_source& file, dataset_builder& builder) {
  builder.expect(data_kind::ratings, file);
  table_cursor cursor(file,
                      {role::system, role::score, role::listener, role::utterance, role::flagged},
                      builder.rating_options());
  for_each_rating_row(cursor, builder, [&] {
    add_rating(cursor, builder, cursor.cell(role::system), cursor.column(role::score),
               cursor.cell(role::listener));
  });
}

}  // namespace prefrank::io::detail
