// Walks the rows of a table whose header has been found. It applies the exclusions, reads cells by
// role, words every error with its file and line, and accounts for each row that is left out.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "prefrank/core/name_table.hpp"
#include "prefrank/core/note.hpp"
#include "prefrank/core/phrases.hpp"
#include "prefrank/io/columns.hpp"

namespace prefrank::io {

class table_cursor {
 public:
  static constexpr std::size_t absent = ~std::size_t{0};

  /// The file and the options must outlive the cursor.
  table_cursor(row_source& file, std::initializer_list<role> roles, const read_options& options)
      : file_(&file), options_(&options), used_(file.header().size()) {
    row_.line = file.header_line();
    columns_.fill(absent);
    const column_finder finder(header());
    layout_ = finder.layout();
    if (layout_ != nullptr && !layout_->status.empty())
      status_ = finder.find(layout_->status).value_or(absent);
    for (const role r : roles) {
      const auto chosen = options.columns.find(r);
      const auto found = chosen != options.columns.end() && chosen->second != "none"
                             ? required_column(chosen->second)
                             : finder.find(r, options);
      if (found) columns_.at(static_cast<std::size_t>(r)) = claim(*found);
    }
    if (!options.by.empty()) by_ = claim(required_column(options.by));
    for (const auto& [name, value] : options.exclude) add_exclusion(name, value);
    refuse_glued_header();
  }

  bool next() {
    return next([] {});
  }

  /// Calls on_excluded() while the cursor is on each excluded row.
  template <class OnExcluded>
  bool next(OnExcluded on_excluded) {
    while (file_->next(row_)) {
      if (row_.cells.size() > header().size()) file_->drop_surplus_cells(row_);
      if (repeats_header()) {
        leave_out("repeating the header");
      } else if (excluded() || is_void()) {
        on_excluded();
      } else {
        return true;
      }
    }
    return false;
  }

  [[nodiscard]] const header_row& header() const { return file_->header(); }
  [[nodiscard]] const known_layout* layout() const { return layout_; }  ///< Null for most.
  [[nodiscard]] std::size_t line() const { return row_.line; }
  [[nodiscard]] const std::string& file_name() const { return file_->name(); }
  [[nodiscard]] std::size_t column(role r) const { return columns_[static_cast<std::size_t>(r)]; }
  [[nodiscard]] bool has(role r) const { return column(r) != absent; }
  [[nodiscard]] bool is_used(std::size_t k) const { return used_[k]; }
  [[nodiscard]] std::string_view cell(std::size_t k) const {
    return k < row_.cells.size() ? unguarded(row_.cells[k]) : std::string_view{};
  }
  [[nodiscard]] std::string_view cell(role r) const { return cell(column(r)); }
  [[nodiscard]] std::string_view group() const { return cell(by_); }

  /// Marks a column as used, and refuses a header that has it twice.
  std::size_t claim(std::size_t k) {
    for (std::size_t other = 0; other < header().size(); ++other)
      if (other != k && header()[other].size() == header()[k].size() &&
          keyword(header()[other]) == keyword(header()[k]))
        fail("two columns are named " + in_quotes(header()[k]));
    used_[k] = true;
    return k;
  }

  /// The id of a name, or unknown for a blank.
  std::uint32_t id_of(std::string_view name, name_table& names) const {
    if (name.empty()) return unknown;
    if (const auto known = names.find(name)) return *known;
    if (!is_utf8_text(name)) fail(not_text);
    return names.add(plain_name(name));
  }

  /// R and spreadsheets write an unknown listener as NA.
  listener_id listener_of(std::string_view name, name_table& names) const {
    return name == "NA" || name == "N/A" ? unknown : id_of(name, names);
  }

  /// A decimal comma is read as a point, unless it could also separate thousands.
  [[nodiscard]] double number(std::size_t k) const {
    if (const auto value = to_number(cell(k))) return *value;
    std::string text(cell(k));
    const std::size_t comma = text.find(',');
    if (comma != std::string::npos) text[comma] = '.';
    const auto value = to_number(text);
    if (!value) fail(describe(k) + " is not a number");
    if (groups_thousands(text))
      fail(describe(k) + " could have a decimal comma or a thousands separator; use a point");
    return *value;
  }

  [[nodiscard]] double whole_number(std::size_t k, double least, double most) const {
    const double value = number(k);
    if (value != std::floor(value) || value < least || value > most || groups_thousands(cell(k)))
      fail(fmt::format("{} is not a whole number from {} to {}", describe(k), least, most));
    return value;
  }

  /// A count or a weight, which may be a fraction.
  [[nodiscard]] double amount(std::size_t k) const {
    const double value = number(k);
    if (value < 0 || value > 1e12) fail(describe(k) + " is not a number from 0 to 1e12");
    if (file_->may_group_thousands() && groups_thousands(cell(k)))
      fail(describe(k) +
           " could have a decimal point or a thousands separator; write it with more or fewer "
           "digits");
    return value;
  }

  /// "'x' in column 'y'".
  [[nodiscard]] std::string describe(std::size_t k) const {
    return (cell(k).empty() ? "the blank" : in_quotes(cell(k))) + " in column " +
           in_quotes(header()[k]);
  }

  /// The cause, after the table's name and this line.
  [[nodiscard]] message here(const message& cause) const { return file_->at(row_.line, cause); }
  [[noreturn]] void fail(const message& cause) const { file_->fail(row_.line, cause); }

