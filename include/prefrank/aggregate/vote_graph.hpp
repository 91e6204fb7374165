// Which systems the votes connect, and how firmly.
//
// A component is joined by any votes. A strong set is joined by wins in both directions, directly
// or through others. Maximum likelihood exists exactly within strong sets (Ford 1957).
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "prefrank/aggregate/ranking.hpp"
#include "prefrank/core/tally.hpp"

namespace prefrank {
namespace detail {

/// Groups numbered from zero.
struct partition {
  std::vector<std::uint32_t> of;
  std::size_t count = 0;
};

/// The groups of systems that are joined by the pairs that pass `joins`.
template <class Joins>
partition joined_by(const tally& totals, Joins joins) {
  std::vector<std::uint32_t> parent(totals.systems);
  std::iota(parent.begin(), parent.end(), 0);
  const auto root = [&](std::uint32_t i) {
    while (parent[i] != i) i = parent[i] = parent[parent[i]];
    return i;
  };
  std::size_t groups = totals.systems;
  for (const pair_total& p : totals.pairs) {
    if (groups == 1) break;
    if (!joins(p)) continue;
    const auto a = root(p.a);
    const auto b = root(p.b);
    parent[std::max(a, b)] = std::min(a, b);
    groups -= a != b ? 1 : 0;
  }
  partition result{std::vector<std::uint32_t>(totals.systems)};
  for (std::uint32_t i = 0; i < totals.systems; ++i)
    result.of[i] = root(i) == i ? static_cast<std::uint32_t>(result.count++) : result.of[root(i)];
  return result;
}

inline partition connected_groups(const tally& totals) {
  return joined_by(totals, [](const pair_total&) { return true; });
}

/// Tarjan's algorithm, with an explicit stack. An arc always leads to a set with a lower number.
inline partition strongly_connected(const buckets<>& arcs) {
  const std::size_t n = arcs.size();
  partition sets{std::vector<std::uint32_t>(n, unknown)};
  std::vector<std::uint32_t> visit(n, unknown);
  std::vector<std::uint32_t> low(n);
  std::vector<std::uint32_t> open;
  std::vector<std::pair<std::uint32_t, std::size_t>> path;  // A node, and its next arc.
  std::uint32_t visited = 0;
  const auto enter = [&](std::uint32_t node) {
    visit[node] = low[node] = visited++;
    open.push_back(node);
    path.emplace_back(node, 0);
  };
  for (std::uint32_t start = 0; start < n; ++start) {
    if (visit[start] == unknown) enter(start);
    while (!path.empty()) {
      const std::uint32_t node = path.back().first;
      if (path.back().second < arcs[node].size()) {
        const std::uint32_t to = arcs[node][path.back().second++];
        if (visit[to] == unknown) {
          enter(to);
        } else if (sets.of[to] == unknown) {
          low[node] = std::min(low[node], visit[to]);
        }
        continue;
      }
      path.pop_back();
      if (!path.empty()) low[path.back().first] = std::min(low[path.back().first], low[node]);
      if (low[node] != visit[node]) continue;
      for (; sets.of[node] == unknown; open.pop_back())
        sets.of[open.back()] = static_cast<std::uint32_t>(sets.count);
      ++sets.count;
    }
  }
  return sets;
}

/// Arcs from each group to the other groups that it has won against.
inline buckets<> wins_between(const tally& totals, const partition& groups) {
  return {groups.count, [&](auto put) {
            for (const pair_total& p : totals.pairs) {
              const auto a = groups.of[p.a];
              const auto b = groups.of[p.b];
              if (a != b && p.wins > 0) put(a, b);
              if (a != b && p.losses > 0) put(b, a);
            }
          }};
}

/// A set that beat another has the higher number.
inline partition strong_sets(const tally& totals) {
  // Pairs that split their votes usually join everything, and then there are no arcs to follow.
  partition sets = joined_by(totals, [](const pair_total& p) { return p.wins * p.losses > 0; });
  if (sets.count == 1) return sets;
  const partition merged = strongly_connected(wins_between(totals, sets));
  for (auto& set : sets.of) set = merged.of[set];
  sets.count = merged.count;
  return sets;
}

}  // namespace detail

/// Each system's component. The largest is 0, and equal sizes go by their first name.
inline std::vector<std::uint32_t> components_of(const tally& totals, const name_table& systems) {
  auto [component, count] = detail::connected_groups(totals);
  std::vector<std::tuple<std::ptrdiff_t, std::string_view, std::uint32_t>> keys(count);
  for (system_id i = 0; i < component.size(); ++i) {
    auto& [minus_size, first_name, id] = keys[component[i]];
    if (minus_size-- == 0 || systems[i] < first_name) first_name = systems[i];
    id = component[i];
  }
  std::sort(keys.begin(), keys.end());
  std::vector<std::uint32_t> number(count);
  for (std::uint32_t k = 0; k < count; ++k) number[std::get<2>(keys[k])] = k;
  for (auto& c : component) c = number[c];
  return component;
}

/// Finishes an aggregator's work: finds the components and centres the scores in each.
inline ranking make_ranking(const name_table& systems, const tally& totals,
                            std::vector<double> scores) {
  detail::require(scores.size() == systems.size(), "a ranking needs one score for each system");
  ranking result{systems, std::move(scores), components_of(totals, systems)};
  detail::centre(result.scores, result.component);
  return result;
}

}  // namespace prefrank
