// A live test's votes and listeners, as tables.
#pragma once

#include <fmt/chrono.h>

#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <vector>

#include "prefrank/io/dataset.hpp"
#include "prefrank/io/layouts/winner_labels.hpp"
#include "prefrank/io/result_table.hpp"
#include "prefrank/live/ledger.hpp"
#include "prefrank/live/test_settings.hpp"

namespace prefrank::live {

namespace detail {

inline std::string utc(std::int64_t milliseconds) {
  return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(milliseconds / 1000));
}

inline double seconds_between(std::int64_t start, std::int64_t end) {
  return (static_cast<double>(end) - static_cast<double>(start)) / 1000;
}

/// To the question at that position, of a trial that has a vote.
inline outcome answer_to(const question& q, std::size_t position) {
  return position < q.grades.size() ? graded(q.grades[position]) : q.result.value_or(outcome::tie);
}

}  // namespace detail

/// In the layout that `rank` and `train` read, with a row for each question of each answered trial.
inline io::result_table votes_table(const ledger& book, const test_settings& settings) {
  const std::vector<trial_question> asked = settings.questions();
  const bool graded = std::ranges::any_of(asked, [](const auto& q) { return !q.labels.empty(); });
  const std::string design = design_text(settings, book.names.systems.size());
  io::result_table table{{"trial", "system_a", "system_b", "winner", "listener", "utterance",
                          "flagged", "time", "seconds"}};
  if (graded) table.columns.emplace_back("grade");
  if (asked.size() > 1) table.columns.insert(table.columns.end(), {"question", "steers"});
  if (!design.empty()) table.columns.push_back(workflow::baseline_design::column());
  for (const question& q : book.questions)
    for (std::size_t k = 0; q.is_vote() && k < asked.size(); ++k) {
      const trial& t = q.asked.about;
      const outcome result = detail::answer_to(q, k);
      const bool steers = k == settings.steering();
      table.rows.push_back({q.number, book.names.systems[t.a], book.names.systems[t.b],
                            io::detail::label_of(result), book.names.listeners[q.asked.listener],
                            book.names.utterances[t.utterance],
                            book.listeners[q.asked.listener].flagged, detail::utc(q.answered_at),
                            detail::seconds_between(q.asked.time, q.answered_at)});
      auto& row = table.rows.back();
      if (graded) row.emplace_back(static_cast<double>(grade_of(result)));
      if (asked.size() > 1) row.insert(row.end(), {asked[k].name, steers});
      if (!design.empty()) row.emplace_back(steers ? design : "");
    }
  return table;
}

/// As a reader would make it from votes_table(), with the question that steers first.
inline io::dataset unflagged_data(const ledger& book, const test_settings& settings) {
  const std::vector<trial_question> asked = settings.questions();
  io::dataset data{.by = asked.size() > 1 ? "question" : ""};
  for (std::size_t k = 0; k < asked.size(); ++k) {
    const bool steers = k == settings.steering();
    io::data_group& group = steers ? data.groups.emplace_front() : data.groups.emplace_back();
    group.name = asked[k].name;
    group.votes = {book.names};
    if (steers) group.design = design_text(settings, book.names.systems.size());
    for (const question& q : book.questions) {
      if (!q.is_vote() || book.listeners[q.asked.listener].flagged) continue;
      const trial& t = q.asked.about;
      group.votes.rows.push_back(
          {t.a, t.b, detail::answer_to(q, k), t.utterance, q.asked.listener});
      if (!group.design.empty())
        group.trial_of.push_back(group.trials.add(std::to_string(q.number)));
    }
  }
  return data;
}

inline constexpr std::array<std::string_view, 14> listener_columns{
    "listener", "votes",   "checks",    "missed",  "flagged",    "code",     "started",
    "seconds",  "outcome", "set_aside", "consent", "headphones", "study_id", "session_id"};

/// Those columns, and then one for each question of the survey.
inline io::result_table listeners_table(const ledger& book) {
  std::set<std::string> survey;
  for (const listener& who : book.listeners)
    if (who.survey)
      for (const auto& [name, text] : *who.survey) survey.insert(name);
  io::result_table table{{listener_columns.begin(), listener_columns.end()}, {}, 0};
  table.columns.insert(table.columns.end(), survey.begin(), survey.end());
  const io::table_cell blank;
  for (std::size_t id = 0; const listener& who : book.listeners) {
    table.rows.push_back(
        {book.names.listeners[id++], who.votes, who.checks, who.missed, who.flagged, who.code,
         detail::utc(who.joined_at), detail::seconds_between(who.joined_at, who.active_at),
         who.ended ? word_of(*who.ended) : blank, who.set_aside, who.consent ? *who.consent : blank,
         who.tones > 0 ? who.tones_right : blank, who.platform_ids[0], who.platform_ids[1]});
    for (const std::string& name : survey)
      table.rows.back().push_back(who.survey && who.survey->contains(name) ? who.survey->at(name)
                                                                           : blank);
  }
  return table;
}

}  // namespace prefrank::live
