// A JSON list of records, or one record after another (JSON lines), as a table. Its columns are all
// the records' keys, so it is read whole first. Values that are not flat are passed over.
#pragma once

#include <algorithm>
#include <istream>
#include <nlohmann/json.hpp>
#include <streambuf>
#include <string>
#include <utility>
#include <vector>

#include "prefrank/core/name_table.hpp"
#include "prefrank/io/sources/input_file.hpp"

namespace prefrank::io {

class json_file final : public row_source {
 public:
  static constexpr std::size_t max_nesting = 64;
  static constexpr std::size_t max_keys = 1000;

  explicit json_file(detail::input_file file) : row_source(file.name) {
    counted_bytes bytes(std::move(file));
    std::istream in(&bytes);
    in.exceptions(std::ios::badbit);
    for (record_reader reader(*this, bytes);
         (in >> std::ws).peek() != std::char_traits<char>::eof();)
      nlohmann::json::sax_parse(in, &reader, nlohmann::json::input_format_t::json, false);
    if (records_.empty()) fail("it has no records");
    set_header({keys_.begin(), keys_.end()}, records_[0].line, {});
  }

  bool next(table_row& row) override {
    while (taken_ < records_.size()) {
      fill(taken_, row_);
      row = {row_, records_[taken_++].line};
      if (!all_blank(row_)) return true;
    }
    return false;
  }

  [[nodiscard]] std::vector<header_row> first_rows(std::size_t most) const override {
    std::vector<header_row> rows;
    std::vector<std::string_view> cells;
    for (std::size_t k = 0; k < std::min(most, records_.size()); ++k) {
      fill(k, cells);
      rows.emplace_back(cells.begin(), cells.end());
    }
    return rows;
  }

 private:
  /// Knows the line that the parser has reached.
  class counted_bytes : public std::streambuf {
   public:
    explicit counted_bytes(detail::input_file file) : file_(std::move(file)) { offer(); }

    std::size_t line() {
      line_ += static_cast<std::size_t>(std::count(std::exchange(counted_, gptr()), gptr(), '\n'));
      return line_;
    }

   private:
    void offer() {
      counted_ = file_.bytes.data();
      setg(counted_, counted_, counted_ + file_.bytes.size());
    }
    int_type underflow() override {
      line();
      file_.read(detail::input_file::first_bytes);
      offer();
      return file_.bytes.empty() ? traits_type::eof() : traits_type::to_int_type(*gptr());
    }

    detail::input_file file_;
    char* counted_ = nullptr;
    std::size_t line_ = 1;
  };

  class record_reader final : public nlohmann::json::json_sax_t {
   public:
    record_reader(json_file& table, counted_bytes& bytes) : table_(&table), bytes_(&bytes) {}

    bool null() override { return value(""); }
    bool boolean(bool truth) override { return value(truth ? "true" : "false"); }
    bool number_integer(number_integer_t number) override { return value(std::to_string(number)); }
    bool number_unsigned(number_unsigned_t number) override {
      return value(std::to_string(number));
    }
    bool number_float(number_float_t number, const string_t& /*text*/) override {
      return value(fmt::format("{}", number));
    }
    bool string(string_t& text) override { return value(trimmed(text)); }
    bool binary(binary_t& /*bytes*/) override { return value(""); }

    bool start_object(std::size_t /*size*/) override {
      if (depth_ > 0) return nest();
      depth_ = 1;
      table_->records_.push_back({table_->cells_.size(), bytes_->line()});
      return true;
    }
    bool start_array(std::size_t /*size*/) override {
      if (depth_ > 0 || in_list_) return nest();
      in_list_ = true;
      return true;
    }
    bool end_object() override {
      --depth_;
      return true;
    }
    bool end_array() override {
      if (depth_ > 0) return end_object();
      in_list_ = false;
      return true;
    }

    bool key(string_t& name) override {
      if (depth_ > 1) return true;
      column_ = table_->keys_.add(trimmed(name));
      if (column_ >= max_keys)
        fail(fmt::format("the records have over {} different keys", max_keys));
      last_record_.resize(table_->keys_.size());
      if (std::exchange(last_record_[column_], table_->records_.size()) == table_->records_.size())
        fail("a record has the key " + in_quotes(name) + " twice");
      return true;
    }

    bool parse_error(std::size_t /*byte*/, const std::string& token,
                     const nlohmann::json::exception& /*error*/) override {
      fail("this is not valid JSON, at " +
           (token.empty()
                ? "its end"
                : in_quotes(token.substr(token.size() - std::min<std::size_t>(token.size(), 40)))));
    }

   private:
    [[noreturn]] void fail(const std::string& cause) const { table_->fail(bytes_->line(), cause); }

    bool nest() {
      value("{...}");
      if (++depth_ > max_nesting) fail(fmt::format("it nests over {} levels deep", max_nesting));
      return true;
    }

    bool value(std::string_view text) {
      if (depth_ == 0) fail(R"(expected records, such as {"system": "x", "score": 4})");
      if (depth_ > 1) return true;
      table_->text_ += text;
      table_->cells_.push_back({table_->text_.size(), column_});
      return true;
    }

    json_file* table_;
    counted_bytes* bytes_;
    bool in_list_ = false;
    std::size_t depth_ = 0;  // 1 within a record.
    std::uint32_t column_ = 0;
    std::vector<std::size_t> last_record_;  // By column, from 1.
  };

  struct cell {
    std::size_t end;  // In text_, where the next one starts.
    std::uint32_t column;
  };
  struct record {
    std::size_t first_cell;
    std::size_t line;
  };

  void fill(std::size_t k, std::vector<std::string_view>& row) const {
    row.assign(keys_.size(), {});
    const std::size_t end = k + 1 < records_.size() ? records_[k + 1].first_cell : cells_.size();
    for (std::size_t i = records_[k].first_cell; i < end; ++i) {
      const std::size_t start = i == 0 ? 0 : cells_[i - 1].end;
      row[cells_[i].column] = std::string_view(text_).substr(start, cells_[i].end - start);
    }
  }

  name_table keys_;
  std::string text_;
  std::vector<cell> cells_;
  std::vector<record> records_;
  std::size_t taken_ = 0;
  std::vector<std::string_view> row_;
};

}  // namespace prefrank::io
