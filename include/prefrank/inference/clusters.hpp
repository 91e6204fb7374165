// Rows of votes or ratings, grouped by what they share. Each group is a cluster.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "prefrank/core/buckets.hpp"
#include "prefrank/core/ids.hpp"

namespace prefrank::detail {

enum class clustering : std::uint8_t { listener, utterance, both, none };

/// Rows grouped by listener, by utterance, or by both at once.
struct clusters {
  std::vector<std::uint32_t> of;  // By row. Unknown for a loose one.
  buckets<> rows;
  std::vector<std::uint32_t> loose;  // Rows with an unknown id. Their votes are independent.

  /// A row has a listener and an utterance.
  template <class Row>
  clusters(const std::vector<Row>& all, std::uint32_t Row::* id) : of(all.size(), unknown) {
    std::unordered_map<std::uint32_t, std::uint32_t> cluster_of;
    for (std::uint32_t row = 0; row < all.size(); ++row)
      if (const std::uint32_t own = all[row].*id; own != unknown)
        of[row] = cluster_of.try_emplace(own, static_cast<std::uint32_t>(cluster_of.size()))
                      .first->second;
    gather(cluster_of.size());
  }

  /// The rows that share a cluster in both.
  clusters(const clusters& first, const clusters& second) : of(first.of.size(), unknown) {
    std::vector<std::uint32_t> latest(second.rows.size(), unknown);
    std::uint32_t count = 0;
    for (std::size_t g = 0; g < first.rows.size(); ++g)
      for (const std::uint32_t start = count; const std::uint32_t row : first.rows[g]) {
        if (second.of[row] == unknown) continue;
        std::uint32_t& own = latest[second.of[row]];
        if (own == unknown || own < start) own = count++;
        of[row] = own;
      }
    gather(count);
  }

  /// Every row is loose.
  explicit clusters(std::size_t count) : of(count, unknown) { gather(0); }

 private:
  void gather(std::size_t count) {
    rows = group_positions(of.size(), count, [&](std::uint32_t row) { return of[row]; });
    for (std::uint32_t row = 0; row < of.size(); ++row)
      if (of[row] == unknown) loose.push_back(row);
  }
};

}  // namespace prefrank::detail
