// The laws of a selector, checked on a seeded test of 8 systems in which trials are answered late,
// out of order or never, and pairs run out.
#pragma once

#include <set>
#include <vector>

#include "prefrank/core/law_report.hpp"
#include "prefrank/select/concept.hpp"

namespace prefrank {
namespace detail {

/// Logs the ask of a picked pair, without a listening test's draw of side and utterance.
constexpr trial ask_directly(test_state& state, const pick& picked) {
  const trial asked{static_cast<trial_id>(state.trials().size()), picked.a, picked.b};
  state.apply({.kind = event_kind::ask, .about = asked});
  return asked;
}

inline void settle_one_at_random(test_state& state, std::vector<trial>& out,
                                 random_engine& random) {
  std::swap(out[random.below(out.size())], out.back());
  const trial t = out.back();
  out.pop_back();
  const double fate = random.uniform();
  if (fate < 0.1)
    state.apply({.kind = fate < 0.01 ? event_kind::close : event_kind::expire, .about = t});
  const bool won = random.uniform() < 0.5 + 0.05 * (static_cast<double>(t.a) - t.b);
  if (fate > 0.05) state.apply({event_kind::vote, won ? outcome::a : outcome::b, t});
}

}  // namespace detail

/// `fresh` is a selector that has not been used yet.
template <selector S>
law_report check_selector_laws(const S& fresh, std::uint64_t seed = 1) {
  law_report report;
  random_engine random{seed};
  test_state state{8, seed};
  state.exclude({2, 5});
  S select = fresh;
  std::vector<trial> out;
  std::set<std::size_t> first_pairs;
  constexpr int burst = 30;  // So many asks come before the first answer.
  for (int step = 0; step < 1500 && report; ++step) {
    const pick picked = select.next(state);
    report.expect(select.next(state) == picked, "passive: the pick stands until an event happens");
    if (step % 37 == 0)
      report.expect(S(fresh).next(state) == picked,
                    "resumable: a fresh selector makes the same pick from the same state");
    if (picked.kind == pick_kind::pair) {
      report.expect(state.is_pair(picked.a, picked.b) && state.pair(picked.a, picked.b).eligible,
                    "asks only eligible pairs");
      if (!report) break;
      out.push_back(detail::ask_directly(state, picked));
      if (step < burst) first_pairs.insert(pair_index(picked.a, picked.b));
    } else if (out.empty()) {
      report.expect(picked.kind != pick_kind::wait, "waits only while trials are out");
      break;
    }
    if (step == burst - 1)
      report.expect(first_pairs.size() > 1 || picked.kind != pick_kind::pair,
                    "counts trials still out: it moves on to another pair, or waits");
    while (step >= burst && !out.empty() && random.uniform() < 0.55)
      detail::settle_one_at_random(state, out, random);
  }
  return report;
}

}  // namespace prefrank
