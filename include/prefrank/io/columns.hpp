// Which column plays which role: by the user's word, by our own name, or by another tool's.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "prefrank/io/known_layouts.hpp"
#include "prefrank/io/row_source.hpp"
#include "prefrank/io/text.hpp"

namespace prefrank::io {

/// What the cells of the winner column hold.
enum class winner_form : std::uint8_t { detect, sides, names };
constexpr auto words_for(winner_form /*any*/) { return std::array{"detect", "sides", "names"}; }

/// What to do with system names that differ only in letter case.
enum class name_case : std::uint8_t { refuse, keep, merge };
constexpr auto words_for(name_case /*any*/) { return std::array{"refuse", "keep", "merge"}; }

struct read_options {
  std::map<role, std::string> columns{};  ///< "none" leaves a role without a column.
  std::string by{};                       ///< A column whose groups are kept apart.
  /// Rows with (column, value) are left out. "system" also means either side of a vote.
  std::vector<std::pair<std::string, std::string>> exclude{};
  std::vector<std::string> a_labels{};  ///< Further words for the winner column.
  std::vector<std::string> b_labels{};
  std::vector<std::string> tie_labels{};
  winner_form winners = winner_form::detect;
  name_case letter_case = name_case::refuse;
  bool wide = false;  ///< Ratings with one column per system, even with no other column.
  header_row
      header{};  ///< For a table that has none: a heading for each column, or "-" to skip it.
  std::string pattern{};   ///< Such as "{system}/{utterance}.wav". See sources/name_pattern.hpp.
  bool any_score = false;  ///< Take a rating that lies far outside the others' scale.

  [[nodiscard]] bool same_value(std::string_view x, std::string_view y) const {
    const auto same = [&](std::string_view p, std::string_view q) {
      return p == q ||
             (p.size() == q.size() && letter_case != name_case::keep && equal_but_for_case(p, q));
    };
    return same(x, y) || (!(is_ascii(x) && is_ascii(y)) && same(plain_name(x), plain_name(y)));
  }

  [[nodiscard]] bool excludes_system(std::string_view name) const {
    return std::any_of(exclude.begin(), exclude.end(), [&](const auto& rule) {
      return keyword(rule.first) == "system" && same_value(rule.second, name);
    });
  }
};

/// A header, prepared for looking up columns.
class column_finder {
 public:
  explicit column_finder(const header_row& header) {
    keywords_.reserve(header.size());
    for (const std::string& heading : header) keywords_.push_back(keyword(heading));
    layout_ = layout_of(keywords_);
    has_answers_ = std::ranges::any_of(
        keywords_, [](const std::string& k) { return k.starts_with("answer."); });
  }

  [[nodiscard]] const known_layout* layout() const { return layout_; }

  /// A crowd platform puts "Input." before what it was given, and "Answer." before what it got.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name,
                                                bool is_answer = false) const {
    const std::string wanted = keyword(name);
    if (const auto found = exactly(wanted, has_answers_ ? "answer." : "")) return found;
    if (const auto found = exactly(wanted, "")) return found;
    return is_answer && has_answers_ ? std::nullopt : exactly(wanted, "input.");
  }

  [[nodiscard]] std::optional<std::size_t> find(role r, const read_options& options) const {
    if (const auto chosen = options.columns.find(r); chosen != options.columns.end())
      return chosen->second == "none" ? std::nullopt : find(chosen->second);
    const auto free = [&](std::string_view name) -> std::optional<std::size_t> {
      const auto found = find(name, r == role::winner || r == role::grade || r == role::score);
      const auto is_given = [&](const auto& entry) { return find(entry.second) == found; };
      return found && std::ranges::any_of(options.columns, is_given) ? std::nullopt : found;
    };
    if (layout_ != nullptr && layout_->columns.contains(r))
      for (const std::string_view name : layout_->columns.at(r))
        if (const auto found = free(name)) return found;
    const auto usual = [&](role wanted) -> std::optional<std::size_t> {
      for (const std::string_view name : headers_for(wanted))
        for (const std::string_view ending : endings_for(wanted))
          if (const auto found = free(std::string(name).append(ending))) return found;
      return std::nullopt;
    };
    if (const auto found = usual(r)) return found;
    // A name is the system's if nothing else is, as in a ranking. Beside a system it is a person's.
    if (r != role::system && r != role::listener) return std::nullopt;
    const bool is_system = (options.columns.contains(role::score) || usual(role::score)) &&
                           !options.columns.contains(role::system) && !usual(role::system);
    return is_system == (r == role::system) ? free("name") : std::nullopt;
  }

 private:
  [[nodiscard]] std::optional<std::size_t> exactly(std::string_view wanted,
                                                   std::string_view prefix) const {
    for (std::size_t k = 0; k < keywords_.size(); ++k)
      if (keywords_[k].size() == prefix.size() + wanted.size() &&
          keywords_[k].starts_with(prefix) && keywords_[k].ends_with(wanted))
        return k;
    return std::nullopt;
  }

  header_row keywords_;
  const known_layout* layout_ = nullptr;
  bool has_answers_ = false;
};

inline std::optional<std::size_t> find_column(const header_row& header, std::string_view name) {
  return column_finder(header).find(name);
}

inline std::optional<std::size_t> find_column(const header_row& header, role r,
                                              const read_options& options) {
  return column_finder(header).find(r, options);
}

inline bool has_columns(const header_row& header, std::initializer_list<role> roles,
                        const read_options& options) {
  const column_finder columns(header);
  return std::ranges::all_of(roles, [&](role r) { return columns.find(r, options).has_value(); });
}

/// By column: whether it says who or what was heard.
inline std::vector<bool> naming_columns(const header_row& header, const read_options& options) {
  const column_finder columns(header);
  std::vector<bool> naming(header.size());
  for (const role r : {role::listener, role::utterance, role::system, role::flagged, role::file})
    if (const auto k = columns.find(r, options)) naming[*k] = true;
  if (const auto k = options.by.empty() ? std::nullopt : columns.find(options.by))
    naming[*k] = true;
  return naming;
}

}  // namespace prefrank::io
