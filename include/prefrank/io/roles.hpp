// What a column can hold, and the headings that say so.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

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
  design,
  wins_a,  ///< This and the next two count a pair's votes, in place of a winner.
  wins_b,
  ties
};
inline constexpr std::size_t role_count = 16;

/// The headings that stand for a role, ours first. Earlier ones win.
inline const std::vector<std::string_view>& headers_for(role r) {
  static const std::array<std::vector<std::string_view>, role_count> names{{
      {"system_a", "left", "model_a", "condition_a"},
      {"system_b", "right", "model_b", "condition_b"},
      {"winner", "label", "is_a_selected"},
      {"grade"},
      {"count", "weight"},
      {"trial"},
      {"flagged"},
      {"listener", "worker", "observer", "judge", "rater", "subject", "participant", "user",
       "evaluator", "annotator", "assessor", "tester", "respondent", "prolific_pid", "response_id",
       "responseid", "email", "email_address"},
      {"utterance", "sentence", "sample"},
      {"system", "condition", "model"},
      {"score", "rating", "mos"},
      {"file"},
      {"prefrank_design"},
      {"wins_a", "winner_model_a", "a_wins", "wins"},
      {"wins_b", "winner_model_b", "b_wins", "losses"},
      {"ties", "winner_tie", "draws"},
  }};
  return names.at(static_cast<std::size_t>(r));
}

/// What may follow such a heading, for the roles that name someone or something.
inline std::vector<std::string_view> endings_for(role r) {
  if (r == role::listener || r == role::utterance || r == role::system)
    return {"", "_id", "id", "_name", "name"};
  return {""};
}

inline bool is_summary_word(std::string_view cell) {
  return cell.size() <= 7 && is_one_of(keyword(cell), {"total", "sum", "mean", "average", "avg",
                                                       "median", "stdev", "std_dev", "95%_ci"});
}

/// A heading for something that is neither a system nor a rating, with or without a unit in
/// brackets.
inline bool is_bookkeeping(std::string_view heading) {
  const std::size_t unit = std::min(heading.find_first_of("([", 1), heading.find("\uFF08", 1));
  return is_summary_word(heading) ||
         is_one_of(
             keyword(heading.substr(0, unit)),
             {"", "duration", "seconds", "id", "index", "trial", "session", "group", "age",
              "gender", "date", "time", "timestamp", "comment", "notes", "unnamed:_0", "no.", "#"});
}

}  // namespace prefrank::io
