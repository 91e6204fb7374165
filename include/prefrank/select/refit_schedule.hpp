// When a selector refits its model: at the first ask after the votes have grown by 5%. The log
// alone decides this, so a resumed test refits at the same points and needs only the last one.
#pragma once

#include <algorithm>
#include <vector>

#include "prefrank/core/tally.hpp"
#include "prefrank/select/test_state.hpp"

namespace prefrank::detail {

class refit_schedule {
 public:
  /// The number of events that the model should now be fitted on.
  std::size_t latest(const test_state& state) {
    const auto log = state.log();
    for (; scanned_ < log.size(); ++scanned_) {
      if (log[scanned_].kind == event_kind::vote) ++votes_;
      if (log[scanned_].kind != event_kind::ask || votes_ < due_) continue;
      last_ = scanned_;
      due_ = votes_ + std::max(state.systems() / 2, votes_ / 20);
    }
    return votes_ >= due_ ? log.size() : last_;
  }

 private:
  std::size_t scanned_ = 0;
  std::size_t votes_ = 0;
  std::size_t due_ = 0;
  std::size_t last_ = 0;
};

/// Every pair's votes and trials out after the first events of a log, by pair_index.
struct test_snapshot {
  tally totals;  // With the pairs that have no votes, and so not in a tally's usual order.
  std::vector<int> out;

  test_snapshot(const test_state& state, std::size_t events) : totals{state.systems()} {
    totals.pairs.reserve(pair_count(state.systems()));
    out.reserve(pair_count(state.systems()));
    state.for_each_pair([&](system_id a, system_id b) {
      const pair_state p = state.pair(a, b);
      totals.pairs.push_back({a, b, p.wins, p.votes - p.wins});
      out.push_back(p.out);
    });
    for (const event& e : state.log().subspan(events)) {
      const std::size_t pair = pair_index(e.about.a, e.about.b);
      if (e.kind == event_kind::ask) {
        --out[pair];
      } else if (!state.is_late_vote(e)) {
        ++out[pair];
      }
      if (e.kind != event_kind::vote) continue;
      const double share = share_of_a(e.about.a < e.about.b ? e.result : flipped(e.result));
      totals.pairs[pair].wins -= share;
      totals.pairs[pair].losses -= 1 - share;
    }
  }
};

}  // namespace prefrank::detail
