// Turns a table of votes and trials into the log of a listening test.
#pragma once

#include <algorithm>
#include <string>
#include <tuple>
#include <vector>

#include "prefrank/experiment/listening_test.hpp"
#include "prefrank/io/dataset.hpp"

namespace prefrank::io {

/// A whole number above every trial id that is a number.
inline std::size_t fresh_trial_id(const dataset& data) {
  double highest = 0;
  const auto look_at = [&](const name_table& trials) {
    for (const std::string& name : trials)
      if (const double id = to_number(name).value_or(0); id < 1e15) highest = std::max(highest, id);
  };
  look_at(data.trials_left_out);
  for (const data_group& group : data.groups) look_at(group.trials);
  return static_cast<std::size_t>(highest) + 1;
}

/// Trials are asked in the order of their ids. Rows with no trial come first, in a seeded order: a
/// table sorted by winner must not look like a run of wins to a duel. Rows about systems that are
/// not on the roster are left out, and so are the trials still out with ids up to `expire_to`.
inline test_log log_of(const data_group& group, const roster& members,
                       std::optional<double> expire_to, std::uint64_t seed) {
  if (group.votes.total() > 2e7) throw input_error("a running test takes at most 20 million votes");
  const auto system = group.votes.systems.ids_in(members.systems);
  const auto utterance = group.votes.utterances.ids_in(members.utterances);
  struct entry {
    std::tuple<double, std::uint32_t, std::size_t> order;
    event answer;  // Its kind is `ask` for a trial that is still out.
  };
  std::vector<entry> plain;
  std::vector<entry> numbered;
  const auto add = [&](const vote& v, std::uint32_t id, event_kind kind) {
    if (system[v.a] == unknown || system[v.b] == unknown) return;
    if (v.count != std::floor(v.count))
      throw input_error(
          "a running test needs whole votes, and these have weights or soft outcomes");
    const double number = id == unknown ? 0 : to_number(group.trials[id]).value_or(0);
    if (kind == event_kind::ask && expire_to && number <= *expire_to) return;
    const trial about{0, system[v.a], system[v.b],
                      v.utterance == unknown ? unknown : utterance[v.utterance]};
    auto& list = id == unknown ? plain : numbered;
    list.insert(list.end(), kind == event_kind::ask ? 1 : static_cast<std::size_t>(v.count),
                {{number, id, list.size()}, {kind, v.result, about, v.listener}});
  };
  for (std::size_t row = 0; row < group.votes.rows.size(); ++row)
    add(group.votes.rows[row], row < group.trial_of.size() ? group.trial_of[row] : unknown,
        event_kind::vote);
  for (const auto& [id, v] : group.out) add(v, id, event_kind::ask);
  random_engine{seed, stream::history}.shuffle(plain);
  std::sort(numbered.begin(), numbered.end(),
            [](const entry& x, const entry& y) { return x.order < y.order; });
  plain.insert(plain.end(), numbered.begin(), numbered.end());

  std::vector<event> log;
  for (entry& e : plain) {
    e.answer.about.id = static_cast<trial_id>(log.size());
    log.push_back({.about = e.answer.about, .listener = e.answer.listener});
  }
  for (const entry& e : plain)
    if (e.answer.kind == event_kind::vote) log.push_back(e.answer);
  return {{members.systems, members.utterances, group.votes.listeners}, std::move(log)};
}

}  // namespace prefrank::io
