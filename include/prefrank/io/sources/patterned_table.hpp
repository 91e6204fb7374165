// A table with the columns that a pattern finds in it, so that every reader sees an ordinary one.
//
// In the cells of a file column, each part of the pattern becomes a column. In headings, each
// column that fits becomes a row of its own, with its cell as the score or the winner.
#pragma once

#include <algorithm>
#include <exception>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "prefrank/core/name_table.hpp"
#include "prefrank/io/columns.hpp"
#include "prefrank/io/sources/name_pattern.hpp"

namespace prefrank::io::detail {

class patterned_table final : public row_source {
 public:
  patterned_table(std::unique_ptr<row_source> inner, read_options options)
      : row_source(inner->name()),
        inner_(std::move(inner)),
        options_(std::move(options)),
        pattern_(options_.pattern) {}

  bool find_header(const std::function<bool(const header_row&)>& recognise) override {
    header_row own;
    // A line that is split at the wrong separator may fit in two ways, where its headings do not.
    std::exception_ptr doubt;
    const auto take = [&](const header_row& given) {
      try {
        own = lay_out(given);
        return !own.empty();
      } catch (const input_error&) {
        if (!doubt) doubt = std::current_exception();
        return false;
      }
    };
    const bool found =
        inner_->find_header([&](const header_row& given) { return take(given) && recognise(own); });
    if (!found && !inner_->find_header(take)) {
      if (doubt) std::rethrow_exception(doubt);
      fail(inner_->header_line(), "no heading fits " + option_named("pattern") +
                                      ". If it is for the names of files, give their column with " +
                                      option_named("file", "COLUMN") + ". The columns are " +
                                      listed_columns(*inner_));
    }
    set_header(std::move(own), inner_->header_line(), inner_->titles());
    return found;
  }

  bool next(table_row& row) override {
    if (spread_ == headings_.size() && !next_inner_row()) return false;
    cells_.clear();
    for (const std::size_t k : kept_) cells_.push_back(cell(k));
    if (headings_.empty()) add_file_parts();
    if (spread_ < headings_.size()) {
      const auto& [column, parts] = headings_[spread_++];
      cells_.insert(cells_.end(), parts.begin(), parts.end());
      cells_.push_back(cell(column));
      if (row_is_listener_) cells_.emplace_back(row_name_);
    }
    row = {cells_, inner_row_.line};
    return true;
  }

  [[nodiscard]] bool may_group_thousands() const override { return inner_->may_group_thousands(); }

 private:
  [[nodiscard]] std::string_view cell(std::size_t k) const {
    return k < inner_row_.cells.size() ? inner_row_.cells[k] : std::string_view{};
  }

  [[nodiscard]] std::optional<name_pattern::values> matched(std::string_view text,
                                                            std::size_t line) const try {
    return pattern_.match(text);
  } catch (const input_error& error) {
    fail(line, error.cause());
  }

  /// The header as readers see it. Empty if the pattern has no place in this one.
  header_row lay_out(const header_row& given) {
    find_places(given);
    if (headings_.empty() && files_.empty()) return {};
    header_row added;
    for (const std::string& name : pattern_.names()) {
      if (name == "system" && files_.size() == 2) {
        added.insert(added.end(), {"system_a", "system_b"});
      } else {
        added.push_back(name);
      }
    }
    if (!headings_.empty()) added.emplace_back(pattern_.has("system_a") ? "winner" : "score");
    header_row own;
    kept_.clear();
    for (std::size_t k = 0, next = 0; k < given.size(); ++k) {
      if (next < headings_.size() && headings_[next].first == k) {
        ++next;
      } else if (std::ranges::count(added, keyword(given[k])) == 0) {
        kept_.push_back(k);
        own.push_back(given[k]);
      }
    }
    own.insert(own.end(), added.begin(), added.end());
    // In a survey's table, one row is one person's work, even where nobody is named.
    row_is_listener_ = !headings_.empty() && !find_column(own, role::listener, options_) &&
                       (pattern_.has("system") || pattern_.has("system_a"));
    if (row_is_listener_) own.emplace_back("listener");
    spread_ = headings_.size();
    return own;
  }

  void find_places(const header_row& given) {
    headings_.clear();
    files_.clear();
    const std::vector<bool> naming = naming_columns(given, options_);
    const bool in_headings = given.size() > 1 && !options_.columns.contains(role::file);
    for (std::size_t k = 0; in_headings && k < given.size(); ++k)
      if (auto parts = naming[k] || is_bookkeeping(given[k])
                           ? std::nullopt
                           : matched(given[k], inner_->header_line()))
        headings_.emplace_back(k, std::move(*parts));
    if (headings_.size() > 1) return;
    headings_.clear();
    const auto a = find_column(given, "file_a");
    const auto b = find_column(given, "file_b");
    if (const auto file = find_column(given, role::file, options_)) {
      files_ = {*file};
    } else if (a && b) {
      files_ = {*a, *b};
    }
  }

  bool next_inner_row() {
    const header_row& given = inner_->header();
    do {
      if (!inner_->next(inner_row_)) return false;
    } while (std::ranges::equal(inner_row_.cells, given));
    inner_->drop_surplus_cells(inner_row_);
    spread_ = 0;
    // A reader leaves out a row that sums up the others, by its listener.
    if (row_is_listener_)
      row_name_ =
          is_summary_word(cell(0)) ? std::string(cell(0)) : inner_->name_of_row(inner_row_.line);
    return true;
  }

  /// Files come many times, so each is taken apart once. Returns a position in parts_.
  std::uint32_t parts_of(std::size_t column) {
    if (const auto known = seen_.find(cell(column))) return *known;
    auto parts = matched(unguarded(cell(column)), inner_row_.line);
    if (!parts)
      fail(inner_row_.line, in_quotes(cell(column)) + " in column " +
                                in_quotes(inner_->header()[column]) + " does not fit " +
                                option_named("pattern"));
    parts_.push_back(std::move(*parts));
    return seen_.add(cell(column));
  }

  void add_file_parts() {
    const std::uint32_t first = parts_of(files_.front());
    const std::uint32_t second = parts_of(files_.back());
    for (std::size_t k = 0; k < pattern_.names().size(); ++k) {
      const bool both = files_.size() == 2 && pattern_.names()[k] == "system";
      // Two clips of different sentences share no utterance.
      cells_.emplace_back(
          both || parts_[first][k] == parts_[second][k] ? std::string_view(parts_[first][k]) : "");
      if (both) cells_.emplace_back(parts_[second][k]);
    }
  }

  std::unique_ptr<row_source> inner_;
  read_options options_;
  name_pattern pattern_;
  std::vector<std::size_t> kept_;   // The inner columns that stay.
  std::vector<std::size_t> files_;  // One column of files, or a pair's two.
  std::vector<std::pair<std::size_t, name_pattern::values>> headings_;
  bool row_is_listener_ = false;

  table_row inner_row_;
  std::size_t spread_ = 0;  // How many of the headings this row has given.
  std::string row_name_;
  name_table seen_;
  std::vector<name_pattern::values> parts_;  // By the id in seen_.
  std::vector<std::string_view> cells_;
};

}  // namespace prefrank::io::detail
