// Everything that has happened in a listening test, as selectors see it. It changes only by
// applying events, so the log of events is enough to rebuild it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "prefrank/core/random.hpp"
#include "prefrank/core/vote_table.hpp"

namespace prefrank {

enum class event_kind : std::uint8_t {
  ask,
  vote,
  expire,  ///< The trial was given up.
  close    ///< The trial's pair has no votes left, and is not asked again.
};

struct event {
  event_kind kind = event_kind::ask;
  outcome result = outcome::tie;  ///< Of a vote.
  trial about{};                  ///< In a vote, with the utterance really used.
  listener_id listener = unknown;
  friend constexpr bool operator==(const event&, const event&) = default;
};

/// The votes among a test's events, in their order.
inline vote_table votes_in(const id_names& names, std::span<const event> events) {
  vote_table table{names};
  table.rows.reserve(events.size() / 2);  // Each vote has an ask.
  for (const event& e : events)
    if (e.kind == event_kind::vote)
      table.rows.push_back({e.about.a, e.about.b, e.result, e.about.utterance, e.listener});
  return table;
}

enum class trial_status : std::uint8_t { out, answered, expired, answered_late };

struct trial_record {
  trial asked{};
  listener_id listener = unknown;   ///< Who was asked, and once it has a vote, who gave that.
  trial_id next_of_pair = unknown;  ///< The same pair's next trial, in the order asked.
  trial_status status = trial_status::out;
  outcome result = outcome::tie;
  utterance_id heard = unknown;  ///< The utterance of its vote.
};

struct pair_state {
  double wins = 0;  ///< Of the system that was named first. A tie is half a win.
  int votes = 0;
  int out = 0;    ///< Trials asked, and neither answered nor expired.
  int asked = 0;  ///< All trials ever asked.
  trial_id first_trial = unknown;
  trial_id last_trial = unknown;
  bool eligible = true;
};

class test_state {
 public:
  constexpr explicit test_state(std::size_t systems, std::uint64_t seed = 1)
      : systems_(systems), seed_(seed), pairs_(pair_count(systems)) {}

  [[nodiscard]] constexpr std::size_t systems() const { return systems_; }
  [[nodiscard]] constexpr std::uint64_t seed() const { return seed_; }
  [[nodiscard]] constexpr std::size_t votes() const { return votes_; }
  [[nodiscard]] constexpr std::size_t out() const { return out_; }
  [[nodiscard]] constexpr std::span<const event> log() const { return log_; }
  [[nodiscard]] constexpr std::span<const trial_record> trials() const { return trials_; }

  /// The position in the log of the first vote with a grade beyond -1..1. Past the end, if none
  /// has.
  [[nodiscard]] constexpr std::size_t first_grade() const { return first_grade_; }

  [[nodiscard]] constexpr pair_state pair(system_id a, system_id b) const {
    pair_state p = pairs_[pair_index(a, b)];
    if (a > b) p.wins = p.votes - p.wins;
    return p;
  }

  /// Fresh random numbers after every event, and the same ones after a resume.
  [[nodiscard]] constexpr random_engine random() const {
    return random_engine{seed_, stream::pick, log_.size()};
  }

  /// Calls visit(a, b) for every a < b.
  template <class Visit>
  constexpr void for_each_pair(Visit visit) const {
    for (system_id b = 1; b < systems_; ++b)
      for (system_id a = 0; a < b; ++a) visit(a, b);
  }

  [[nodiscard]] constexpr bool is_pair(system_id a, system_id b) const {
    return a != b && a < systems_ && b < systems_;
  }

  /// Whether an event of the log is the answer to a trial that had already expired.
  [[nodiscard]] constexpr bool is_late_vote(const event& e) const {
    return e.kind == event_kind::vote && trials_[e.about.id].status == trial_status::answered_late;
  }

  constexpr void add_system() { pairs_.resize(pair_count(++systems_)); }

  constexpr void exclude(system_pair p) {
    detail::require(is_pair(p.a, p.b), "an excluded pair needs two different systems of the test");
    pairs_[pair_index(p.a, p.b)].eligible = false;
  }

  /// Throws, and changes nothing, if the event cannot follow those before it.
  constexpr void apply(const event& e) {
    detail::require(is_pair(e.about.a, e.about.b), "an event needs two systems of the test");
    pair_state& p = pairs_[pair_index(e.about.a, e.about.b)];
    if (e.kind == event_kind::ask) {
      open(e, p);
    } else {
      settle(e, p);
    }
    log_.push_back(e);
  }

 private:
  constexpr void open(const event& e, pair_state& p) {
    detail::require(e.about.id == trials_.size(), "trials are asked in the order of their ids");
    trials_.push_back({e.about, e.listener});
    (p.asked++ == 0 ? p.first_trial : trials_[p.last_trial].next_of_pair) = e.about.id;
    p.last_trial = e.about.id;
    ++p.out;
    ++out_;
  }

  constexpr void settle(const event& e, pair_state& p) {
    detail::require(e.about.id < trials_.size(), "an event names a trial that was never asked");
    trial_record& t = trials_[e.about.id];
    detail::require(t.asked.a == e.about.a && t.asked.b == e.about.b,
                    "an event's systems differ from its trial's");
    const bool was_out = t.status == trial_status::out;
    detail::require(was_out || (e.kind == event_kind::vote && t.status == trial_status::expired),
                    "an event names a trial that is already over");
    if (was_out) {
      --p.out;
      --out_;
    }
    t.status = trial_status::expired;
    if (e.kind == event_kind::close) p.eligible = false;
    if (e.kind != event_kind::vote) return;
    t.status = was_out ? trial_status::answered : trial_status::answered_late;
    t.result = e.result;
    t.listener = e.listener;
    t.heard = e.about.utterance;
    p.wins += share_of_a(t.asked.a < t.asked.b ? e.result : flipped(e.result));
    if (grade_of(e.result) * grade_of(e.result) > 1)
      first_grade_ = std::min(first_grade_, log_.size());
    ++p.votes;
    ++votes_;
  }

  std::size_t systems_;
  std::uint64_t seed_;
  std::size_t votes_ = 0;
  std::size_t out_ = 0;
  std::size_t first_grade_ = ~std::size_t{0};
  std::vector<pair_state> pairs_;  // Wins are those of the lower id.
  std::vector<trial_record> trials_;
  std::vector<event> log_;
};

}  // namespace prefrank
