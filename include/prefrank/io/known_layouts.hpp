// Other tools' result files whose headings do not explain themselves. Each is known by a set of
// headings that no other file has.
#pragma once

#include <algorithm>
#include <map>
#include <string_view>
#include <vector>

#include "prefrank/io/roles.hpp"
#include "prefrank/io/row_source.hpp"

namespace prefrank::io {

/// All headings are in the form of keyword().
struct known_layout {
  using words = std::vector<std::string_view>;

  std::string_view name;
  words signature;
  std::map<role, words> columns{};  ///< The first that the file has.
  words a_b_tie{};                  ///< The labels of its winner column.
  words second_rating{};            ///< The system and the score of another rating in the same row.
  std::string_view status{};        ///< A row with one of `void_rows` in this column is no answer.
  words void_rows{};
  bool has_other_numbers = false;  ///< So its columns cannot simply be taken for systems.
};

inline const std::vector<known_layout>& known_layouts() {
  using enum role;
  // webMUSHRA puts the questionnaire's answers between session_test_id and trial_id. Its older
  // versions have no session_uuid.
  static const known_layout::words person{"session_uuid", "email", "name"};
  static const known_layout::words not_a_response{"1",           "2",   "8", "survey_preview",
                                                  "survey_test", "spam"};
  static const std::vector<known_layout> all{
      {"webMUSHRA's mushra.csv",
       {"session_test_id", "trial_id", "rating_stimulus", "rating_score"},
       {{system, {"rating_stimulus"}},
        {score, {"rating_score"}},
        {utterance, {"trial_id"}},
        {listener, person}}},
      {"webMUSHRA's lms.csv or lss.csv",
       {"session_test_id", "trial_id", "stimuli"},
       {{system, {"stimuli"}},
        {score, {"stimuli_rating"}},
        {utterance, {"trial_id"}},
        {listener, person}}},
      {.name = "webMUSHRA's bs1116.csv",
       .signature = {"session_test_id", "trial_id", "rating_reference", "rating_non_reference",
                     "rating_reference_score", "rating_non_reference_score"},
       .columns = {{system, {"rating_non_reference"}},
                   {score, {"rating_non_reference_score"}},
                   {utterance, {"trial_id"}},
                   {listener, person}},
       .second_rating = {"rating_reference", "rating_reference_score"}},
      {.name = "webMUSHRA's paired_comparison.csv, where 'correct' is a vote for the reference",
       .signature = {"session_test_id", "trial_id", "choice_reference", "choice_non_reference",
                     "choice_answer"},
       .columns = {{system_a, {"choice_reference"}},
                   {system_b, {"choice_non_reference"}},
                   {winner, {"choice_answer"}},
                   {utterance, {"trial_id"}},
                   {listener, person}},
       .a_b_tie = {"correct", "incorrect", "undecided"},
       .status = "choice_answer",
       .void_rows = {"unknown"}},
      {.name = "a Qualtrics export",
       .signature = {"startdate", "responseid"},
       .status = "status",
       .void_rows = not_a_response,
       .has_other_numbers = true},
      {.name = "a Qualtrics export",
       .signature = {"start_date", "response_id"},
       .status = "response_type",
       .void_rows = not_a_response,
       .has_other_numbers = true},
      {.name = "an MTurk results file",
       .signature = {"hitid", "workerid", "assignmentstatus"},
       .status = "assignmentstatus",
       .void_rows = {"rejected"},
       .has_other_numbers = true}};
  return all;
}

/// Null for any other header. Its headings are keywords.
inline const known_layout* layout_of(const header_row& keywords) {
  const auto has = [&](std::string_view name) { return std::ranges::count(keywords, name) > 0; };
  for (const known_layout& layout : known_layouts())
    if (std::ranges::all_of(layout.signature, has)) return &layout;
  return nullptr;
}

}  // namespace prefrank::io
