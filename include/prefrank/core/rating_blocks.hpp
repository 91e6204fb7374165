// Ratings grouped into blocks within which they may be compared, such as one utterance.
#pragma once

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "prefrank/core/random.hpp"
#include "prefrank/core/rating_table.hpp"

namespace prefrank {

enum class pairing : std::uint8_t { within_utterance, within_listener_and_utterance };

namespace detail {

/// One system's ratings in one block, lowest first.
using rating_cell = std::span<const rating>;

/// The share of `others` that `score` beats, with an equal score as half a win.
inline double share_beaten(double score, rating_cell others) {
  const auto below = std::partition_point(others.begin(), others.end(),
                                          [&](const rating& r) { return r.score < score; });
  const auto above =
      std::partition_point(below, others.end(), [&](const rating& r) { return r.score <= score; });
  return static_cast<double>((below - others.begin()) + (above - others.begin())) /
         static_cast<double>(2 * others.size());
}

/// The chance that a random rating of `a` beats a random rating of `b`.
inline double share_beaten(rating_cell a, rating_cell b) {
  double sum = 0;
  for (const rating& r : a) sum += share_beaten(r.score, b);
  return sum / static_cast<double>(a.size());
}

/// Ratings with no utterance all count as one utterance.
class rating_blocks {
 public:
  using block = std::vector<rating_cell>;  // Sorted by system.

  rating_blocks(const rating_table& table, pairing how) : sorted_(table.rows) {
    for (const rating& r : sorted_)
      require(r.system < table.systems.size() && math::is_finite(r.score),
              "a rating needs a system of its table and a finite score");
    const auto key = [how](const rating& r) {
      return std::pair{r.utterance, how == pairing::within_utterance ? 0 : r.listener};
    };
    std::sort(sorted_.begin(), sorted_.end(), [&](const rating& x, const rating& y) {
      return std::tuple{key(x), x.system, x.score, x.listener} <
             std::tuple{key(y), y.system, y.score, y.listener};
    });
    for (auto first = sorted_.begin(); first != sorted_.end();) {
      if (blocks_.empty() || key(*first) != key(*(first - 1))) blocks_.emplace_back();
      const auto last = std::find_if(first, sorted_.end(), [&](const rating& r) {
        return r.system != first->system || key(r) != key(*first);
      });
      blocks_.back().emplace_back(first, last);
      first = last;
    }
  }

  // Cells point into sorted_, which a move keeps in place and a copy would not.
  rating_blocks(rating_blocks&&) = default;
  rating_blocks& operator=(rating_blocks&&) = default;
  rating_blocks(const rating_blocks&) = delete;
  rating_blocks& operator=(const rating_blocks&) = delete;
  ~rating_blocks() = default;

  /// How many ratings a system has in a block, on average.
  [[nodiscard]] double mean_cell_size() const {
    std::size_t cells = 0;
    for (const block& b : blocks_) cells += b.size();
    return static_cast<double>(sorted_.size()) / static_cast<double>(cells);
  }

  [[nodiscard]] const std::vector<rating>& ratings() const { return sorted_; }
  [[nodiscard]] const std::vector<block>& blocks() const { return blocks_; }

 private:
  std::vector<rating> sorted_;
  std::vector<block> blocks_;
};

/// The votes that ratings imply: each block gives each of its pairs mean_cell_size() votes, split
/// by the chance that one's rating beats the other's. Rows come in twos, a's and b's share.
inline vote_table implied_votes(const name_table& systems, const rating_blocks& grouped) {
  vote_table votes{{systems}};
  hash_index index;
  const double weight = grouped.mean_cell_size();
  for (const auto& block : grouped.blocks())
    for (std::size_t i = 0; i < block.size(); ++i)
      for (std::size_t j = i + 1; j < block.size(); ++j) {
        const system_id a = block[i][0].system;
        const system_id b = block[j][0].system;
        const std::size_t row = index.find_or_add(
            random_engine::mix(pair_index(a, b)), votes.rows.size(),
            [&](std::uint32_t r) { return votes.rows[r].a == a && votes.rows[r].b == b; });
        if (row == votes.rows.size())
          for (const outcome side : {outcome::a, outcome::b})
            votes.rows.push_back({.a = a, .b = b, .result = side, .count = 0});
        const double share = share_beaten(block[i], block[j]);
        votes.rows[row].count += weight * share;
        votes.rows[row + 1].count += weight * (1 - share);
      }
  return votes;
}

}  // namespace detail
}  // namespace prefrank
