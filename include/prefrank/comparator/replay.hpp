// Recorded votes, drawn without replacement. The draw is over all of a pair's remaining votes, so
// the answer names the utterance and listener of the recorded vote, whatever was asked.
#pragma once

#include <cmath>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "prefrank/comparator/concept.hpp"
#include "prefrank/core/buckets.hpp"
#include "prefrank/core/random.hpp"

namespace prefrank {

class replay {
 public:
  explicit replay(vote_table votes, std::uint64_t seed = 1)
      : replay(std::make_shared<const recording>(std::move(votes)), seed) {}

  std::optional<answer> operator()(const trial& asked) {
    const std::size_t pair = pair_index(asked.a, asked.b);
    auto& left = left_.at(pair);
    if (!left) left.emplace(data_->by_pair[pair].begin(), data_->by_pair[pair].end());
    if (left->empty()) return std::nullopt;
    std::swap((*left)[random_.below(left->size())], left->back());
    const vote& v = data_->votes.rows[left->back()];
    left->pop_back();
    return answer{v.a == asked.a ? v.result : flipped(v.result), v.utterance, v.listener};
  }

  /// Pairs that have no recorded vote are excluded.
  [[nodiscard]] roster participants() const {
    roster all{data_->votes.systems, data_->votes.utterances};
    for (system_id b = 0; b < all.systems.size(); ++b)
      for (system_id a = 0; a < b; ++a)
        if (data_->by_pair[pair_index(a, b)].empty()) all.excluded.push_back({a, b});
    return all;
  }
  [[nodiscard]] const vote_table& population() const { return data_->votes; }
  [[nodiscard]] replay with_seed(std::uint64_t seed) const { return {data_, seed}; }

 private:
  struct recording {
    vote_table votes;
    detail::buckets<> by_pair;  // A row's position stands once for each of its votes.

    explicit recording(vote_table table) : votes(std::move(table)) {
      detail::require_test_size(votes.systems.size());
      for (const vote& v : votes.rows) {
        votes.check(v);
        detail::require(v.count == std::floor(v.count), "a replay needs whole counts of votes");
      }
      detail::require(votes.total() <= 2e8, "a replay takes at most 200 million votes");
      by_pair = {pair_count(votes.systems.size()), [&](auto put) {
                   for (std::uint32_t row = 0; row < votes.rows.size(); ++row) {
                     const vote& v = votes.rows[row];
                     for (auto k = static_cast<std::size_t>(v.count); k > 0; --k)
                       put(pair_index(v.a, v.b), row);
                   }
                 }};
    }
  };

  replay(std::shared_ptr<const recording> data, std::uint64_t seed)
      : data_(std::move(data)), left_(data_->by_pair.size()), random_(seed, stream::comparator) {}

  std::shared_ptr<const recording> data_;
  std::vector<std::optional<std::vector<std::uint32_t>>> left_;  // Copied at a pair's first use.
  random_engine random_;
};

}  // namespace prefrank
