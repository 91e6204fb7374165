// A live test's votes and listeners, as tables.
#pragma once

#include <fmt/chrono.h>

#include "prefrank/io/dataset.hpp"
#include "prefrank/io/layouts/winner_labels.hpp"
#include "prefrank/io/result_table.hpp"
#include "prefrank/live/ledger.hpp"
#include "prefrank/workflow/baseline_design.hpp"

namespace prefrank::live {

namespace detail {

inline std::string utc(std::int64_t milliseconds) {
  return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(milliseconds / 1000));
}

inline double seconds_between(std::int64_t start, std::int64_t end) {
  return (static_cast<double>(end) - static_cast<double>(start)) / 1000;
}

}  // namespace detail

/// In the layout that `rank` and `train` read. Checks and unanswered trials are left out.
inline io::result_table votes_table(const ledger& book, const std::string& design) {
  io::result_table table{{"trial", "system_a", "system_b", "winner", "listener", "utterance",
                          "flagged", "time", "seconds"}};
  for (const question& q : book.questions) {
    if (!q.is_vote()) continue;
    const trial& t = q.asked.about;
    table.rows.push_back({std::size_t{t.id} + 1, book.names.systems[t.a], book.names.systems[t.b],
                          io::detail::label_of(*q.result), book.names.listeners[q.asked.listener],
                          book.names.utterances[t.utterance],
                          book.listeners[q.asked.listener].flagged(), detail::utc(q.answered_at),
                          detail::seconds_between(q.asked.time, q.answered_at)});
    if (!design.empty()) table.rows.back().emplace_back(design);
  }
  if (!design.empty()) table.columns.push_back(workflow::baseline_design::column());
  return table;
}

/// As a reader would make it from votes_table().
inline io::dataset unflagged_data(const ledger& book, std::string design) {
  io::dataset data = io::dataset::of(vote_table{book.names});
  data.design = std::move(design);
  io::data_group& group = data.groups[0];
  for (const question& q : book.questions) {
    if (!q.is_vote() || book.listeners[q.asked.listener].flagged()) continue;
    const trial& t = q.asked.about;
    group.votes.rows.push_back({t.a, t.b, *q.result, t.utterance, q.asked.listener});
    group.trial_of.push_back(group.trials.add(std::to_string(t.id + 1)));
  }
  return data;
}

inline io::result_table listeners_table(const ledger& book) {
  io::result_table table{
      {"listener", "votes", "checks", "missed", "flagged", "code", "started", "seconds"}, {}, 0};
  for (std::size_t id = 0; const listener& who : book.listeners)
    table.rows.push_back({book.names.listeners[id++], who.votes, who.checks, who.missed,
                          who.flagged(), who.code, detail::utc(who.joined_at),
                          detail::seconds_between(who.joined_at, who.active_at)});
  return table;
}

}  // namespace prefrank::live
