// Ratings grouped into blocks within which they may be compared, such as one utterance.
#pragma once

#include <algorithm>
#include <span>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "prefrank/core/limits.hpp"
#include "prefrank/core/rating_table.hpp"

namespace prefrank {

/// What two ratings must share to be compared.
enum class pairing : std::uint8_t {
  within_utterance,
  within_listener_and_utterance,
  within_listener,
  across_all
};

constexpr bool shares_utterance(pairing how) {
  return how == pairing::within_utterance || how == pairing::within_listener_and_utterance;
}
constexpr bool shares_listener(pairing how) {
  return how == pairing::within_listener || how == pairing::within_listener_and_utterance;
}

namespace detail {

/// One of the scores that a cell holds, with the shares of the cell that are below it and at it.
struct score_step {
  double score = math::infinity;
  double below = 1;
  double at = 0;
};

/// One system's ratings in one block, lowest first.
struct rating_cell : std::span<const rating> {
  system_id system = 0;
  std::span<const score_step> steps{};  ///< The last is at infinity.
};

/// The share of `others` that `score` beats, with an equal score as half a win.
inline double share_beaten(double score, const rating_cell& others) {
  const score_step* step = others.steps.data();  // A binary search with no branch to mispredict.
  for (std::size_t left = others.steps.size(); left > 1; left -= left / 2)
    step += static_cast<std::size_t>(step[left / 2 - 1].score < score) * (left / 2);
  return step->below + 0.5 * static_cast<double>(step->score == score) * step->at;
}

/// The chance that a random rating of `a` beats a random rating of `b`.
inline double share_beaten(const rating_cell& a, const rating_cell& b) {
  // A clean sweep must be exactly 1, or rounding would give the loser a win.
  if (a.front().score > b.back().score) return 1;
  double sum = 0;
  for (const score_step& step : a.steps.first(a.steps.size() - 1))
    sum += step.at * share_beaten(step.score, b);
  return sum;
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
      return std::pair{shares_utterance(how) ? r.utterance : 0,
                       shares_listener(how) ? r.listener : 0};
    };
    std::sort(sorted_.begin(), sorted_.end(), [&](const rating& x, const rating& y) {
      return std::tuple{key(x), x.system, x.score, x.listener, x.utterance} <
             std::tuple{key(y), y.system, y.score, y.listener, y.utterance};
    });
    steps_.reserve(2 * sorted_.size());  // So they never move. Pages that stay unused cost nothing.
    for (auto first = sorted_.begin(); first != sorted_.end();) {
      if (blocks_.empty() || key(*first) != key(*(first - 1))) blocks_.emplace_back();
      const auto last = std::find_if(first, sorted_.end(), [&](const rating& r) {
        return r.system != first->system || key(r) != key(*first);
      });
      blocks_.back().push_back({{first, last}, first->system, add_steps({first, last})});
      first = last;
    }
  }

  // Cells point into vectors, which a move keeps in place and a copy would not.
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
  std::span<const score_step> add_steps(std::span<const rating> cell) {
    const std::size_t start = steps_.size();
    const auto share = [&](std::size_t count) {
      return static_cast<double>(count) / static_cast<double>(cell.size());
    };
    for (std::size_t first = 0, end = 0; first < cell.size(); first = end) {
      while (end < cell.size() && cell[end].score == cell[first].score) ++end;
      steps_.push_back({cell[first].score, share(first), share(end - first)});
    }
    steps_.emplace_back();
    return std::span(steps_).subspan(start);
  }

  std::vector<rating> sorted_;
  std::vector<score_step> steps_;
  std::vector<block> blocks_;
};

/// The votes that ratings imply: each block gives each of its pairs mean_cell_size() votes, split
/// by the chance that one's rating beats the other's. Rows come in twos, a's and b's share.
inline vote_table implied_votes(const name_table& systems, const rating_blocks& grouped) {
  std::size_t meetings = 0;
  for (const auto& block : grouped.blocks()) meetings += pair_count(block.size());
  if (meetings > pair_count(max_dense_systems))
    require_systems_within(max_dense_systems, systems.size(),
                           "a ranking of ratings in which so many pairs meet");

  vote_table votes{{systems}};
  std::unordered_map<std::size_t, std::size_t> row_of;  // By pair_index.
  const double weight = grouped.mean_cell_size();
  for (const auto& block : grouped.blocks())
    for (std::size_t i = 0; i < block.size(); ++i)
      for (std::size_t j = i + 1; j < block.size(); ++j) {
        const system_id a = block[i].system;
        const system_id b = block[j].system;
        const std::size_t row =
            row_of.try_emplace(pair_index(a, b), votes.rows.size()).first->second;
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
