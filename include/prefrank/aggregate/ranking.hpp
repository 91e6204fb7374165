// What an aggregator returns.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <string_view>
#include <tuple>
#include <vector>

#include "prefrank/core/name_table.hpp"

namespace prefrank {

/// Scores closer than this share a rank: a fit cannot tell them apart.
inline constexpr double score_resolution = 1e-7;

/// Vectors are indexed by system id.
struct ranking {
  name_table systems{};
  std::vector<double> scores{};  ///< Higher is better. They sum to zero in each component.
  /// Systems joined by votes share a component. Scores of different components do not compare.
  std::vector<std::uint32_t> component{};

  [[nodiscard]] double score(std::string_view name) const { return scores[systems.id(name)]; }

  /// Each system's rank in its component, from 1. Equal scores share the better rank.
  [[nodiscard]] std::vector<std::size_t> ranks() const {
    const auto ids = sorted([&](system_id i) { return std::pair{component[i], -scores[i]}; });
    std::vector<std::size_t> rank(ids.size(), 1);
    for (std::size_t k = 1, first = 0; k < ids.size(); ++k) {
      if (component[ids[k]] != component[ids[k - 1]]) first = k;
      const bool level = k > first && scores[ids[k - 1]] - scores[ids[k]] < score_resolution;
      rank[ids[k]] = level ? rank[ids[k - 1]] : k - first + 1;
    }
    return rank;
  }

  /// All systems, component by component, best first. Equal ranks go by name.
  [[nodiscard]] std::vector<system_id> order() const {
    const auto rank = ranks();
    return sorted([&](system_id i) {
      return std::tuple<std::uint32_t, std::size_t, std::string_view>{component[i], rank[i],
                                                                      systems[i]};
    });
  }

  [[nodiscard]] std::size_t components() const {
    return component.empty() ? 0 : *std::max_element(component.begin(), component.end()) + 1;
  }

 private:
  template <class Key>
  [[nodiscard]] std::vector<system_id> sorted(Key key) const {
    std::vector<system_id> ids(scores.size());
    std::iota(ids.begin(), ids.end(), 0);
    std::sort(ids.begin(), ids.end(), [&](system_id x, system_id y) { return key(x) < key(y); });
    return ids;
  }
};

namespace detail {

/// Subtracts each group's mean from the first group.size() values. Weights make it a weighted mean.
template <class Values>
void centre(Values& values, const std::vector<std::uint32_t>& group,
            const std::vector<double>& weights = {}) {
  std::vector<double> sum(group.size());
  std::vector<double> size(group.size());
  for (std::uint32_t i = 0; i < group.size(); ++i) {
    const double weight = weights.empty() ? 1 : weights[i];
    sum[group[i]] += weight * values[i];
    size[group[i]] += weight;
  }
  for (std::uint32_t i = 0; i < group.size(); ++i) values[i] -= sum[group[i]] / size[group[i]];
}

}  // namespace detail
}  // namespace prefrank
