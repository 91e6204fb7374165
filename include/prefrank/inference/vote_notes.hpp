// Diagnostics about votes that the model does not explain: poor fit, cycles and odd listeners.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "prefrank/aggregate/linearised_fit.hpp"
#include "prefrank/core/distributions.hpp"
#include "prefrank/core/on_use.hpp"
#include "prefrank/inference/clusters.hpp"
#include "prefrank/inference/structure_notes.hpp"

namespace prefrank::detail {

/// Pearson's test at 1%, over the pairs that have enough votes, with its first two moments matched.
PREFRANK_ON_USE
void note_poor_fit(const linearised_fit& fit, const note_sink& notes) {
  const tally& totals = fit.split.within;
  std::vector<double> information(totals.systems);
  std::vector<double> set_size(fit.split.sets.count);
  for (const std::uint32_t s : fit.split.sets.of) set_size[s] += 1;
  for (std::size_t e = 0; e < totals.pairs.size(); ++e)
    for (const system_id i : {totals.pairs[e].a, totals.pairs[e].b})
      information[i] += fit.within_information[e];
  double statistic = 0;
  double expected = 0;
  double variance = 0;
  double largest = 0;
  pair_total worst;
  for (std::size_t e = 0; e < totals.pairs.size(); ++e) {
    const pair_total& p = totals.pairs[e];
    if (p.votes() < 4) continue;
    const double chance = fit.chance(fit.ranked.scores[p.a] - fit.ranked.scores[p.b]);
    const double binomial = p.votes() * chance * (1 - chance);
    if (binomial < 0.75) continue;
    const double leverage = fit.within_information[e] *
                            (1 / information[p.a] + 1 / information[p.b]) *
                            (1 - 1 / set_size[fit.split.sets.of[p.a]]);
    const double free = std::max(0.0, 1 - leverage);
    const double dispersion =
        fit.within_noise.empty()
            ? 1
            : std::max(fit.dispersion, fit.within_noise[e] / fit.within_information[e]);
    const double square = std::pow(p.wins - p.votes() * chance, 2) / (binomial * dispersion);
    statistic += square;
    expected += free;
    variance += free * (2 + (1 - 6 * chance * (1 - chance)) / binomial);
    if (square > largest) worst = p;
    largest = std::max(largest, square);
  }
  if (expected < 0.5) return;
  const double scale = variance / (2 * expected);
  if (chi_squared_tail(statistic / scale, expected / scale) >= 0.01) return;
  const ranking& r = fit.ranked;
  notes.push_back(
      {"poor_fit", "poor fit: pairs stray from the model " + rounded(statistic / expected, 1) +
                       " times as much as chance explains, so one score for each system is only a "
                       "summary. The worst is " +
                       r.systems[worst.a] + " against " + r.systems[worst.b] + ": " +
                       rounded(100 * worst.wins / worst.votes(), 0) + "% won, " +
                       rounded(100 * fit.chance(r.scores[worst.a] - r.scores[worst.b]), 0) +
                       "% expected"});
}

/// A cycle of majorities, each clear enough that chance would seldom close a loop of them.
PREFRANK_ON_USE
void note_cycle(const tally& totals, const name_table& systems, const note_sink& notes) {
  if (totals.pairs.size() < 3) return;
  const double opponents =
      2 * static_cast<double>(totals.pairs.size()) / static_cast<double>(totals.systems);
  const double bar = t_quantile(1 - std::min(0.025, 0.1 / opponents), math::infinity);
  const buckets<> beats(totals.systems, [&](auto put) {
    for (const pair_total& p : totals.pairs)
      if (const double lead = p.wins - p.losses; lead * lead > bar * bar * p.votes())
        put(lead > 0 ? p.a : p.b, lead > 0 ? p.b : p.a);
  });
  const partition loops = strongly_connected(beats);
  if (loops.count == totals.systems) return;
  const auto next_in_loop = [&](system_id i) {
    const auto found = std::find_if(beats[i].begin(), beats[i].end(),
                                    [&](system_id j) { return loops.of[j] == loops.of[i]; });
    return found == beats[i].end() ? unknown : *found;
  };
  system_id at = 0;
  while (next_in_loop(at) == unknown) ++at;
  for (std::vector<bool> seen(totals.systems); !seen[at]; at = next_in_loop(at)) seen[at] = true;
  std::vector<std::string> steps;
  for (system_id i = at; steps.empty() || i != at; i = next_in_loop(i))
    steps.push_back(systems[i] + " beats " + systems[next_in_loop(i)]);
  notes.push_back(
      {"cycle", "cycle of clear majorities, which no ranking can honour: " + listed(steps)});
}

/// A conservative score test for a position effect, which is named from 3.3 errors and 2.5 points.
inline void note_side_bias(const linearised_fit& fit, const vote_table& votes,
                           const note_sink& notes) {
  double won = 0;
  double expected = 0;
  double variance = 0;
  for (const vote& v : votes.rows) {
    const double chance = fit.chance(fit.ranked.scores[v.a] - fit.ranked.scores[v.b]);
    won += v.count * share_of_a(v.result);
    expected += v.count * chance;
    variance += v.count * chance * (1 - chance);
  }
  const double total = votes.total();
  if (won == total ||
      std::abs(won - expected) <= std::max(3.3 * std::sqrt(variance), 0.025 * total))
    return;
  notes.push_back({"side_bias", "side bias: system a won " + rounded(100 * won / total, 0) +
                                    "% of the votes, where its scores explain " +
                                    rounded(100 * expected / total, 0) +
                                    "%. If a played first, fit the position effect (" +
                                    option_named("position") + ")"});
}

/// A listener is named when a coin, or a habit of picking one side 95% of the time, explains their
/// votes 20 x listeners times better than the model does. If everyone follows the model, that names
/// anyone in at most about 1 test in 20.
inline void note_odd_listeners(const linearised_fit& fit, const vote_table& votes,
                               const clusters& grouped, const note_sink& notes) {
  const double bar = std::log(20 * static_cast<double>(grouped.rows.size()));
  std::vector<std::string> random;
  std::vector<std::string> one_sided;
  struct record {
    double model = 0;
    std::array<double, 2> picks{};
  };
  std::vector<record> records(grouped.rows.size());
  for (std::size_t row = 0; row < votes.rows.size(); ++row) {
    const vote& v = votes.rows[row];
    if (v.result == outcome::tie || grouped.of[row] == unknown) continue;
    const double gap = fit.ranked.scores[v.a] - fit.ranked.scores[v.b];
    const double share = share_of_a(v.result);
    record& own = records[grouped.of[row]];
    own.model += v.count * std::log(std::max(fit.chance((2 * share - 1) * gap), 1e-3));
    own.picks[0] += v.count * share;
    own.picks[1] += v.count * (1 - share);
  }
  for (std::size_t g = 0; g < records.size(); ++g) {
    const auto& [model, picks] = records[g];
    const auto [fewer, more] = std::minmax(picks[0], picks[1]);
    const double coin = (fewer + more) * std::log(0.5);
    const double habit = more * std::log(0.95) + fewer * std::log(0.05);
    if (std::max(coin, habit) - model < bar) continue;
    const listener_id id = votes.rows[grouped.rows[g][0]].listener;
    (habit > coin ? one_sided : random)
        .push_back(id < votes.listeners.size() ? votes.listeners[id] : "#" + std::to_string(id));
  }
  for (auto* names : {&random, &one_sided}) std::sort(names->begin(), names->end());
  if (!random.empty())
    notes.push_back(
        {"random_listeners",
         "listeners whose votes look random, or run against the rest (their votes are kept): " +
             listed(random)});
  if (one_sided.size() == grouped.rows.size() && one_sided.size() > 1) {
    notes.push_back(
        {"winner_listed_first",
         "every listener nearly always picks the same side; perhaps the table lists the winner "
         "first"});
  } else if (!one_sided.empty()) {
    notes.push_back({"one_sided_listeners",
                     "listeners who nearly always pick the same side (their votes are kept): " +
                         listed(one_sided)});
  }
}

}  // namespace prefrank::detail
