// One listening test, driven by ask and tell. Simulations, batches for a crowd platform and live
// listeners all run this code. It is not thread-safe.
#pragma once

#include <cstdint>
#include <limits>
#include <numeric>
#include <optional>
#include <span>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

#include "prefrank/core/vote_table.hpp"
#include "prefrank/experiment/trial_planner.hpp"

namespace prefrank {

inline constexpr std::size_t no_budget = std::numeric_limits<std::size_t>::max();

struct test_options {
  std::size_t budget = no_budget;  ///< Votes and trials still out never add up to more.
  std::uint64_t seed = 1;
};

enum class test_status : std::uint8_t {
  running,       ///< ask() will give a trial.
  waiting,       ///< Nothing to ask until a trial that is out is answered or expires.
  done,          ///< The selector met its own aim. Only this ending carries its promise.
  budget_spent,  ///< The selector wanted more.
  ran_out        ///< The selector wanted pairs that cannot be asked.
};

constexpr std::string_view to_string(test_status status) {
  switch (status) {
    case test_status::running:
      return "running";
    case test_status::waiting:
      return "waiting";
    case test_status::done:
      return "done";
    case test_status::budget_spent:
      return "budget spent";
    case test_status::ran_out:
      break;
  }
  return "ran out of pairs";
}

enum class tell_result : std::uint8_t {
  counted,
  duplicate,    ///< The trial already has a vote. The first one stands.
  not_asked,    ///< No trial has this id.
  over_budget,  ///< The trial had expired, and its place in the budget was taken.
};

/// All that has happened in a test, with the names that its ids stand for.
struct test_log {
  id_names names{};
  std::vector<event> events{};
};

template <class Selector>
class listening_test {
  static_assert(prefrank::selector<Selector>,
                "a selector is copyable and has: pick next(const test_state&)");

 public:
  listening_test(const roster& members, Selector select, test_options options = {})
      : names_{{}, members.utterances},
        selector_(std::move(select)),
        state_(0, options.seed),
        budget_(options.budget) {
    detail::require_test_size(members.systems.size());
    detail::require(members.produced.empty() || members.produced.size() == members.systems.size(),
                    "a roster lists the utterances of every system, or of none");
    for (system_id i = 0; i < members.systems.size(); ++i) {
      if (members.produced.empty()) {
        add_system(members.systems[i]);
      } else {
        add_system(members.systems[i], members.produced[i]);
      }
    }
    for (const system_pair pair : members.excluded) state_.exclude(pair);
  }

  /// The next trial, if there is one. Otherwise status() says why not.
  std::optional<trial> ask(listener_id listener = unknown) {
    const pick picked = checked_pick();
    if (status_after(picked) != test_status::running) return std::nullopt;
    const trial asked = planner_.plan(state_, picked);
    state_.apply({.kind = event_kind::ask, .about = asked, .listener = listener});
    return asked;
  }

  /// Like ask(), but never a pair and utterance that this listener has been asked before. If none
  /// is left of the selector's pair, the pair with the fewest votes stands in. With no trial and a
  /// status() of `running`, the listener has heard everything.
  std::optional<trial> ask_unheard(listener_id listener) {
    detail::require(listener != unknown, "ask_unheard needs a listener");
    const pick picked = checked_pick();
    if (status_after(picked) != test_status::running) return std::nullopt;
    const auto asked = planner_.plan_unheard(state_, picked, listener);
    if (asked) state_.apply({.kind = event_kind::ask, .about = *asked, .listener = listener});
    return asked;
  }

  tell_result tell(trial_id id, const answer& given) {
    if (id >= state_.trials().size()) return tell_result::not_asked;
    const trial_record& record = state_.trials()[id];
    if (record.status != trial_status::out && record.status != trial_status::expired)
      return tell_result::duplicate;
    if (record.status == trial_status::expired && full()) return tell_result::over_budget;
    check_utterance(given.utterance);
    trial heard = record.asked;
    if (given.utterance != unknown) heard.utterance = given.utterance;
    state_.apply({event_kind::vote, given.result, heard,
                  given.listener != unknown ? given.listener : record.listener});
    return tell_result::counted;
  }

  /// Gives up a trial that is out, which frees its place. Returns whether it was out.
  bool expire(trial_id id) { return give_up(id, event_kind::expire); }

  /// Like expire(), and the trial's pair is never asked again: it has no votes left.
  bool close_pair(trial_id id) { return give_up(id, event_kind::close); }

