// Ranks systems from their clips' scores, as E2EPref does (Hu, Yasuda and Toda 2025): pairs, a
// preference function, a threshold and an aggregator.
//
// The blocks of clips are dealt into up to 100 groups, and the fit is repeated without each. With
// whole wins, a system that never loses would show no variance that way. So the shift that one
// more block would cause, if it went the other way, is the least error.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "prefrank/aggregate/glm.hpp"
#include "prefrank/core/parallel.hpp"
#include "prefrank/speech/judgement.hpp"
#include "prefrank/speech/pair_decision.hpp"

namespace prefrank {

template <aggregator Aggregator = bradley_terry, pair_generator Generator = same_utterances,
          class Tabulate = tabulate_with<>>
struct judge_policies {
  Aggregator aggregate{};
  Generator generate{};
  Tabulate tabulate{};
  decision_rule rule{};
  std::size_t threads = 0;
};

namespace detail {

/// By pair_index: the wins of the lower id, and then of the higher.
using win_table = std::vector<std::array<double, 2>>;

struct grouped_wins {
  std::vector<win_table> groups;
  std::vector<std::size_t> blocks;  ///< By system: those that it shares with another.
  std::vector<double> freedom;
  std::size_t shared_blocks = 0;
};

template <class Tabulate>
grouped_wins group_wins(const system_clips& clips, const std::vector<utterance_id>& block,
                        const Tabulate& tabulate, const decision_rule& rule) {
  const std::size_t n = clips.systems.size();
  const std::size_t count = std::max(block.size(), clips.utterances.size());
  require(block.size() == clips.scores.size() &&
              std::ranges::all_of(block, [&](utterance_id b) { return b < count; }),
          "a pair generator gives each clip a block, numbered from 0");
  const auto members = group_positions(block.size(), count, [&](auto k) { return block[k]; });
  grouped_wins result{{}, std::vector<std::size_t>(n), std::vector<double>(n, -1)};
  std::vector<std::size_t> shared;
  for (std::size_t b = 0; b < count; ++b) {
    std::vector<system_id> met;
    for (const auto k : members[b]) met.push_back(clips.system[k]);
    std::ranges::sort(met);
    met.erase(std::unique(met.begin(), met.end()), met.end());
    if (met.size() < 2) continue;
    shared.push_back(b);
    for (const system_id id : met) ++result.blocks[id];
  }
  result.shared_blocks = shared.size();
  const std::size_t groups =
      std::min(shared.size(), std::clamp<std::size_t>(20'000'000 / (n * n), 20, 100));
  for (std::size_t g = 0; g < groups; ++g) {
    system_clips part;
    utterance_id next = 0;
    for (std::size_t at = g; at < shared.size(); at += groups, ++next)
      for (const auto k : members[shared[at]]) {
        part.system.push_back(clips.system[k]);
        part.utterance.push_back(next);
        part.scores.push_back(clips.scores[k]);
      }
    win_table& wins = result.groups.emplace_back(pair_count(n));
    const tally totals =
        tally_of(tabulate({part.scores, part.system, n, part.utterance, next}, rule));
    for (const pair_total& p : totals.pairs) wins[pair_index(p.a, p.b)] = {p.wins, p.losses};
    for (std::size_t id = 0; const double votes : totals.votes_by_system())
      result.freedom[id++] += votes > 0 ? 1 : 0;
  }
  return result;
}

/// How a refit differs. NaN for systems that it cut off from the larger part of their component.
inline std::vector<double> shift_of(const ranking& refit, const ranking& whole) {
  const std::size_t n = whole.scores.size();
  std::vector<double> shift(n);
  std::vector<std::size_t> size(n);
  std::vector<std::size_t> whole_size(n);
  for (std::size_t i = 0; i < n; ++i) {
    shift[i] = refit.scores[i] - whole.scores[i];
    ++size[refit.component[i]];
    ++whole_size[whole.component[i]];
  }
  centre(shift, refit.component);
  for (std::size_t i = 0; i < n; ++i)
    if (2 * size[refit.component[i]] <= whole_size[whole.component[i]])
      shift[i] = math::not_a_number;
  return shift;
}

}  // namespace detail

/// Throws input_error if no two systems can be paired.
template <class Aggregator = bradley_terry, class Generator = same_utterances,
          class Tabulate = tabulate_with<>>
judgement judge_systems(const system_clips& clips,
                        const judge_policies<Aggregator, Generator, Tabulate>& with = {}) {
  const std::size_t n = clips.systems.size();
  if (n < 2 || n > 2000) throw input_error("a judge ranks from 2 to 2000 systems");
  detail::grouped_wins wins =
      detail::group_wins(clips, with.generate(clips), with.tabulate, with.rule);
  if (wins.groups.empty()) throw input_error("no two systems have an utterance in common");
  const std::size_t groups = wins.groups.size();
  detail::win_table all(pair_count(n));
  for (const detail::win_table& group : wins.groups)
    for (std::size_t p = 0; p < all.size(); ++p)
      all[p] = {all[p][0] + group[p][0], all[p][1] + group[p][1]};
  const auto fit = [&](auto wins_of) -> ranking {
    vote_table votes{{clips.systems}};
    for (system_id b = 0; b < n; ++b)
      for (system_id a = 0; a < b; ++a)
        for (const int side : {0, 1})
          if (const double count = wins_of(pair_index(a, b), side); count > 1e-9)
            votes.rows.push_back(
                {a, b, side == 0 ? outcome::a : outcome::b, unknown, unknown, count});
    return with.aggregate(votes);
  };
  ranking whole = fit([&](std::size_t p, int side) { return all[p][side]; });

  const double kept = 1 - 1 / static_cast<double>(groups);
  std::vector<std::vector<double>> shifts(groups > 1 ? groups : 0);
  parallel_for(shifts.size(), {with.threads}, [&](std::size_t g) {
    const auto rest = [&](std::size_t p, int side) {
      return (all[p][side] - wins.groups[g][p][side]) / kept;
    };
    shifts[g] = detail::shift_of(fit(rest), whole);
  });
  for (std::size_t i = 0; i < n; ++i) {
    double centre = 0;
    for (const auto& shift : shifts) centre += shift[i] / static_cast<double>(groups);
    for (auto& shift : shifts) shift[i] = (shift[i] - centre) * std::sqrt(kept);
  }
  std::vector<double> least(n);
  if (with.rule.by_sign) {
    const auto upset = [&](std::size_t p, int side) {
      return all[p][side] + all[p][1 - side] / static_cast<double>(wins.shared_blocks);
    };
    least = detail::shift_of(fit(upset), whole);
  }
  return {std::move(whole), std::move(wins.blocks), std::move(shifts), std::move(least),
          std::move(wins.freedom)};
}

}  // namespace prefrank
