// One duel, read from a test's trials in the order in which they were asked.
//
// Reading in that order keeps the votes independent of how fast listeners answer. A tie counts as
// a seeded coin, so each vote is a win with the pair's chance and the rule's promise still holds.
// Votes after the stop, and answers that came after their trial expired, are not read.
#pragma once

#include <cstdint>

#include "prefrank/select/test_state.hpp"
#include "prefrank/stopping/concept.hpp"

namespace prefrank::detail {

class duel {
 public:
  enum class status : std::uint8_t {
    open,      // More trials may be asked.
    waiting,   // Trials are out up to the cap.
    ended,     // By the rule.
    cut_short  // The pair cannot be asked again.
  };

  constexpr duel(system_id a = 0, system_id b = 0) : a_(a), b_(b) {}

  template <stopping_rule Rule>
  constexpr status read(const test_state& state, const Rule& rule) {
    const pair_state pair = state.pair(a_, b_);
    const auto trials = state.trials();
    trial_id id = last_read_ == unknown ? pair.first_trial : trials[last_read_].next_of_pair;
    for (; id != unknown && trials[id].status != trial_status::out; id = trials[id].next_of_pair) {
      last_read_ = id;
      const trial_record& t = trials[id];
      if (t.status != trial_status::answered) continue;
      const bool first_won = t.result == outcome::tie
                                 ? random_engine{state.seed(), stream::duel, id}.coin()
                                 : grade_of(t.result) > 0;
      wins_ += first_won == (t.asked.a == a_) ? 1 : 0;
      if (duel_ends(rule, ++votes_, wins_)) return status::ended;
    }
    if (!pair.eligible) return id == unknown ? status::cut_short : status::waiting;
    if (pair.votes + pair.out < rule.cap()) return status::open;
    int usable = votes_;
    for (; id != unknown; id = trials[id].next_of_pair)
      if (trials[id].status == trial_status::out || trials[id].status == trial_status::answered)
        ++usable;
    return usable < rule.cap() ? status::open : status::waiting;
  }

  /// By majority. A seeded coin settles an even split.
  [[nodiscard]] constexpr bool a_wins(const test_state& state) const {
    if (2 * wins_ != votes_) return 2 * wins_ > votes_;
    return random_engine{state.seed(), stream::duel, a_, b_}.coin();
  }

  [[nodiscard]] constexpr system_pair pair() const { return {a_, b_}; }

 private:
  system_id a_;
  system_id b_;
  trial_id last_read_ = unknown;
  int votes_ = 0;
  int wins_ = 0;
};

}  // namespace prefrank::detail
