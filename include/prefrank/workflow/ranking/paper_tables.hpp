// A ranking's tables for people: an estimate and its interval share a cell, and a column is there
// only if it says something.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "prefrank/workflow/ranking/findings.hpp"

namespace prefrank::workflow::detail {

/// With a true minus sign.
inline std::string figure(double value, int decimals) {
  const std::string digits = std::isinf(value) ? "\u221E" : io::display(std::abs(value), decimals);
  return (value < 0 && digits.find_first_not_of("0.") != std::string::npos ? "\u2212" : "") +
         digits;
}

/// "0.53 [0.21, 0.85]".
inline std::string with_ends(const interval& found, int decimals) {
  if (std::isnan(found.estimate)) return "";
  std::string estimate = figure(found.estimate, decimals);
  if (std::isinf(found.lower) && std::isinf(found.upper)) return estimate;
  return estimate + " [" + figure(found.lower, decimals) + ", " + figure(found.upper, decimals) +
         "]";
}

/// "3.52 ± 0.12".
inline std::string with_reach(const interval& mean, int decimals) {
  if (std::isnan(mean.estimate)) return "";
  return figure(mean.estimate, decimals) +
         (std::isfinite(mean.upper) ? " \u00B1 " + figure(mean.upper - mean.estimate, decimals)
                                    : "");
}

/// One decimal on MUSHRA's scale of 100, and two on a scale of 5.
inline int decimals_of_means(const group_findings& found) {
  return std::ranges::any_of(found.means,
                             [](const interval& m) { return std::abs(m.estimate) > 10; })
             ? 1
             : 2;
}

inline std::string with_interval(const group_findings& found) {
  return found.assessed.has_intervals() ? ", with 95% interval" : "";
}

inline interval win_percent(const difference& d) {
  if (std::isnan(d.win_chance_lower)) return {100 * d.win_chance};
  return {100 * d.win_chance, math::not_a_number, 100 * d.win_chance_lower,
          100 * d.win_chance_upper};
}

/// A sequential test that found no difference has only a bound, which would mislead.
inline std::string p_text(const group_findings& found, const difference& d) {
  const bool sequential = found.design && (d.a == found.baseline || d.b == found.baseline);
  return std::isnan(d.adjusted_p) || (sequential && !d.differs()) ? ""
                                                                  : io::display_p(d.adjusted_p);
}

/// Drops the columns that are blank throughout. All but `words` hold figures.
inline io::result_table tidied(io::result_table table,
                               std::initializer_list<std::string_view> words) {
  for (std::size_t k = table.columns.size(); k-- > 0;) {
    if (std::ranges::any_of(
            table.rows, [k](const auto& row) { return row[k] != io::table_cell{std::string()}; })) {
      if (!io::is_one_of(table.columns[k], words)) table.figure_columns.push_back(table.columns[k]);
      continue;
    }
    table.columns.erase(table.columns.begin() + static_cast<std::ptrdiff_t>(k));
    for (auto& row : table.rows) row.erase(row.begin() + static_cast<std::ptrdiff_t>(k));
  }
  return table;
}

inline bool has_column(const io::result_table& table, std::string_view name) {
  return std::ranges::count(table.columns, name) > 0;
}

/// Tidies the table, and says what its p-values are if it has any.
inline io::result_table finished(io::result_table table, const group_findings& found,
                                 std::initializer_list<std::string_view> words) {
  table = tidied(std::move(table), words);
  table.caption = found.prefix + table.caption;
  if (!has_column(table, "p")) return table;
  if (found.design) {
    table.caption += " Against " + found.design->baseline +
                     ", p allows for the repeated looks and for the number of comparisons.";
  } else {
    table.caption += found.ranked().scores.size() > 2 ? " p is two-sided, with Holm's correction."
                                                      : " p is two-sided.";
  }
  return table;
}

inline io::result_table systems_for_paper(const group_findings& found) {
  const ranking& ranked = found.ranked();
  const auto ranks = ranked.ranks();
  const std::vector<bool> alone = found.alone();
  const bool parts =
      ranked.components() > 1 + static_cast<std::size_t>(std::ranges::count(alone, true));
  const bool ranges = found.assessed.has_intervals() && ranks.size() > 2;
  const int decimals = decimals_of_means(found);
  io::result_table table{.caption =
                             std::string(found.rated() ? "Mean ratings and scores" : "Scores") +
                             (found.assessed.has_intervals() ? ", with 95% intervals." : ".") +
                             " Higher is better."};
  if (found.baseline && !std::isnan(found.gaps[*found.baseline].win_chance))
    table.caption += " The win chance is against " + found.name(*found.baseline) + ".";
  for (const system_id i : ranked.order()) {
    const auto unless = [&](bool blank, const std::string& text) {
      return blank ? std::string() : text;
    };
    const auto [best, worst] = found.rank_bounds[i];
    const std::string range = best == worst ? "" : fmt::format(" ({}\u2013{})", best, worst);
    const bool compared = found.baseline && i != *found.baseline;
    table.add({{"Component", unless(!parts || alone[i], std::to_string(ranked.component[i] + 1))},
               {"Rank", unless(alone[i], std::to_string(ranks[i]) + unless(!ranges, range))},
               {"System", found.name(i)},
               {"Mean", found.rated() ? with_reach(found.means[i], decimals) : ""},
               {"Score", unless(alone[i], with_ends(found.assessed.score(i), 2))},
               {"Win chance (%)", compared ? with_ends(win_percent(found.gaps[i]), 1) : ""},
               {"p", compared ? p_text(found, found.gaps[i]) : ""},
               {"Verdict", compared && found.design ? word_of(found.verdicts[i].verdict) : ""}});
  }
  if (ranges && std::ranges::any_of(found.rank_bounds, [](auto r) { return r.lower != r.upper; }))
    table.caption += " Ranks in brackets are those that a system could have.";
  return finished(std::move(table), found, {"System", "Verdict", "Rank"});
}

/// The pairs that a reader needs: the baseline's, if there is one.
inline std::vector<pair_preference> shown_preferences(const group_findings& found,
                                                      bool all = false) {
  std::vector<pair_preference> shown = found.preferences;
  if (found.baseline && !all)
    std::erase_if(shown, [&](const pair_preference& p) { return p.b != *found.baseline; });
  return shown;
}

inline bool share_second_system(const std::vector<pair_preference>& pairs) {
  return !pairs.empty() &&
         std::ranges::all_of(pairs, [&](const pair_preference& p) { return p.b == pairs[0].b; });
}

/// All pairs of six systems fit a column of a paper. More are shown only against one system.
inline bool are_few(const std::vector<pair_preference>& pairs) {
  constexpr std::size_t most_pairs = 15;
  return !pairs.empty() &&
         pairs.size() <= (share_second_system(pairs) ? most_systems_unasked : most_pairs);
}

inline io::result_table preferences_for_paper(const group_findings& found,
                                              const std::vector<pair_preference>& pairs) {
  std::map<std::size_t, std::string> p_of;
  for (const difference& d : found.baseline ? found.gaps : found.pairs)
    if (d.a != d.b) p_of[pair_index(d.a, d.b)] = p_text(found, d);
  const bool ties = std::ranges::any_of(pairs, [](const pair_preference& p) { return p.ties > 0; });
  io::result_table table{.caption = "Votes for each pair."};
  if (found.graded)
    table.caption += " CMOS is the mean grade in favour of A" + with_interval(found) + ".";
  for (const pair_preference& p : pairs) {
    const auto share = [&](double count) {
      return fmt::format("{:.0f} ({:.1f}%)", count, 100 * count / p.votes());
    };
    table.add({{"A", found.name(p.a)},
               {"B", found.name(p.b)},
               {"Prefer A", share(p.wins)},
               {"Neither", ties ? share(p.ties) : ""},
               {"Prefer B", share(p.losses)},
               {"CMOS", found.graded ? with_reach(p.mean_grade, 2) : ""},
               {"p", p_of[pair_index(p.a, p.b)]}});
  }
  return finished(std::move(table), found, {"A", "B"});
}

inline io::result_table pairs_for_paper(const group_findings& found) {
  io::result_table table{
      .caption = "All pairs: A's lead in score and its win chance, with 95% intervals."};
  for (const difference& d : found.pairs)
    table.add({{"A", found.name(d.a)},
               {"B", found.name(d.b)},
               {"Lead", with_ends(d.gap, 2)},
               {"Win chance (%)", with_ends(win_percent(d), 1)},
               {"p", p_text(found, d)}});
  return finished(std::move(table), found, {"A", "B"});
}

/// The preferences, if they are few or asked for; the systems; and all pairs, if asked for.
inline std::vector<io::result_table> paper_tables(const group_findings& found,
                                                  const rank_options& options) {
  std::vector<io::result_table> tables;
  const auto pairs = shown_preferences(found, options.preferences);
  if (are_few(pairs) || (options.preferences && !pairs.empty()))
    tables.push_back(preferences_for_paper(found, pairs));
  tables.push_back(systems_for_paper(found));
  if (options.pairs && !found.pairs.empty()) tables.push_back(pairs_for_paper(found));
  return tables;
}

}  // namespace prefrank::workflow::detail
