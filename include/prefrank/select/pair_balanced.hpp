// Pair Balanced: the same number of votes for every pair, round by round in a seeded order.
#pragma once

#include "prefrank/select/concept.hpp"
#include "prefrank/select/pair_queue.hpp"

namespace prefrank {

class pair_balanced {
 public:
  pick next(const test_state& state) {
    const auto best = queue_.best(
        state, [](const pair_state& p) { return -static_cast<double>(p.votes + p.out); });
    return best ? pick::pair(best->a, best->b) : pick::ran_out();
  }

 private:
  pair_queue queue_;
};

}  // namespace prefrank
