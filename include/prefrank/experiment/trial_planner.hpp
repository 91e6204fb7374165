// Turns a picked pair into a trial, by drawing its sides and its utterance. The draws depend only
// on the seed and on the test's earlier trials, so a resumed test goes on as it would have.
#pragma once

#include <limits>
#include <map>
#include <numeric>
#include <optional>
#include <set>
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
      t.utterance = picked.utterances == utterance_draw::by_system
                        ? least_heard(state, t, shared)
                        : shared[in_turn(state.seed(), pair, turn, shared.size())];
    // Of every two trials of a pair, each system leads one, in a random order.
    if (random_engine{state.seed(), stream::side, pair, turn / 2}.coin() == (turn % 2 == 0))
      std::swap(t.a, t.b);
    return t;
  }

  std::optional<trial> plan_unheard(const test_state& state, const pick& picked,
                                    listener_id listener) {
    for (; noted_ < state.trials().size(); ++noted_) {
      const trial_record& earlier = state.trials()[noted_];
      asked_of_[earlier.listener].emplace(pair_index(earlier.asked.a, earlier.asked.b),
                                          earlier.asked.utterance);
    }
    const questions& heard = asked_of_[listener];
    std::optional<pick> chosen = picked;
    if (unheard(heard, picked.a, picked.b).empty())
      chosen = stand_in(state, heard, picked.utterances);
    if (!chosen) return std::nullopt;
    trial t = plan(state, *chosen);
    if (heard.contains({pair_index(t.a, t.b), t.utterance}))
      t.utterance = least_heard(state, t, unheard(heard, t.a, t.b));
    return t;
  }

 private:
  using questions = std::set<std::pair<std::size_t, utterance_id>>;  // By pair_index.

  std::vector<utterance_id> unheard(const questions& heard, system_id a, system_id b) {
    const auto shared = shared_.of(a, b, scratch_);
    std::vector<utterance_id> left(shared.begin(), shared.end());
    if (left.empty()) left.push_back(unknown);
    std::erase_if(left, [&](utterance_id u) { return heard.contains({pair_index(a, b), u}); });
    return left;
  }

  std::optional<pick> stand_in(const test_state& state, const questions& heard,
                               utterance_draw draw) {
    std::optional<pick> best;
    int fewest = std::numeric_limits<int>::max();
    state.for_each_pair([&](system_id a, system_id b) {
      const pair_state p = state.pair(a, b);
      if (!p.eligible || p.votes + p.out >= fewest || unheard(heard, a, b).empty()) return;
      fewest = p.votes + p.out;
      best = pick::pair(a, b, draw);
    });
    return best;
  }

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

  utterance_id least_heard(const test_state& state, const trial& t,
                           std::span<const utterance_id> shared) {
    if (shared.size() == 1) return shared[0];  // It may be `unknown`, for ratings that name none.
    heard_.resize(state.systems());
    for (; counted_ < state.trials().size(); ++counted_) {
      const trial& earlier = state.trials()[counted_].asked;
      if (earlier.utterance == unknown) continue;
      for (const system_id i : {earlier.a, earlier.b})
        ++heard_up_to(i, earlier.utterance)[earlier.utterance];
    }
    if (shared.back() == unknown) shared = shared.first(shared.size() - 1);
    const auto& first = heard_up_to(t.a, shared.back());
    const auto& second = heard_up_to(t.b, shared.back());
    ties_.resize(shared.size());
    std::size_t count = 0;
    int least = std::numeric_limits<int>::max();
    for (const utterance_id u : shared) least = std::min(least, first[u] + second[u]);
    for (const utterance_id u : shared) {
      ties_[count] = u;
      count += first[u] + second[u] == least ? 1U : 0U;
    }
    return ties_[random_engine{state.seed(), stream::utterance, t.id}.below(count)];
  }

  std::vector<int>& heard_up_to(system_id i, utterance_id last) {
    if (heard_[i].size() <= last) heard_[i].resize(last + 1);
    return heard_[i];
  }

  std::vector<std::vector<int>> heard_;  // Trials by system and utterance, of the first counted_.
  std::size_t counted_ = 0;
  std::map<listener_id, questions> asked_of_;  // Of the first noted_ trials.
  std::size_t noted_ = 0;
  std::vector<utterance_id> ties_;
  shared_utterances shared_;
  std::vector<utterance_id> scratch_;
};

}  // namespace prefrank::detail
