#include "tables.hpp"

#include <fmt/chrono.h>

namespace cli::live {
namespace {

std::string utc(std::int64_t milliseconds) {
  return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(milliseconds / 1000));
}

double seconds_between(std::int64_t start, std::int64_t end) {
  return (static_cast<double>(end) - static_cast<double>(start)) / 1000;
}

}  // namespace

prefrank::io::result_table votes_table(const ledger& book) {
  prefrank::io::result_table table{{"trial", "system_a", "system_b", "winner", "listener",
                                    "utterance", "flagged", "time", "seconds"}};
  const std::array<std::string, 3> winners{"b", "tie", "a"};
  for (const question& q : book.questions) {
    if (!q.is_vote()) continue;
    const prefrank::trial& t = q.asked.about;
    table.rows.push_back({std::size_t{t.id} + 1, book.names.systems[t.a], book.names.systems[t.b],
                          winners.at(static_cast<std::size_t>(2 * share_of_a(*q.result))),
                          book.names.listeners[q.asked.listener],
                          book.names.utterances[t.utterance],
                          book.listeners[q.asked.listener].flagged(), utc(q.answered_at),
                          seconds_between(q.asked.time, q.answered_at)});
  }
  return table;
}

prefrank::io::result_table listeners_table(const ledger& book) {
  prefrank::io::result_table table{
      {"listener", "votes", "checks", "missed", "flagged", "code", "started", "seconds"}, {}, 0};
  for (std::size_t id = 0; const listener& who : book.listeners)
    table.rows.push_back({book.names.listeners[id++], who.votes, who.checks, who.missed,
                          who.flagged(), who.code, utc(who.joined_at),
                          seconds_between(who.joined_at, who.active_at)});
  return table;
}

}  // namespace cli::live
