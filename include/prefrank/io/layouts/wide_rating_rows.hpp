// Reads the rows of a ratings table that has one column per system.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "prefrank/io/layouts/rating_rows.hpp"

namespace prefrank::io::detail {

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

inline bool is_summary_word(std::string_view cell) {
  return is_one_of(keyword(cell), {"total", "sum", "mean", "average", "median", "stdev"});
}

/// The columns of a wide table that hold systems: all but the excluded ones and the bookkeeping.
inline std::vector<std::size_t> system_columns(table_cursor& cursor, const read_options& options) {
  std::vector<std::size_t> columns;
  for (std::size_t k = 0; k < cursor.header().size(); ++k) {
    const std::string& name = cursor.header()[k];
    const std::string without_unit =
        name.substr(0, std::min(name.find_first_of("([", 1), name.find("\uFF08", 1)));
    const bool bookkeeping =
        is_summary_word(name) ||
        is_one_of(keyword(without_unit),
                  {"", "duration", "seconds", "id", "index", "trial", "session", "group", "age",
                   "gender", "date", "time", "timestamp", "comment", "notes", "unnamed:_0"});
    if (!cursor.is_used(k) && !options.excludes_system(name) && !bookkeeping)
      columns.push_back(cursor.claim(k));
  }
  return columns;
}

/// One column of a wide table may hold remarks. More would be the sign of a misnamed votes table.
class wide_columns {
 public:
  explicit wide_columns(std::size_t count) : numbers_(count) {}

  /// Whether a cell is a rating, or a missing one. Throws for text among numbers.
  bool holds_rating(const table_cursor& cursor, std::size_t k) {
    const std::string_view cell = cursor.cell(k);
    if (is_missing(cell)) return k != remarks_;
    const bool number = cell.find_first_not_of("0123456789+-.,eE ") == std::string_view::npos;
    if (number && k != remarks_) {
      numbers_[k] = true;
      return true;
    }
    if (remarks_ == table_cursor::absent || k != remarks_)
      cause_ = cursor.here(
          cursor.describe(k) + " is not a number. Name the columns of ratings with " +
          option_named("system") + " and " + option_named("score") +
          ". If that column is not a system, pass " + option_named("exclude", "system=COLUMN") +
          "; if these are votes, name their columns with " + option_named("system_a") + ", " +
          option_named("system_b") + " and " + option_named("winner"));
    if (number || numbers_[k] || (remarks_ != table_cursor::absent && k != remarks_))
      throw input_error(cause_);
    remarks_ = k;
    return false;
  }

  [[nodiscard]] std::string summary(const header_row& header) const {
    std::vector<std::string> systems;
    for (std::size_t k = 0; k < header.size(); ++k)
      if (numbers_[k]) systems.push_back(header[k]);
    if (systems.size() < 2 && !cause_.empty()) throw input_error(cause_);
    return "read as ratings, with a column for each of " + listed(systems, 30) +
           (cause_.empty() ? ""
                           : "; " + in_quotes(header[remarks_]) + " holds text, and is not used");
  }

 private:
  std::vector<bool> numbers_;
  std::size_t remarks_ = table_cursor::absent;
  message cause_;
};

inline void read_wide_ratings(row_source& file, dataset_builder& builder) {
  builder.expect(data_kind::ratings, file);
  table_cursor cursor(file, {role::listener, role::utterance, role::flagged},
                      builder.rating_options());
  const auto columns = system_columns(cursor, builder.options());
  wide_columns kinds(file.header().size());
  name_table keys;
  std::size_t rows = 0;
  std::size_t named_as_columns = 0;
  for_each_rating_row(cursor, builder, [&] {
    if (is_summary_word(cursor.cell(role::listener)) ||
        is_summary_word(cursor.cell(role::utterance))) {
      cursor.leave_out("summing up the others");
      return;
    }
    // One row is one person's work, even where nobody is named.
    std::string listener(cursor.cell(role::listener));
    if (listener.empty()) listener = fmt::format("{}:{}", in_quotes(file.name()), cursor.line());
    keys.add(fmt::format("{}\n{}\n{}", cursor.group(), listener, cursor.cell(role::utterance)));
    ++rows;
    if (rows < file.header().size() && cursor.cell(0) == unguarded(file.header()[rows]))
      ++named_as_columns;
    for (const std::size_t k : columns)
      if (kinds.holds_rating(cursor, k))
        add_rating(cursor, builder, unguarded(cursor.header()[k]), k, listener);
  });
  if (rows > 1 && named_as_columns == rows && rows + 1 == file.header().size())
    file.fail(
        "its rows are named like its columns, as in a matrix of wins; give such votes as rows of "
        "system_a, system_b, winner and count");
  builder.notes().push_back({"wide_ratings", file.name() + ": " + kinds.summary(file.header())});
  if (!builder.options().wide && cursor.has(role::utterance) && rows > 0 && 2 * keys.size() <= rows)
    file.fail(
        "listeners and utterances repeat, as in a table with one rating a row: name its columns "
        "with " +
        option_named("system") + " and " + option_named("score") + ", or pass " +
        option_named("wide") + " if each column is a system");
}

}  // namespace prefrank::io::detail