  /// Counts this row, or one of its cells, as left out. `why` completes "left out 3 rows ...".
  void leave_out(const std::string& why, std::string_view noun = "row", std::size_t line = 0) {
    auto& [count, first_line] = left_out_[{why, std::string(noun)}];
    if (count++ == 0) first_line = line != 0 ? line : row_.line;
  }

  /// What was skipped, left out and not used.
  void add_notes(const note_sink& notes) const {
    const auto add = [&](const char* code, const std::string& text) {
      notes.push_back({code, file_name() + ": " + text});
    };
    if (layout_ != nullptr) add("known_layout", "read as " + std::string(layout_->name));
    if (!file_->titles().empty())
      add("titles", fmt::format("skipped {} above the header, starting with {}",
                                prefrank::detail::counted(file_->titles().size(), "line"),
                                in_quotes(file_->titles().front())));
    for (const auto& [key, tally] : left_out_)
      add("left_out",
          fmt::format("left out {} {} (first on line {})",
                      prefrank::detail::counted(tally.first, key.second), key.first, tally.second));
    for (const exclusion& e : exclusions_)
      if (!left_out_.contains({e.why, "row"}))
        add("nothing_excluded", "found no row " + e.why + " to exclude");
    for (const std::string& name : missing_)
      add("nothing_excluded", "has no column " + in_quotes(name) + " to exclude by");
    std::vector<std::string> unused;
    for (std::size_t k = 0; k < used_.size(); ++k)
      if (!used_[k] && !header()[k].empty()) unused.push_back(in_quotes(header()[k]));
    if (!unused.empty())
      add("unused_columns", "unused columns: " + prefrank::detail::listed(unused, 30));
  }

  [[nodiscard]] const read_options& options() const { return *options_; }

  /// The columns to exclude by that this table lacks. Another file may have them.
  [[nodiscard]] const std::vector<std::string>& missing_columns() const { return missing_; }

 private:
  struct exclusion {
    std::size_t column;
    std::size_t other_column;
    std::string value;
    std::string why;
  };

  /// Such as 1.000 or 12.500, but not 0.125.
  static bool groups_thousands(std::string_view text) {
    if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
    const std::size_t mark = text.find('.');
    return mark >= 1 && mark <= 3 && text.size() == mark + 4 && text[0] != '0' &&
           text.find_first_not_of("0123456789", mark + 1) == std::string_view::npos;
  }

  [[nodiscard]] std::size_t required_column(std::string_view name) const {
    if (const auto found = find_column(header(), name)) return *found;
    fail("there is no column " + in_quotes(name) + "; the columns are " + listed_columns(*file_));
  }

  void add_exclusion(const std::string& name, const std::string& value) {
    exclusion e{absent, absent, std::string(trimmed(value)), "with " + name + "=" + value};
    if (keyword(name) == "system" && !find_column(header(), name)) {
      e.column = has(role::system) ? column(role::system) : column(role::system_a);
      e.other_column = column(role::system_b);
      if (e.column == absent) return;  // A wide table, whose reader drops the column.
    } else if (const auto found = find_column(header(), name)) {
      e.column = claim(*found);
    } else {
      missing_.push_back(name);
      return;
    }
    exclusions_.push_back(std::move(e));
  }

  bool excluded() {
    for (const exclusion& e : exclusions_)
      if (options_->same_value(cell(e.column), e.value) ||
          (e.other_column != absent && options_->same_value(cell(e.other_column), e.value))) {
        leave_out(e.why);
        return true;
      }
    return false;
  }

  [[nodiscard]] bool repeats_header() const {
    // The first test spares nearly every row the comparison.
    return row_.cells[0].size() == header()[0].size() &&
           std::equal(row_.cells.begin(), row_.cells.end(), header().begin(), header().end());
  }

  /// Such as a preview of a survey, or a crowd worker's rejected work.
  bool is_void() {
    if (status_ == absent || std::ranges::count(layout_->void_rows, keyword(cell(status_))) == 0)
      return false;
    leave_out("with " + describe(status_));
    return true;
  }

  /// A header that lost its line end holds the first row too. It then has twice the cells of the
  /// rows, less the one that they share, and its later cells look like the rows'.
  void refuse_glued_header() const {
    const std::vector<header_row> rows = file_->first_rows(50);
    const std::size_t width = (header().size() + 1) / 2;
    if (rows.empty() || header().size() % 2 == 0 ||
        std::ranges::any_of(rows, [&](const header_row& row) { return row.size() != width; }))
      return;
    for (std::size_t k = 1; k < width; ++k) {
      const std::string& heading = header()[width - 1 + k];
      if (to_number(heading) ||
          (!heading.empty() &&
           std::ranges::any_of(rows, [&](const header_row& row) { return row[k] == heading; })))
        fail("the header seems to run on into the first row, within " +
             in_quotes(header()[width - 1]) + "; put a line end there");
    }
  }

  row_source* file_;
  const read_options* options_;
  const known_layout* layout_ = nullptr;
  std::size_t status_ = absent;
  table_row row_;
  std::array<std::size_t, role_count> columns_{};
  std::size_t by_ = absent;
  std::vector<bool> used_;
  std::vector<exclusion> exclusions_;
  std::vector<std::string> missing_;
  std::map<std::pair<std::string, std::string>, std::pair<std::size_t, std::size_t>> left_out_;
};

}  // namespace prefrank::io
