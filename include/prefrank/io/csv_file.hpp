// A delimited text file, read in constant memory. It finds its header and separator by trying each
// of the first lines with each separator, until the caller recognises one.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <future>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "prefrank/core/error.hpp"
#include "prefrank/io/csv_parser.hpp"
#include "prefrank/io/sources/input_file.hpp"

namespace prefrank::io {

class csv_file final : public row_source {
 public:
  static constexpr std::size_t block_bytes = 1U << 17U;
  static constexpr std::size_t max_row_bytes = 1U << 24U;
  static constexpr std::size_t max_title_lines = 100;

  /// "-" is standard input.
  explicit csv_file(const std::string& path) : csv_file(detail::input_file(path)) {}
  explicit csv_file(detail::input_file file) : row_source(file.name), file_(std::move(file)) {}

  /// Makes the first line that `recognise` accepts the header. Returns whether there was one; if
  /// not, header() is the widest line seen, for the caller's message.
  bool find_header(const std::function<bool(const header_row&)>& recognise) override {
    if (header_given_) return recognise(header());
    std::vector<std::string> titles;
    for (text_line own = line_at(first_line()); own.has_text && own.line <= max_title_lines;
         own = line_at(own.next)) {
      const place rows = after_qualtrics_rows(own.next);
      for (const char separator : separators) {
        header_row cells = split(own.text, separator);
        const bool found = !cells.empty() && recognise(cells);
        // Of Qualtrics' header rows, the second has the questions' words.
        const bool tells_more = rows.byte != own.next.byte && cells.size() == header().size();
        if (!found && cells.size() <= header().size() && !tells_more) continue;
        set_header(std::move(cells), own.line, titles);
        start_rows(separator, rows);
        if (found) return true;
      }
      if (own.text.find_first_not_of(",;|\t \"") != std::string_view::npos)
        titles.emplace_back(own.text);
    }
    return false;
  }

  /// The separator is the first, a space included, that gives the first row so many cells.
  void use_header(const header_row& names) override {
    text_line first = line_at(first_line());
    while (first.has_text && first.text.find_first_not_of(",;|\t \"") == std::string_view::npos)
      first = line_at(first.next);
    std::size_t most = 0;
    for (const char separator : std::string(separators) + ' ') {
      header_row cells = split(first.text, separator);
      while (cells.size() > names.size() && cells.back().empty()) cells.pop_back();
      most = std::max(most, cells.size());
      if (cells.size() != names.size()) continue;
      set_header(names, first.line, {});
      start_rows(separator, first_line());
      header_given_ = true;
      return;
    }
    fail(first.line, fmt::format("the row has {} cells, and ", most) + option_named("columns") +
                         fmt::format(" names {}; write - for a column to skip", names.size()));
  }

  /// Reads a file that has no header.
  void read_as_list() { start_rows(',', first_line()); }

  [[nodiscard]] std::vector<header_row> first_rows(std::size_t most) const override {
    std::vector<header_row> rows;
    for (text_line own = line_at({position_, 1}); own.has_text && rows.size() < most;
         own = line_at(own.next))
      if (header_row cells = split(own.text, separator_); !cells.empty())
        rows.push_back(std::move(cells));
    return rows;
  }

  [[nodiscard]] bool may_group_thousands() const override { return separator_ != ','; }

  bool next(table_row& row) override {
    while (taken_ == blocks_.at(current_).size())
      if (!next_block()) return false;
    row = blocks_.at(current_)[taken_++];
    return true;
  }

  [[nodiscard]] std::string advice_on_surplus() const override {
    return fmt::format("; put text that contains '{}' in double quotes", separator_);
  }

 private:
  static constexpr std::string_view separators = ",;\t|";

  struct place {
    std::size_t byte = 0;
    std::size_t line = 1;
  };
  struct text_line {
    bool has_text = false;  // False at the end of the first bytes.
    std::string_view text{};
    std::size_t line = 0;
    place next{};
  };

  [[nodiscard]] place first_line() const { return {file_.bytes.starts_with("\uFEFF") ? 3U : 0U}; }

