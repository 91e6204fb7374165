// Reads the rows of a ratings table: long (system, score), or wide (one column per system).
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "prefrank/io/dataset_builder.hpp"

namespace prefrank::io::detail {

inline bool is_long_ratings_header(const header_row& header, const read_options& options) {
  return has_columns(header, {role::system, role::score}, options);
}

/// A wide table has a listener or an utterance, and no sign of being another, misnamed layout.
inline bool is_wide_ratings_header(const header_row& header, const read_options& options) {
  const auto has = [&](role r) { return has_columns(header, {r}, options); };
  const auto named =
      std::count_if(header.begin(), header.end(), [](auto& h) { return !h.empty(); });
  if (options.wide) return named >= 2;
  for (const role r : {role::system_a, role::system_b, role::winner, role::system, role::score})
    if (has(r)) return false;
  return named >= 3 && (has(role::listener) || has(role::utterance));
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
       cursor.id_of(listener, table.listeners), cursor.number(score_column)});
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

inline void read_long_ratings(csv_file& file, dataset_builder& builder) {
  builder.expect(data_kind::ratings, file);
  table_cursor cursor(file,
                      {role::system, role::score, role::listener, role::utterance, role::flagged},
                      builder.options());
  for_each_rating_row(cursor, builder, [&] {
    add_rating(cursor, builder, cursor.cell(role::system), cursor.column(role::score),
               cursor.cell(role::listener));
  });
}

/// The columns of a wide table that hold systems: all but the excluded ones and the bookkeeping.
inline std::vector<std::size_t> system_columns(table_cursor& cursor, const read_options& options) {
  std::vector<std::size_t> columns;
  for (std::size_t k = 0; k < cursor.header().size(); ++k) {
    const std::string& name = cursor.header()[k];
    const bool bookkeeping =
        is_one_of(keyword(name), {"", "id", "index", "trial", "session", "group", "age", "gender",
                                  "date", "time", "timestamp", "comment", "notes", "unnamed:_0"});
    if (!cursor.is_used(k) && !options.excludes_system(name) && !bookkeeping)
      columns.push_back(cursor.claim(k));
  }
  return columns;
}

inline void read_wide_ratings(csv_file& file, dataset_builder& builder) {
  builder.expect(data_kind::ratings, file);
  table_cursor cursor(file, {role::listener, role::utterance, role::flagged}, builder.options());
  const auto columns = system_columns(cursor, builder.options());
  builder.notes().push_back(fmt::format("{}: read as ratings, with a column for each of {}",
                                        file.name(), counted(columns.size(), "system")));
  for_each_rating_row(cursor, builder, [&] {
    // One row is one person's work, even where nobody is named.
    std::string listener(cursor.cell(role::listener));
    if (listener.empty()) listener = fmt::format("{}:{}", in_quotes(file.name()), cursor.line());
    for (const std::size_t k : columns) {
      const std::string_view cell = cursor.cell(k);
      if (!is_missing(cell) && cell.find_first_of("0123456789") == std::string_view::npos)
        cursor.fail(cursor.describe(k) + " is not a number. If that column is not a system, pass " +
                    "--exclude system=COLUMN; if these are votes, name their columns with " +
                    "--system-a, --system-b and --winner");
      add_rating(cursor, builder, unguarded(cursor.header()[k]), k, listener);
    }
  });
}

}  // namespace prefrank::io::detail