  /// Applies a log to a test that has not started. No pick is recomputed. The roster must begin
  /// with the log's systems and utterances. A damaged log throws, and changes nothing.
  void resume(const test_log& log) {
    detail::require(state_.log().empty() && names_.listeners.empty(),
                    "only a fresh test can resume");
    const auto begins_with = [](const name_table& all, const name_table& first) {
      return first.size() <= all.size() && std::equal(first.begin(), first.end(), all.begin());
    };
    detail::require(
        begins_with(names_.systems, log.names.systems) &&
            begins_with(names_.utterances, log.names.utterances),
        "the roster must begin with the log's systems and utterances, in the same order");
    test_state resumed = state_;
    for (const event& e : log.events) {
      check_utterance(e.about.utterance);
      resumed.apply(e);
    }
    state_ = std::move(resumed);
    names_.listeners = log.names.listeners;
  }

  /// A system may join at any time. Without a list, it has every utterance of the roster.
  system_id add_system(std::string_view name,
                       std::optional<std::vector<utterance_id>> produced = std::nullopt) {
    detail::require_test_size(std::max<std::size_t>(state_.systems() + 1, 2));
    const bool listed = produced.has_value() || !names_.utterances.empty();
    if (!produced) {
      produced.emplace(names_.utterances.size());
      std::iota(produced->begin(), produced->end(), 0);
    }
    for (const utterance_id u : *produced) check_utterance(u);
    const system_id id = names_.systems.add_new(name);
    planner_.add_system(std::move(*produced));
    state_.add_system();
    for (system_id other = 0; listed && other < id; ++other)
      if (!planner_.share_an_utterance(other, id)) state_.exclude({other, id});
    return id;
  }

  /// The id for a listener's name. Listeners may also be plain numbers.
  listener_id listener(std::string_view name) { return add_optional(names_.listeners, name); }

  void set_budget(std::size_t budget) { budget_ = budget; }
  /// Whether the votes and the trials out fill the budget.
  [[nodiscard]] bool full() const { return state_.votes() + state_.out() >= budget_; }

  [[nodiscard]] test_status status() { return status_after(checked_pick()); }
  [[nodiscard]] const name_table& systems() const { return names_.systems; }
  [[nodiscard]] const name_table& utterances() const { return names_.utterances; }
  [[nodiscard]] const test_state& state() const { return state_; }
  [[nodiscard]] test_log log() const {
    return {names_, {state_.log().begin(), state_.log().end()}};
  }

  /// The selector, brought up to date with the votes.
  [[nodiscard]] const Selector& selector() {
    checked_pick();
    return selector_;
  }

  /// In the order in which they were answered.
  [[nodiscard]] vote_table votes() const { return votes_in(names_, state_.log()); }

  /// The pairs that ran out of votes during the test.
  [[nodiscard]] std::vector<system_pair> closed_pairs() const {
    std::vector<system_pair> closed;
    std::vector<bool> seen(pair_count(state_.systems()));
    for (const event& e : state_.log()) {
      if (e.kind != event_kind::close || seen[pair_index(e.about.a, e.about.b)]) continue;
      seen[pair_index(e.about.a, e.about.b)] = true;
      closed.push_back({std::min(e.about.a, e.about.b), std::max(e.about.a, e.about.b)});
    }
    return closed;
  }

 private:
  void check_utterance(utterance_id u) const {
    detail::require(u == unknown || u < names_.utterances.size(),
                    "an utterance must be one of the roster's");
  }

  pick checked_pick() {
    const pick picked = selector_.next(std::as_const(state_));
    if (picked.kind == pick_kind::pair &&
        !(state_.is_pair(picked.a, picked.b) && state_.pair(picked.a, picked.b).eligible))
      throw std::logic_error("the selector picked a pair that is not eligible");
    if (picked.kind == pick_kind::wait && state_.out() == 0)
      throw std::logic_error("the selector waits although no trial is out");
    return picked;
  }

  [[nodiscard]] test_status status_after(const pick& picked) const {
    if (picked.kind == pick_kind::done) return test_status::done;
    if (picked.kind == pick_kind::pair && !full()) return test_status::running;
    if (state_.out() > 0) return test_status::waiting;
    return picked.kind == pick_kind::pair ? test_status::budget_spent : test_status::ran_out;
  }

  bool give_up(trial_id id, event_kind how) {
    if (id >= state_.trials().size() || state_.trials()[id].status != trial_status::out)
      return false;
    state_.apply({.kind = how, .about = state_.trials()[id].asked});
    return true;
  }

  id_names names_;
  Selector selector_;
  test_state state_;
  detail::trial_planner planner_;
  std::size_t budget_;
};

}  // namespace prefrank