  /// With the lines after it, if a quoted cell runs on into them.
  [[nodiscard]] text_line line_at(place start) const {
    const std::string_view bytes = file_.bytes;
    if (start.byte >= bytes.size()) return {};
    const auto extended = [&](place from) {
      const std::size_t end = std::min(bytes.find_first_of("\r\n", from.byte), bytes.size());
      return text_line{true,
                       bytes.substr(start.byte, end - start.byte),
                       start.line,
                       {end + (bytes.substr(end).starts_with("\r\n") ? 2 : 1), from.line + 1}};
    };
    const auto is_whole = [](std::string_view text) {
      return std::ranges::any_of(separators,
                                 [&](char separator) { return split(text, separator).size() > 1; });
    };
    const text_line alone = extended(start);
    auto quotes = std::ranges::count(alone.text, '"');
    if (quotes % 2 == 0) return alone;
    text_line longer = alone;
    while (quotes % 2 == 1 && longer.next.byte < bytes.size() &&
           longer.next.line < start.line + max_title_lines) {
      const std::size_t before = longer.text.size();
      longer = extended(longer.next);
      quotes += std::ranges::count(longer.text.substr(before), '"');
    }
    return is_whole(longer.text) ? longer : alone;
  }

  /// Qualtrics writes three header rows, and marks the last.
  [[nodiscard]] place after_qualtrics_rows(place rows) const {
    text_line below = line_at(rows);
    for (int step = 0; step < 2 && below.has_text; ++step, below = line_at(below.next))
      if (below.text.substr(0, 16).find("ImportId") != std::string_view::npos) return below.next;
    return rows;
  }

  static header_row split(std::string_view text, char separator) {
    csv_parser parser(separator);
    csv_block block;
    if (!parser.feed(text, true, block) || block.size() == 0) return {};
    if (block.size() > 1) return {};
    header_row cells(block[0].cells.begin(), block[0].cells.end());
    for (std::string& cell : cells) {  // A spreadsheet's heading may be on two lines.
      std::erase(cell, '\r');
      std::ranges::replace(cell, '\n', ' ');
    }
    return cells;
  }

  enum class progress : std::uint8_t { more, finished, broken };

  progress parse_into(csv_block& block) {
    if (parser_->unfinished_bytes() > max_row_bytes)
      fail(parser_->line(), "the row is longer than 16 MB; is a quotation mark never closed?");
    if (position_ == file_.bytes.size()) {
      file_.read(block_bytes);
      position_ = 0;
    }
    const std::string_view bytes = std::string_view(file_.bytes).substr(position_, block_bytes);
    position_ += bytes.size();
    if (!parser_->feed(bytes, bytes.empty(), block)) return progress::broken;
    return bytes.empty() ? progress::finished : progress::more;
  }

  /// Another thread parses one block ahead, while the caller interprets the current one.
  bool next_block() {
    if (progress_ == progress::broken)
      fail(parser_->line(), "a quotation mark is out of place or is never closed");
    if (progress_ == progress::finished) return false;
    current_ = 1 - current_;
    progress_ = ahead_.valid() ? ahead_.get() : parse_into(blocks_.at(current_));
    taken_ = 0;
    if (progress_ == progress::more)
      ahead_ = std::async(std::launch::async,
                          [this, &block = blocks_.at(1 - current_)] { return parse_into(block); });
    return true;
  }

  void start_rows(char separator, place rows) {
    separator_ = separator;
    position_ = std::min(rows.byte, file_.bytes.size());
    parser_ = std::make_unique<csv_parser>(separator, rows.line);
  }

  detail::input_file file_;
  bool header_given_ = false;
  std::size_t position_ = 0;
  std::unique_ptr<csv_parser> parser_;
  char separator_ = ',';
  std::array<csv_block, 2> blocks_;
  std::size_t current_ = 0;
  std::size_t taken_ = 0;
  progress progress_ = progress::more;
  std::future<progress> ahead_;  // Last, so that it ends before anything that it uses.
};

}  // namespace prefrank::io
