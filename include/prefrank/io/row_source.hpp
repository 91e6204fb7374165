// Where a reader gets the rows of a table: from a file, from memory, or from a source of your own.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "prefrank/core/error.hpp"
#include "prefrank/core/phrases.hpp"
#include "prefrank/io/text.hpp"

namespace prefrank::io {

using header_row = std::vector<std::string>;

struct table_row {
  std::span<const std::string_view> cells;  ///< Trimmed, and not all blank.
  std::size_t line = 0;                     ///< Where the row starts, for messages.
};

inline bool all_blank(std::span<const std::string_view> cells) {
  return std::all_of(cells.begin(), cells.end(),
                     [](std::string_view cell) { return cell.empty(); });
}

inline constexpr std::string_view not_text = "this is not UTF-8 text; save it as \"CSV UTF-8\"";

/// A source that knows its columns needs only next().
class row_source {
 public:
  explicit row_source(std::string name, header_row header = {})
      : name_(std::move(name)), header_(std::move(header)) {}
  row_source(const row_source&) = delete;
  row_source(row_source&&) = delete;
  row_source& operator=(const row_source&) = delete;
  row_source& operator=(row_source&&) = delete;
  virtual ~row_source() = default;

  /// Gives the next row, which is valid until the next call. Returns false after the last.
  virtual bool next(table_row& row) = 0;

  /// Whether there is a header that `recognise` accepts. Readers try each of their layouts so,
  /// before they take a row.
  virtual bool find_header(const std::function<bool(const header_row&)>& recognise) {
    return !header_.empty() && recognise(header_);
  }

  /// For a table that has no header: every row is data, under these names.
  virtual void use_header(const header_row& /*names*/) {
    fail("it names its own columns, and so takes no " + option_named("columns"));
  }

  /// Some of the first rows under header(), which stay to be read. They serve checks and messages.
  [[nodiscard]] virtual std::vector<header_row> first_rows(std::size_t /*most*/) const {
    return {};
  }

  /// Whether 1.000 could mean a thousand here.
  [[nodiscard]] virtual bool may_group_thousands() const { return false; }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const header_row& header() const { return header_; }
  [[nodiscard]] std::size_t header_line() const { return header_line_; }
  [[nodiscard]] const std::vector<std::string>& titles() const { return titles_; }

  /// Completes "the row has 4 cells and the header has 3".
  [[nodiscard]] virtual std::string advice_on_surplus() const { return ""; }

  /// Surplus cells that hold anything mean that the columns have slipped.
  void drop_surplus_cells(table_row& row) const {
    while (row.cells.size() > header_.size() && row.cells.back().empty())
      row.cells = row.cells.first(row.cells.size() - 1);
    if (row.cells.size() > header_.size())
      fail(row.line, fmt::format("the row has {} cells and the header has {}{}", row.cells.size(),
                                 header_.size(), advice_on_surplus()));
  }

  /// Stands for the listener of a row that names none.
  [[nodiscard]] std::string name_of_row(std::size_t line) const {
    return fmt::format("{}:{}", in_quotes(name_), line);
  }

  [[nodiscard]] message at(std::size_t line, const message& cause) const {
    return fmt::format("{}, line {}: ", name_, line) + cause;
  }
  [[noreturn]] void fail(const message& cause) const { throw input_error(name_ + ": " + cause); }
  [[noreturn]] void fail(std::size_t line, const message& cause) const {
    throw input_error(at(line, cause));
  }

 protected:
  void set_header(header_row header, std::size_t line, std::vector<std::string> titles) {
    header_ = std::move(header);
    header_line_ = line;
    titles_ = std::move(titles);
  }

 private:
  std::string name_;
  header_row header_;
  std::size_t header_line_ = 1;
  std::vector<std::string> titles_;  // The lines above the header.
};

/// "'name' (such as 'ada'), 'score' (such as '4')".
inline std::string listed_columns(const row_source& table) {
  const std::vector<header_row> rows = table.first_rows(20);
  std::vector<std::string> columns;
  for (std::size_t k = 0; k < table.header().size(); ++k) {
    const auto filled = std::ranges::find_if(
        rows, [k](const header_row& row) { return k < row.size() && !row[k].empty(); });
    columns.push_back(
        in_quotes(table.header()[k]) +
        (filled == rows.end() ? "" : " (such as " + in_quotes((*filled)[k].substr(0, 40)) + ")"));
  }
  return prefrank::detail::listed(columns, 30);
}

}  // namespace prefrank::io
