// What to tell someone whose table fits no layout: what it seems to be, its columns, and the
// options that would read it. Advice that rests on a guess says what it takes for what.
#pragma once

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "prefrank/io/columns.hpp"

namespace prefrank::io::detail {

/// For a command line, where it has more than plain letters.
inline std::string as_argument(const std::string& text) {
  const bool plain = std::ranges::all_of(
      text, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.'; });
  return plain ? text : "'" + boost::replace_all_copy(text, "'", R"('\'')") + "'";
}

/// Runs of letters and digits, and what lies between them.
inline std::vector<std::string> runs_in(std::string_view heading) {
  const auto is_word = [](unsigned char c) { return std::isalnum(c) != 0 || c >= 0x80; };
  std::vector<std::string> runs;
  for (std::size_t i = 0; i < heading.size(); ++i) {
    if (i == 0 || is_word(static_cast<unsigned char>(heading[i])) !=
                      is_word(static_cast<unsigned char>(heading[i - 1])))
      runs.emplace_back();
    runs.back() += heading[i];
  }
  return runs;
}

class table_advice {
 public:
  table_advice(const row_source& file, const read_options& options)
      : file_(&file),
        options_(&options),
        finder_(file.header()),
        rows_(file.first_rows(most_rows)) {
    for (header_row& row : rows_) row.resize(file.header().size());
    const std::vector<bool> naming = naming_columns(file.header(), options);
    for (std::size_t k = 0; k < file.header().size(); ++k) {
      const bool any =
          std::ranges::any_of(rows_, [k](const header_row& row) { return !row[k].empty(); });
      if (!any || naming[k] || is_bookkeeping(file.header()[k])) continue;
      const auto numbers = std::ranges::count_if(
          rows_, [k](const header_row& row) { return row[k].empty() || is_number(row[k]); });
      (2 * static_cast<std::size_t>(numbers) > rows_.size() ? numbers_ : words_).push_back(k);
    }
  }

  /// As many rows as systems, and nothing where a system would meet itself; or rows named as the
  /// columns.
  [[nodiscard]] bool is_matrix() const {
    const header_row& header = file_->header();
    if (rows_.size() < 2 || rows_.size() > header.size() || rows_.size() + 1 < header.size())
      return false;
    const std::size_t skipped = header.size() - rows_.size();
    bool empty_diagonal = true;
    bool named_alike = skipped == 1;
    for (std::size_t k = 0; k < rows_.size(); ++k) {
      empty_diagonal = empty_diagonal && !is_number(rows_[k][k + skipped], true);
      named_alike = named_alike && equal_but_for_case(rows_[k][0], header[k + skipped]);
    }
    return named_alike ||
           (empty_diagonal && numbers_.size() + 1 >= rows_.size() && numbers_.size() > 1);
  }

  /// A pattern for headings that are every pairing of two lists, such as sentences and systems.
  [[nodiscard]] message grid_pattern() const {
    const varying_runs found = headings();
    if (found.places.size() != 2 || found.combinations != found.count) return {};
    return found.advice({"utterance", "system"});
  }

  [[noreturn]] void fail(const message& kind_and_advice) const {
    for (const std::string& name : file_->header())
      if (!is_utf8_text(name)) file_->fail(file_->header_line(), not_text);
    file_->fail(file_->header_line(),
                kind_and_advice + ". The columns are " + listed_columns(*file_));
  }

  /// For a table that was to hold votes or ratings.
  [[nodiscard]] message guess() const {
    if (is_matrix())
      return "this seems to be a matrix of wins, in which either the row or the column may be the "
             "winner; give "
             "it as rows of system_a, system_b, wins_a and wins_b";
    if (lacks_header())
      return "this table seems to have no header; name its columns with " +
             option_named("columns", "ROLE,ROLE,...") +
             ", where a role is system, score, utterance, listener, system_a, system_b or winner, "
             "and - skips a column";
    const std::string kind = finder_.layout() == nullptr
                                 ? ""
                                 : "this is " + std::string(finder_.layout()->name) + ", and ";
    if (const auto paths = path_columns(); paths.size() > 1 && numbers_.size() >= paths.size())
      return kind +
             "it seems to have several ratings in a row, each with its file; give each rating a "
             "row of its own";
    for (const message& advice : {as_ratings_of_files(), as_votes(), as_ratings()})
      if (!advice.empty()) return kind + advice;
    return kind +
           "no header has the columns of votes (system_a, system_b, winner) or of ratings (system, "
           "score); name them with options such as " +
           option_named("winner", "COLUMN") + ", or take headings apart with " +
           option_named("pattern", "PATTERN");
  }

 private:
  static constexpr std::size_t most_rows = 1000;

  /// With `only_nonzero`, 0 does not count.
  static bool is_number(std::string text, bool only_nonzero = false) {
    std::ranges::replace(text, ',', '.');
    const auto value = to_number(text);
    return value && (!only_nonzero || *value != 0);
  }

  /// The largest set of numeric columns whose headings differ only in some of their runs.
  struct varying_runs {
    std::vector<std::string> runs{};
    std::vector<std::size_t> places{};
    std::size_t count = 0;
    std::size_t combinations = 1;

    [[nodiscard]] message advice(const std::vector<std::string>& roles) const {
      std::vector<std::string> pattern = runs;
      std::vector<std::string> meaning;
      for (std::size_t k = 0; k < places.size(); ++k) {
        pattern[places[k]] = '{' + roles[k] + '}';
        meaning.push_back(in_quotes(runs[places[k]]) + " is the " + roles[k]);
      }
      return "if " + prefrank::detail::listed(meaning) + " in " +
             in_quotes(fmt::format("{}", fmt::join(runs, ""))) + ", pass " +
             option_named("pattern", as_argument(fmt::format("{}", fmt::join(pattern, ""))));
    }
  };

  [[nodiscard]] varying_runs headings() const {
    std::map<std::size_t, std::vector<std::vector<std::string>>> by_length;
    for (const std::size_t k : numbers_) {
      auto runs = runs_in(file_->header()[k]);
      if (runs.size() > 1) by_length[runs.size()].push_back(std::move(runs));
    }
    if (by_length.empty()) return {};
    const auto& all = std::ranges::max_element(by_length, {}, [](const auto& entry) {
                        return entry.second.size();
                      })->second;
    varying_runs found{.runs = all[0], .count = all.size()};
    for (std::size_t place = 0; place < all[0].size(); ++place) {
      std::set<std::string> values;
      for (const auto& runs : all) values.insert(runs[place]);
      if (values.size() == 1) continue;
      found.places.push_back(place);
      found.combinations *= values.size();
    }
    return found;
  }

  [[nodiscard]] std::string heading(std::size_t k) const { return as_argument(file_->header()[k]); }
  [[nodiscard]] bool has(role r) const { return finder_.find(r, *options_).has_value(); }

  /// A heading is a number, or stands again in its own column.
  [[nodiscard]] bool lacks_header() const {
    const header_row& header = file_->header();
    for (std::size_t k = 0; k < header.size(); ++k)
      if (is_number(header[k]) ||
          (!header[k].empty() &&
           std::ranges::any_of(rows_, [&](const auto& row) { return row[k] == header[k]; })))
        return true;
    return false;
  }

  [[nodiscard]] std::vector<std::size_t> path_columns() const {
    std::vector<std::size_t> paths;
    for (std::size_t k = 0; !rows_.empty() && k < rows_[0].size(); ++k)
      for (const char* ending : {".wav", ".flac", ".mp3", ".ogg"})
        if (lowered(rows_[0][k]).ends_with(ending)) paths.push_back(k);
    return paths;
  }

  [[nodiscard]] message as_ratings_of_files() const {
    const auto paths = path_columns();
    if (paths.size() != 1 || has(role::system) || (!has(role::score) && numbers_.size() != 1))
      return {};
    const std::string& path = rows_[0][paths[0]];
    const message start = "these seem to be ratings of files. ";
    const message flags =
        option_named("file", heading(paths[0])) +
        (has(role::score) ? "" : " " + option_named("score", heading(numbers_[0]))) + " ";
    if (path.find_first_of("/\\") == std::string::npos)
      return start + "Say where their names hold the system, with " + flags +
             option_named("pattern", "PATTERN") + ", using {system} and {utterance}";
    const std::string folders = path.substr(0, path.find_last_of("/\\"));
    const std::string folder = folders.substr(folders.find_last_of("/\\") + 1);
    return start + "If " + in_quotes(folder) + " is the system in " + in_quotes(path) + ", pass " +
           flags +
           option_named("pattern",
                        as_argument("{system}/{utterance}" + path.substr(path.rfind('.'))));
  }

  /// Two columns that share names, and one more.
  [[nodiscard]] message as_votes() const {
    const auto values = [&](std::size_t k) {
      std::set<std::string> all;
      for (const header_row& row : rows_) all.insert(row[k]);
      return all;
    };
    if (has(role::system_a) && has(role::system_b))
      return "these seem to be votes; name the column of the winner with " +
             option_named("winner", "COLUMN") +
             ". If it holds grades that are positive for a and negative for b, use " +
             option_named("grade", "COLUMN") +
             ". Columns of counts must be named wins_a and wins_b";
    if (words_.size() < 2 || has(role::score)) return {};
    const auto first = values(words_[0]);
    if (words_.size() != 3 && std::ranges::none_of(values(words_[1]), [&](const std::string& name) {
          return first.contains(name);
        }))
      return {};
    if (words_.size() == 2 && keyword(file_->header()[words_[0]]) == "winner")
      return "these seem to be votes with a winner and a loser; add a column that is 'a' in every "
             "row, and name the three with " +
             option_named("system_a", heading(words_[0])) + " " +
             option_named("system_b", heading(words_[1])) + " " + option_named("winner", "COLUMN");
    // Two systems of one row differ, and a winner that is given by name equals one of them.
    std::vector<std::size_t> order = words_;
    const auto always_differ = [&] {
      return std::ranges::none_of(
          rows_, [&](const header_row& row) { return row[order[0]] == row[order[1]]; });
    };
    if (order.size() == 3 && !always_differ()) std::ranges::rotate(order, order.begin() + 1);
    if (!always_differ())
      return "these seem to be votes; name their columns with " +
             option_named("system_a", "COLUMN") + " " + option_named("system_b", "COLUMN") + " " +
             option_named("winner", "COLUMN");
    return "these seem to be votes. If so, pass " + option_named("system_a", heading(order[0])) +
           " " + option_named("system_b", heading(order[1])) + " " +
           option_named("winner", order.size() == 3 ? heading(order[2]) : "COLUMN");
  }

  [[nodiscard]] message as_ratings() const {
    if (has(role::score) || numbers_.size() == 1)
      return "these seem to be ratings; name their columns with " +
             (has(role::system)
                  ? ""
                  : option_named("system", words_.size() == 1 ? heading(words_[0]) : "COLUMN") +
                        " ") +
             option_named("score", heading(finder_.find(role::score, *options_)
                                               .value_or(numbers_.empty() ? 0 : numbers_[0]))) +
             ", but only if a higher number is better";
    if (numbers_.empty()) return {};
    const varying_runs found = headings();
    if (has(role::system) && has(role::listener) && found.places.size() != 1)
      return "these seem to be ratings with several in a row; name one column with " +
             option_named("score", "COLUMN");
    if (has(role::system))
      return "these seem to be ratings with several in a row; name one column with " +
             option_named("score", "COLUMN") + ", or " +
             (found.places.size() == 1
                  ? found.advice({has(role::listener) ? "utterance" : "listener"})
                  : "if each is a listener, pass " + option_named("pattern", "'{listener}'"));
    if (!grid_pattern().empty())
      return "these seem to be ratings with a column for each clip; " + grid_pattern();
    if (finder_.layout() != nullptr || !words_.empty()) return {};
    return "these seem to be ratings. If each column is a system, and each row one listener's "
           "ratings, pass " +
           option_named("wide");
  }

  const row_source* file_;
  const read_options* options_;
  column_finder finder_;
  std::vector<header_row> rows_;
  std::vector<std::size_t>
      numbers_;                     // Of the columns with no role, those that hold mostly numbers,
  std::vector<std::size_t> words_;  // and the rest.
};

}  // namespace prefrank::io::detail
