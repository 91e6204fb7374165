// Turns a picked pair into a trial, by drawing its sides and its utterance. The draws depend only
// on the seed and on the test's earlier trials, so a resumed test goes on as it would have.
#pragma once

#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "prefrank/core/roster.hpp"
#include "prefrank/select/concept.hpp"

namespace prefrank::detail {

class trial_planner {
 public:
  void add_system(std::vector<utterance_id> produced) { shared_.add_system(std::move(produced)); }

  bool share_an_utterance(system_id a, system_id b) { return !shared_.of(a, b, scratch_).empty(); }

  trial plan(const test_state& state, const pick& picked) {
    trial t{static_cast<trial_id>(state.trials().size()), std::min(picked.a, picked.b),
            std::max(picked.a, picked.b)};
    const std::size_t pair = pair_index(t.a, t.b);
    const auto turn = static_cast<std::size_t>(state.pair(t.a, t.b).asked);
    if (const auto shared = shared_.of(t.a, t.b, scratch_); !shared.empty())
      t.utterance = shared[in_turn(state.seed(), pair, turn, shared.size())];
    // Of every two trials of a pair, each system leads one, in a random order.
    if (random_engine{state.seed(), stream::side, pair, turn / 2}.coin() == (turn % 2 == 0))
      std::swap(t.a, t.b);
    return t;
  }

 private:
  /// A pair hears each of its utterances once before any comes again. Each round walks them from a
  /// random start, with a random stride that is coprime to their number.
  static std::size_t in_turn(std::uint64_t seed, std::size_t pair, std::size_t turn,
                             std::size_t count) {
    random_engine random{seed, stream::utterance, pair, turn / count};
    const std::size_t start = random.below(count);
    std::size_t stride = 1 + random.below(count);
    while (std::gcd(stride, count) != 1) ++stride;
    return (start + turn % count * stride) % count;
  }

  shared_utterances shared_;
  std::vector<utterance_id> scratch_;
};

}  // namespace prefrank::detail
