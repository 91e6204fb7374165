// A ranking's tables for programs: one value a cell, in the columns of docs/ranking.md.
#pragma once

#include <string>
#include <utility>

#include "prefrank/workflow/ranking/findings.hpp"

namespace prefrank::workflow::detail {

inline void add_difference(named_cells& cells, const difference& d, const std::string& prefix,
                           bool intervals) {
  cells.emplace_back("difference", d.gap.estimate);
  if (intervals) add_interval(cells, d.gap, prefix);
  cells.emplace_back("win_chance", d.win_chance);
  if (intervals) add_test(cells, d);
}

inline void add_mean(named_cells& cells, const std::string& name, const interval& mean,
                     bool intervals) {
  cells.emplace_back(name, mean.estimate);
  if (intervals)
    cells.insert(cells.end(), {{name + "_lower", mean.lower}, {name + "_upper", mean.upper}});
}

/// `verdicts` says whether any group has them, since all groups share the columns.
inline io::result_table systems_table(const named_cells& start, const group_findings& found,
                                      bool intervals, bool verdicts) {
  const ranking& ranked = found.ranked();
  const auto ranks = ranked.ranks();
  io::result_table table;
  for (const system_id id : ranked.order()) {
    named_cells cells = start;
    cells.insert(cells.end(),
                 {{"rank", ranks[id]}, {"name", ranked.systems[id]}, {"score", ranked.scores[id]}});
    if (intervals) {
      add_interval(cells, found.assessed.score(id));
      cells.insert(cells.end(), {{"rank_lower", found.rank_bounds[id].lower},
                                 {"rank_upper", found.rank_bounds[id].upper}});
    }
    cells.emplace_back("component", std::size_t{ranked.component[id]} + 1);
    if (found.rated()) add_mean(cells, "mean", found.means[id], intervals);
    if (found.baseline) add_difference(cells, found.gaps[id], "difference_", intervals);
    if (verdicts)
      cells.emplace_back("verdict", !found.design || id == found.baseline
                                        ? io::table_cell{}
                                        : word_of(found.verdicts[id].verdict));
    table.add(std::move(cells));
  }
  return table;
}

inline io::result_table parameters_table(const named_cells& start, const group_findings& found) {
  io::result_table table;
  for (const auto& [name, value, se] : found.assessed.parameters) {
    named_cells cells = start;
    cells.insert(cells.end(), {{"parameter", name}, {"value", value}, {"se", se}});
    table.add(std::move(cells));
  }
  return table;
}

inline io::result_table pairs_table(const named_cells& start, const group_findings& found,
                                    bool intervals) {
  io::result_table table;
  for (const difference& d : found.pairs) {
    named_cells cells = start;
    cells.insert(cells.end(), {{"system_a", found.name(d.a)}, {"system_b", found.name(d.b)}});
    add_difference(cells, d, "", intervals);
    table.add(std::move(cells));
  }
  return table;
}

/// A whole number where it is one.
inline io::table_cell count_cell(double count) {
  return count == std::floor(count) ? whole_votes(count) : io::table_cell{count};
}

inline io::result_table preferences_table(const named_cells& start, const group_findings& found,
                                          bool intervals) {
  io::result_table table;
  for (const pair_preference& p : found.preferences) {
    named_cells cells = start;
    cells.insert(cells.end(), {{"system_a", found.name(p.a)},
                               {"system_b", found.name(p.b)},
                               {"wins", count_cell(p.wins)},
                               {"ties", count_cell(p.ties)},
                               {"losses", count_cell(p.losses)},
                               {"wins_percent", 100 * p.wins / p.votes()},
                               {"ties_percent", 100 * p.ties / p.votes()},
                               {"losses_percent", 100 * p.losses / p.votes()}});
    if (found.has_mean_grades) add_mean(cells, "mean_grade", p.mean_grade, intervals);
    table.add(std::move(cells));
  }
  return table;
}

}  // namespace prefrank::workflow::detail
