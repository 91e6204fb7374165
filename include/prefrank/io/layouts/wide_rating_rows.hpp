// Reads the rows of a ratings table that has one column per system.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "prefrank/io/layouts/rating_rows.hpp"
#include "prefrank/io/layouts/table_advice.hpp"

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

/// The columns of a wide table that hold systems: all but the excluded ones and the bookkeeping.
inline std::vector<std::size_t> system_columns(table_cursor& cursor, const read_options& options) {
  std::vector<std::size_t> columns;
  for (std::size_t k = 0; k < cursor.header().size(); ++k) {
    const std::string& name = cursor.header()[k];
    if (!cursor.is_used(k) && !options.excludes_system(name) && !is_bookkeeping(name))
      columns.push_back(cursor.claim(k));
  }
  return columns;
}

/// One column of a wide table may hold remarks. More would be the sign of a misnamed votes table.
class wide_columns {
 public:
  /// `otherwise` says what else the table could be.
  wide_columns(std::size_t count, message otherwise)
      : numbers_(count), otherwise_(std::move(otherwise)) {}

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
      cause_ = cursor.here(cursor.describe(k) +
                           " is not a number, though the table was read as ratings with a column "
                           "for each system. If that column is no system, pass " +
                           option_named("exclude", "system=COLUMN") + ". Otherwise, " + otherwise_);
    if (number || numbers_[k] || (remarks_ != table_cursor::absent && k != remarks_))
      throw input_error(cause_);
    remarks_ = k;
    return false;
  }

  [[nodiscard]] bool has_remarks() const { return remarks_ != table_cursor::absent; }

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
  message otherwise_;
  std::size_t remarks_ = table_cursor::absent;
  message cause_;
};

/// Finds a column of numbers that are not ratings, such as a listener's years of training.
class odd_column_check {
 public:
  explicit odd_column_check(std::size_t count) : columns_(count) {}

  void add(const table_cursor& cursor, std::size_t k, const std::string& listener) {
    if (is_missing(cursor.cell(k))) return;
    column& own = columns_[k];
    const double value = cursor.number(k);
    own.scale.add(value, cursor, k);
    own.is_rated = true;
    if (own.varies_within_listener) return;
    const auto [first, fresh] = own.of_listener.try_emplace(listener, value);
    own.repeats += fresh ? 0 : 1;
    own.varies_within_listener = first->second != value;
  }

  void finish(const row_source& file) const {
    const bool others_vary = std::ranges::any_of(columns_, &column::varies_within_listener);
    const auto rated = std::ranges::count_if(columns_, &column::is_rated);
    for (std::size_t k = 0; k < columns_.size(); ++k) {
      const column& own = columns_[k];
      if (!own.is_rated) continue;
      const auto advice = [&] {
        return "if that column is no system, pass " +
               option_named("exclude", as_argument("system=" + file.header()[k]));
      };
      std::set<double> values;
      for (const auto& [listener, value] : own.of_listener) values.insert(value);
      if (others_vary && !own.varies_within_listener && own.repeats >= 6 && values.size() > 2)
        file.fail("each listener has the same number in every row of the column " +
                  in_quotes(file.header()[k]) + ", so it seems to describe them; " + advice() +
                  ", or if it is one, pass " + option_named("any_score"));
      if (rated < 3 || rated > most_compared) continue;
      scale_check others;
      for (std::size_t j = 0; j < columns_.size(); ++j)
        if (j != k) others.add(columns_[j].scale);
      own.scale.refuse_outliers(others, "correct it; or " + advice());
    }
  }

 private:
  static constexpr std::ptrdiff_t most_compared =
      100;  // Among more, one odd column is an outlier of all.

  struct column {
    scale_check scale;
    std::map<std::string, double> of_listener;
    std::size_t repeats = 0;
    bool varies_within_listener = false;
    bool is_rated = false;
  };
  std::vector<column> columns_;
};

/// Refuses the tables that have a column of numbers for something other than each system.
inline void refuse_other_wide_tables(const row_source& file, const table_advice& advice,
                                     const read_options& options) {
  const column_finder finder(file.header());
  std::vector<double> numbers;
  for (const std::string& heading : file.header())
    if (const auto number = to_number(heading)) numbers.push_back(*number);
  const bool no_header = numbers.size() == file.header().size() && options.header.empty() &&
                         std::ranges::adjacent_find(numbers, std::greater_equal{}) != numbers.end();
  if (advice.is_matrix() || no_header || finder.find(role::system, options) ||
      (finder.layout() != nullptr && finder.layout()->has_other_numbers))
    advice.fail(advice.guess());
  if (!options.wide && !finder.find(role::utterance, options) && !advice.grid_pattern().empty())
    advice.fail("these are ratings, with a column for each clip or for each system; " +
                advice.grid_pattern() + ". If each whole heading is a system, pass " +
                option_named("wide"));
}

inline bool has_fraction(const table_cursor& cursor, const std::vector<std::size_t>& columns) {
  return std::ranges::any_of(columns, [&](std::size_t k) {
    return cursor.cell(k).find_first_of(".,") != std::string_view::npos;
  });
}

inline void read_wide_ratings(row_source& file, dataset_builder& builder) {
  builder.expect(data_kind::ratings, file);
  const table_advice advice(file, builder.options());
  refuse_other_wide_tables(file, advice, builder.options());
  wide_columns kinds(file.header().size(),
                     advice.guess() + ". The columns are " + listed_columns(file));
  table_cursor cursor(file, {role::listener, role::utterance, role::flagged},
                      builder.rating_options());
  const auto columns = system_columns(cursor, builder.options());
  odd_column_check odd(file.header().size());
  name_table keys;
  std::size_t rows = 0;
  for_each_rating_row(cursor, builder, [&] {
    // SD could be a listener's initials, so only a row with fractions is taken for a summary.
    if (is_summary_word(cursor.cell(0)) ||
        (is_one_of(keyword(cursor.cell(0)), {"mos", "sd", "std"}) &&
         has_fraction(cursor, columns))) {
      cursor.leave_out("summing up the others");
      return;
    }
    // One row is one person's work, even where nobody is named.
    std::string listener(cursor.cell(role::listener));
    if (listener.empty()) listener = file.name_of_row(cursor.line());
    keys.add(fmt::format("{}\n{}\n{}", cursor.group(), listener, cursor.cell(role::utterance)));
    ++rows;
    for (const std::size_t k : columns) {
      if (!kinds.holds_rating(cursor, k)) continue;
      add_rating(cursor, builder, unguarded(cursor.header()[k]), k, listener);
      odd.add(cursor, k, cursor.has(role::listener) ? listener : "");
    }
  });
  if (!builder.options().any_score) odd.finish(file);
  builder.notes().push_back({"wide_ratings", file.name() + ": " + kinds.summary(file.header())});
  // A column of text may hold the systems.
  if (!builder.options().wide && (cursor.has(role::utterance) || kinds.has_remarks()) && rows > 0 &&
      2 * keys.size() <= rows)
    file.fail(
        "listeners and utterances repeat, as in a table with one rating a row: name its columns "
        "with " +
        option_named("system") + " and " + option_named("score") + ", or pass " +
        option_named("wide") + " if each column is a system");
}

}  // namespace prefrank::io::detail
