// Reads the rows of a votes table.
#pragma once

#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "prefrank/io/layouts/dataset_builder.hpp"
#include "prefrank/io/layouts/winner_labels.hpp"

namespace prefrank::io::detail {

inline bool is_votes_header(const header_row& header, const read_options& options) {
  const auto has = [&](role r) { return has_columns(header, {r}, options); };
  // A blind platform returns trials and winners alone. Earlier files say what each trial asked.
  const bool blind =
      has(role::trial) && !has(role::system_a) && !has(role::system_b) && !has(role::system);
  return (blind || (has(role::system_a) && has(role::system_b))) &&
         (has(role::winner) || has(role::grade) || (has(role::wins_a) && has(role::wins_b)));
}

inline winner_labels::reading read_outcome(const table_cursor& cursor, winner_labels& labels) {
  if (cursor.cell(role::grade).empty()) {
    if (cursor.has(role::grade))
      cursor.fail("the grade is blank; pass " + option_named("grade", "none") +
                  " to use the winners alone");
    return labels.read(cursor);
  }
  const outcome result = graded(
      static_cast<int>(cursor.whole_number(cursor.column(role::grade), -max_grade, max_grade)));
  if (!cursor.cell(role::winner).empty()) {
    const auto winner = labels.read(cursor);
    if (!winner.ambiguous && share_of_a(winner.result) != share_of_a(result))
      cursor.fail("the grade and the winner disagree: a positive grade favours system a");
  }
  return {result};
}

/// Everything in the row but its outcome.
inline void read_vote_details(const table_cursor& cursor, dataset_builder::part& group,
                              name_case letter_case, vote_row& row) {
  vote_table& votes = group.data.votes;
  if (cursor.has(role::system_a)) {
    row.cast.a = group.namer.id_of(cursor.cell(role::system_a), votes.systems, cursor, letter_case);
    row.cast.b = group.namer.id_of(cursor.cell(role::system_b), votes.systems, cursor, letter_case);
    row.cast.utterance = cursor.id_of(cursor.cell(role::utterance), votes.utterances);
  } else if (const vote* const asked = group.collector.posted(row.trial)) {
    row.cast = *asked;
  } else {
    cursor.fail("there are no columns system_a and system_b, and no earlier file posts trial " +
                in_quotes(cursor.cell(role::trial)) +
                "; give the batch first, or name the columns with " + option_named("system_a") +
                " and " + option_named("system_b"));
  }
  row.cast.listener = cursor.listener_of(cursor.cell(role::listener), votes.listeners);
  // Beside counts of wins, a count is their total.
  if (!cursor.cell(role::count).empty() && (cursor.has(role::winner) || cursor.has(role::grade)))
    row.cast.count = cursor.amount(cursor.column(role::count));
}

inline void read_design(const table_cursor& cursor, data_group& group) {
  const std::string_view design = cursor.cell(role::design);
  if (group.design.empty()) group.design = design;
  if (!design.empty() && design != group.design)
    cursor.fail("this row is from a test of another design than the rows before it (" +
                in_quotes(group.design) + "); treat each test apart");
}

/// A row's votes for a, for neither and for b, where it has counts or a soft outcome and no one
/// winner.
inline std::optional<std::array<double, 3>> read_split_outcome(const table_cursor& cursor,
                                                               winner_labels& labels) {
  if (cursor.has(role::grade)) return std::nullopt;
  if (cursor.has(role::winner)) {
    const auto share = cursor.cell(role::winner).empty() ? std::nullopt : labels.soft_share(cursor);
    return share ? std::optional(std::array{*share, 0.0, 1 - *share}) : std::nullopt;
  }
  const auto count = [&](role r) {
    const std::string word = keyword(cursor.cell(r));
    if (is_one_of(word, {"", "true", "false"})) return word == "true" ? 1.0 : 0.0;
    return cursor.amount(cursor.column(r));
  };
  return std::array{count(role::wins_a), count(role::ties), count(role::wins_b)};
}

/// Which columns hold the votes' number must not be a guess.
inline void refuse_two_counts(const table_cursor& cursor) {
  const auto weight = find_column(cursor.header(), "weight");
  if (weight && cursor.has(role::count) && !cursor.is_used(*weight) &&
      !cursor.options().columns.contains(role::count))
    cursor.fail("there is both a count and a weight; name the one to use with " +
                option_named("count_column", "COLUMN"));
}

inline void read_vote_rows(row_source& file, dataset_builder& builder) {
  builder.expect(data_kind::votes, file);
  builder.keep_questions_apart(file.header());
  table_cursor cursor(file,
                      {role::system_a, role::system_b, role::winner, role::grade, role::count,
                       role::trial, role::flagged, role::listener, role::utterance, role::design,
                       role::wins_a, role::wins_b, role::ties},
                      builder.options());
  for (const char* own : {"file_a", "file_b", "steers"})  // We wrote these, so they need no note.
    if (const auto k = find_column(file.header(), own)) cursor.claim(*k);
  refuse_two_counts(cursor);
  winner_labels labels(cursor, builder.options());
  std::vector<std::pair<vote_collector*, vote_row>> ambiguous;
  const auto keep = [&](vote_collector& collector, const vote_row& row) {
    if (!collector.add(row, file))
      cursor.leave_out("repeating a trial and listener", "row", row.line);
  };
  const auto forget_trial = [&] { builder.leave_out_trial(cursor.cell(role::trial)); };
  while (cursor.next(forget_trial)) {
    if (is_flagged(cursor)) {
      forget_trial();
      cursor.leave_out("marked as flagged");
      continue;
    }
    auto& group = builder.group_of(cursor);
    if (cursor.has(role::design)) read_design(cursor, group.data);
    vote_row row{{}, cursor.id_of(cursor.cell(role::trial), group.data.trials), cursor.line()};
    read_vote_details(cursor, group, builder.options().letter_case, row);
    if (row.cast.a == row.cast.b) {
      cursor.leave_out("comparing a system with itself");
    } else if (const auto split = read_split_outcome(cursor, labels)) {
      if (*split == std::array{0.0, 0.0, 0.0}) cursor.leave_out("with no votes");
      if (!group.collector.add_split(row, *split, file))
        cursor.leave_out("repeating a trial and listener");
    } else if (cursor.cell(role::winner).empty() && cursor.cell(role::grade).empty()) {
      if (row.trial == unknown) cursor.fail("the winner is blank, and the row has no trial id");
      group.collector.add_out(row);
    } else {
      const auto [result, in_doubt] = read_outcome(cursor, labels);
      row.cast.result = result;
      if (in_doubt) {
        ambiguous.emplace_back(&group.collector, row);
      } else {
        keep(group.collector, row);
      }
    }
  }
  const bool flip = labels.ambiguous_are_names();
  for (auto& [collector, row] : ambiguous) {
    if (flip) row.cast.result = flipped(row.cast.result);
    keep(*collector, row);
  }
  builder.end_file(cursor);
}

}  // namespace prefrank::io::detail
