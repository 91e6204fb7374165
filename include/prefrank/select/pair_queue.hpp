// The eligible pair of highest priority, where priority depends on the pair's own state alone.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "prefrank/core/math.hpp"
#include "prefrank/select/test_state.hpp"

namespace prefrank {

/// A tournament tree that follows the test's log, at O(log pairs) for each event. The seed settles
/// equal priorities.
class pair_queue {
 public:
  static constexpr double never = -math::infinity;

  /// `priority(pair_state)` must be the same function at every call. It may return `never`.
  template <class Priority>
  std::optional<system_pair> best(const test_state& state, Priority priority) {
    const auto log = state.log();
    if (systems_ != state.systems() || log.size() - seen_ > tree_.size()) {
      rebuild(state, priority);
    } else {
      for (std::size_t i = seen_; i < log.size(); ++i) {
        const trial& t = log[i].about;
        if (i + 1 < log.size() && log[i + 1].about.id == t.id) continue;
        std::size_t node = set_leaf(state, priority, std::min(t.a, t.b), std::max(t.a, t.b));
        while ((node /= 2) > 0) play(node);
      }
    }
    seen_ = log.size();
    return tree_[1].priority == never ? std::nullopt : std::optional{tree_[1].pair};
  }

 private:
  struct entry {
    double priority = never;
    std::uint64_t luck = 0;
    system_pair pair{};
  };

  template <class Priority>
  std::size_t set_leaf(const test_state& state, Priority priority, system_id a, system_id b) {
    const pair_state p = state.pair(a, b);
    const std::size_t index = pair_index(a, b);
    const std::size_t node = tree_.size() / 2 + index;
    tree_[node] = {p.eligible ? priority(p) : never,
                   random_engine{state.seed(), stream::tie_break, index, p.asked}(),
                   {a, b}};
    return node;
  }

  void play(std::size_t node) {
    const entry& x = tree_[2 * node];
    const entry& y = tree_[2 * node + 1];
    // Written without branches: the winner is as good as random.
    const auto bit = [](bool holds) { return static_cast<std::size_t>(holds); };
    tree_[node] = tree_[2 * node + (bit(y.priority > x.priority) |
                                    (bit(y.priority == x.priority) & bit(y.luck > x.luck)))];
  }

  template <class Priority>
  void rebuild(const test_state& state, Priority priority) {
    systems_ = state.systems();
    tree_.assign(2 * pair_count(systems_), {});
    state.for_each_pair([&](system_id a, system_id b) { set_leaf(state, priority, a, b); });
    for (std::size_t node = tree_.size() / 2 - 1; node > 0; --node) play(node);
  }

  std::vector<entry> tree_;
  std::size_t systems_ = 0;
  std::size_t seen_ = 0;
};

}  // namespace prefrank
