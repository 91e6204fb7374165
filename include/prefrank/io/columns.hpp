// Which column plays which role: by the user's word, by our own name, or by another tool's.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "prefrank/io/row_source.hpp"
#include "prefrank/io/text.hpp"

namespace prefrank::io {

enum class role : std::uint8_t {
  system_a,
  system_b,
  winner,
  grade,
  count,
  trial,
  flagged,
  listener,
  utterance,
  system,
  score,
  file,
  design
};
inline constexpr std::size_t role_count = 13;

/// The headers that stand for a role, ours first. Earlier ones win.
inline const std::vector<std::string_view>& headers_for(role r) {
  static const std::array<std::vector<std::string_view>, role_count> names{{
      {"system_a", "left", "model_a", "condition_a"},
      {"system_b", "right", "model_b", "condition_b"},
      {"winner", "label", "is_a_selected"},
      {"grade"},
      {"count"},
      {"trial"},
      {"flagged"},
      {"listener", "listener_id", "worker", "observer", "judge", "rater", "subject", "participant",
       "worker_id", "workerid", "rater_id", "subject_id", "participant_id"},
      {"utterance", "utterance_id", "sentence", "sentence_id"},
      {"system", "condition", "name"},
      {"score", "rating", "mos"},
      {"file"},
      {"prefrank_design"},
  }};
  return names.at(static_cast<std::size_t>(r));
}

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

  [[nodiscard]] bool same_value(std::string_view x, std::string_view y) const {
    return x == y ||
           (x.size() == y.size() && letter_case != name_case::keep && equal_but_for_case(x, y));
  }

  [[nodiscard]] bool excludes_system(std::string_view name) const {
    return std::any_of(exclude.begin(), exclude.end(), [&](const auto& rule) {
      return keyword(rule.first) == "system" && same_value(rule.second, name);
    });
  }
};

inline std::optional<std::size_t> find_column(const header_row& header, std::string_view name) {
  const std::string wanted = keyword(name);
  for (std::size_t k = 0; k < header.size(); ++k)
    if (keyword(header[k]) == wanted) return k;
  return std::nullopt;
}

inline std::optional<std::size_t> find_column(const header_row& header, role r,
                                              const read_options& options) {
  if (const auto chosen = options.columns.find(r); chosen != options.columns.end())
    return chosen->second == "none" ? std::nullopt : find_column(header, chosen->second);
  for (const std::string_view name : headers_for(r)) {
    const auto given_away = [&](const auto& entry) { return keyword(entry.second) == name; };
    if (std::any_of(options.columns.begin(), options.columns.end(), given_away)) continue;
    if (const auto found = find_column(header, name)) return found;
  }
  return std::nullopt;
}

inline bool has_columns(const header_row& header, std::initializer_list<role> roles,
                        const read_options& options) {
  return std::all_of(roles.begin(), roles.end(),
                     [&](role r) { return find_column(header, r, options).has_value(); });
}

}  // namespace prefrank::io
