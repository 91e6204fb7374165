// A table that a reader or a job is given. A path converts to one.
#pragma once

#include <concepts>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "prefrank/io/csv_file.hpp"
#include "prefrank/io/sources/json_file.hpp"
#include "prefrank/io/sources/patterned_table.hpp"

namespace prefrank::io {

class table_input {
 public:
  using opener = std::function<std::unique_ptr<row_source>()>;

  /// A file of delimited text, or of JSON records. "-" is standard input.
  template <std::convertible_to<std::filesystem::path> Path>
  table_input(Path path) : path_(std::move(path)) {}

  /// Any other source. Paths in its cells start from the current folder.
  explicit table_input(opener open) : open_(std::move(open)) {}

  /// With the options' header and pattern, if they have any.
  [[nodiscard]] std::unique_ptr<row_source> open(const read_options& options = {}) const {
    std::unique_ptr<row_source> source = open_ ? open_() : open_file();
    header_row names = options.header;
    std::ranges::replace(names, std::string("-"), std::string());
    if (!names.empty()) source->use_header(names);
    if (options.pattern.empty()) return source;
    return std::make_unique<detail::patterned_table>(std::move(source), options);
  }

  /// Empty unless it is a file.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  [[nodiscard]] std::unique_ptr<row_source> open_file() const {
    detail::input_file file(path_.string());
    if (file.is_json()) return std::make_unique<json_file>(std::move(file));
    return std::make_unique<csv_file>(std::move(file));
  }

  std::filesystem::path path_;
  opener open_;
};

struct table_inputs : std::vector<table_input> {
  using vector::vector;
  table_inputs(const std::vector<std::string>& paths) : vector(paths.begin(), paths.end()) {}
};

/// Rows of text in memory. The first is the header, and `name` stands in messages.
inline table_input table_in_memory(std::string name, std::vector<std::vector<std::string>> rows) {
  using all_rows = std::shared_ptr<const std::vector<header_row>>;
  class source : public row_source {
   public:
    source(std::string title, all_rows all)
        : row_source(std::move(title), all->at(0)), rows_(std::move(all)) {}

    bool next(table_row& row) override {
      while (++position_ < rows_->size()) {
        cells_.clear();
        for (const std::string& cell : (*rows_)[position_]) cells_.push_back(trimmed(cell));
        row = {cells_, position_ + 1};
        if (!all_blank(cells_)) return true;
      }
      return false;
    }

    [[nodiscard]] std::vector<header_row> first_rows(std::size_t most) const override {
      return {rows_->begin() + 1,
              rows_->begin() + static_cast<std::ptrdiff_t>(std::min(rows_->size(), most + 1))};
    }

   private:
    all_rows rows_;
    std::size_t position_ = 0;
    std::vector<std::string_view> cells_;
  };
  prefrank::detail::require(!rows.empty(), "a table needs a header");
  return table_input([name = std::move(name),
                      all = std::make_shared<const std::vector<header_row>>(std::move(rows))] {
    return std::make_unique<source>(name, all);
  });
}

}  // namespace prefrank::io
