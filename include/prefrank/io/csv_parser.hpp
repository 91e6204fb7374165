// libcsv behind a C++ interface: feed it bytes, then take the finished rows and their line numbers.
#pragma once

#include <csv.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "prefrank/io/text.hpp"

namespace prefrank::io {

struct csv_row {
  std::vector<std::string_view> cells;  ///< Trimmed. Valid until the parser is fed again.
  std::size_t line = 0;                 ///< Where the row starts.
};

class csv_parser {
 public:
  explicit csv_parser(char separator, std::size_t first_line = 1)
      : line_(first_line), row_line_(first_line) {
    csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
    csv_set_blk_size(&parser_, 1U << 16U);
  }
  csv_parser(const csv_parser&) = delete;
  csv_parser(csv_parser&&) = delete;
  csv_parser& operator=(const csv_parser&) = delete;
  csv_parser& operator=(csv_parser&&) = delete;
  ~csv_parser() { csv_free(&parser_); }

  /// Drops the rows finished so far, and parses more. False if a quotation mark is out of place.
  bool feed(std::string_view bytes, bool last) {
    drop_finished_rows();
    quotes_seen_ = quotes_seen_ || bytes.find('"') != std::string_view::npos;
    // Room for all that these bytes can yield, so that the callbacks never throw through C code.
    text_.resize(std::max(text_.size(), unfinished_bytes() + bytes.size() + 1));
    ends_.reserve(ends_.size() + bytes.size() + 1);
    rows_.reserve(bytes.size() + 1);
    return ::csv_parse(&parser_, bytes.data(), bytes.size(), on_cell, on_row, this) ==
               bytes.size() &&
           (!last || csv_fini(&parser_, on_cell, on_row, this) == 0);
  }

  /// The next finished row that is not blank.
  bool take(csv_row& row) {
    while (taken_ < rows_.size()) {
      const std::size_t first = taken_ == 0 ? 0 : rows_[taken_ - 1].cells_end;
      row.line = rows_[taken_].line;
      row.cells.resize(rows_[taken_++].cells_end - first);
      bool blank = true;
      for (std::size_t k = 0; k < row.cells.size(); ++k) {
        const std::size_t begin = ends_[first + k];
        row.cells[k] = trimmed({text_.data() + begin, ends_[first + k + 1] - begin});
        blank = blank && row.cells[k].empty();
      }
      if (!blank) return true;
    }
    return false;
  }

  /// The line on which the unfinished row starts.
  [[nodiscard]] std::size_t line() const { return row_line_; }

  /// An upper bound on the size of the unfinished row, just after feed().
  [[nodiscard]] std::size_t unfinished_bytes() {
    const std::size_t first = rows_.empty() ? 0 : rows_.back().cells_end;
    return ends_.back() - ends_[first] + (ends_.size() - first) + csv_get_buffer_size(&parser_);
  }

 private:
  struct row_end {
    std::size_t cells_end;
    std::size_t line;
  };

  static void on_cell(void* data, std::size_t size, void* context) {
    auto& self = *static_cast<csv_parser*>(context);
    char* const cell = self.text_.data() + self.ends_.back();
    if (size > 0) std::memcpy(cell, data, size);
    self.ends_.push_back(self.ends_.back() + static_cast<std::uint32_t>(size));
    self.after_return_ = false;
    if (self.quotes_seen_)
      self.line_ += static_cast<std::size_t>(std::count(cell, cell + size, '\n'));
  }

  static void on_row(int terminator, void* context) {
    auto& self = *static_cast<csv_parser*>(context);
    const bool rest_of_crlf = self.after_return_ && terminator == CSV_LF;
    self.after_return_ = terminator == CSV_CR;
    if (rest_of_crlf) return;
    self.rows_.push_back({self.ends_.size() - 1, self.row_line_});
    self.row_line_ = ++self.line_;
  }

  void drop_finished_rows() {
    if (rows_.empty()) return;
    ends_.erase(ends_.begin(), ends_.begin() + static_cast<std::ptrdiff_t>(rows_.back().cells_end));
    const std::uint32_t shift = ends_.front();
    std::memmove(text_.data(), text_.data() + shift, ends_.back() - shift);
    for (std::uint32_t& end : ends_) end -= shift;
    rows_.clear();
    taken_ = 0;
  }

  ::csv_parser parser_{};
  std::vector<char> text_;                 // All cells, end to end.
  std::vector<std::uint32_t> ends_ = {0};  // Cell k is text_[ends_[k], ends_[k + 1]).
  std::vector<row_end> rows_;
  std::size_t taken_ = 0;
  std::size_t line_;
  std::size_t row_line_;
  bool after_return_ = false;
  bool quotes_seen_ = false;
};

}  // namespace prefrank::io
