// What has happened in a live test. It is a list of entries, from which all else is rebuilt.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "prefrank/core/vote_table.hpp"
#include "prefrank/experiment/listening_test.hpp"
#include "prefrank/live/study/description.hpp"

namespace prefrank::live {

namespace detail {

using namespace prefrank::detail;

inline void expect(bool holds) {
  if (!holds) throw input_error("the test's entries contradict each other");
}

}  // namespace detail

/// The database holds these numbers.
enum class entry_kind : std::uint8_t {
  join = 0,    ///< Its text is the listener's id.
  ask = 1,     ///< A trial. Its text is a token, as for every question.
  check = 2,   ///< One clip, with and without noise. Its result is the side without.
  answer = 3,  ///< With several questions, its text is a JSON list of all their grades.
  expire = 4,
  finish = 5,  ///< `about.a` is the ending, and its text is the code.
  gold = 6,    ///< `about.utterance` says which pair, and its result is the better side.
  practice = 7,
  tones = 8,     ///< Of the headphone check. Its result and `about.a` say which is quiet and which
                 ///< inverted.
  arrive = 9,    ///< Its text is a JSON list of the platform's study id and session id.
  consent = 10,  ///< Its result is `a` for yes.
  survey =
      11,  ///< Its text is a JSON object of the answers, and its result is `b` if they screen out.
  set_aside = 12,  ///< By the owner. Its result is `a`, or `b` to undo that.
  gap = 13  ///< All that is left of a withdrawn listener's trial, so that later ones keep their
            ///< numbers.
};

struct entry {
  entry_kind kind = entry_kind::join;
  std::int64_t time = 0;  ///< Milliseconds since 1970.
  listener_id listener = 0;
  trial about{};
  outcome result = outcome::tie;  ///< Of an answer: that to the question which steers.
  std::string text{};
};

/// Anything that was played to a listener for an answer.
struct question {
  entry asked;
  std::size_t number = 0;  ///< Of a trial, in exports.
  bool expired = false;
  std::optional<outcome> result{};
  std::vector<int> grades{};  ///< Where there are several questions.
  std::int64_t answered_at = 0;

  [[nodiscard]] bool is_trial() const { return asked.kind == entry_kind::ask; }
  [[nodiscard]] bool is_out() const { return is_trial() && !expired && !result; }
  [[nodiscard]] bool is_vote() const { return is_trial() && result; }
};

struct listener {
  std::int64_t joined_at = 0;
  std::int64_t active_at = 0;
  std::array<std::string, 2> platform_ids{};  ///< Of the study and of the session.
  std::optional<bool> consent{};
  std::optional<std::map<std::string, std::string>> survey{};
  bool survey_refused = false;
  std::optional<std::size_t> latest{};  ///< Of the questions. Only this one can be answered.
  std::size_t tones = 0;                ///< This and the next five count answers.
  std::size_t tones_right = 0;
  std::size_t practice = 0;
  std::size_t votes = 0;
  std::size_t checks = 0;
  std::size_t missed = 0;
  std::size_t excused = 0;  ///< Of the missed checks, by the owner.
  bool set_aside = false;
  bool flagged = false;  ///< For missed checks, or set aside. Their votes are then left out.
  std::optional<ending> ended{};
  std::string code{};

  [[nodiscard]] ending ending_after_trials(std::size_t fail_after) const {
    if (missed - excused >= fail_after) return ending::failed_checks;
    return votes > 0 ? ending::completed : ending::too_late;
  }
};

class ledger {
 public:
  id_names names;
  std::vector<listener> listeners;
  std::vector<question> questions;
  name_table tokens;  ///< By question.
  std::size_t votes = 0;
  std::size_t flagged_votes = 0;  ///< Among them.

  /// A listener is flagged from `flag_after` missed checks on.
  ledger(id_names clips, std::span<const entry> entries, std::size_t flag_after)
      : names(std::move(clips)), flag_after_(flag_after) {
    for (const entry& e : entries) apply(e);
  }

  /// Throws input_error if the entry cannot follow those before it.
  void apply(const entry& e) {
    using enum entry_kind;
    if (e.kind == gap) {
      ++numbered_;
      return;
    }
    if (e.kind == join) {
      detail::expect(e.listener == listeners.size() && names.listeners.add(e.text) == e.listener);
      listeners.push_back({e.time});
    }
    detail::expect(e.listener < listeners.size() && e.kind < gap);
    listener& who = listeners[e.listener];
    if (e.kind != expire && e.kind != set_aside) {
      who.active_at = e.time;
      who.ended.reset();  // Whoever came too late may go on, if the test does.
      who.code.clear();
    }
    flagged_votes -= who.flagged ? who.votes : 0;
    follow(e, who);
    who.flagged = who.set_aside || who.missed - who.excused >= flag_after_;
    flagged_votes += who.flagged ? who.votes : 0;
  }

  /// For the listening test, which sees a flagged listener's trials as given up.
  [[nodiscard]] std::vector<event> events() const {
    std::vector<event> seen;
    std::vector<bool> given_up(trials_);
    for (event e : events_) {
      if (e.kind == event_kind::vote && listeners[e.listener].flagged)
        e = {.kind = event_kind::expire, .about = e.about};
      if (e.kind == event_kind::expire && given_up[e.about.id]) continue;
      if (e.kind == event_kind::expire) given_up[e.about.id] = true;
      seen.push_back(e);
    }
    return seen;
  }

 private:
  template <class T>
  static T parsed(const std::string& text) try {
    return nlohmann::json::parse(text).get<T>();
  } catch (const nlohmann::json::exception&) {
    throw input_error("an entry's text cannot be read");
  }

  void follow(const entry& e, listener& who) {
    using enum entry_kind;
    if (e.kind == ask || e.kind == check || e.kind == gold || e.kind == practice || e.kind == tones)
      open(e, who);
    if (e.kind == answer || e.kind == expire) settle(e, who);
    if (e.kind == arrive) who.platform_ids = parsed<std::array<std::string, 2>>(e.text);
    if (e.kind == consent) who.consent = e.result == outcome::a;
    if (e.kind == survey) who.survey = parsed<std::map<std::string, std::string>>(e.text);
    if (e.kind == survey) who.survey_refused = e.result == outcome::b;
    if (e.kind == set_aside) who.set_aside = e.result == outcome::a;
    if (e.kind == set_aside && !who.set_aside) {
      who.excused = who.missed;
      if (who.ended == ending::failed_checks) who.ended = ending::completed;
    }
    if (e.kind != finish) return;
    detail::expect(e.about.a < words_for(ending{}).size());
    who.ended = static_cast<ending>(e.about.a);
    who.code = e.text;
  }

  void open(const entry& e, listener& who) {
    if (e.kind != entry_kind::gold && e.kind != entry_kind::tones)
      detail::expect(std::max(e.about.a, e.about.b) < names.systems.size() &&
                     e.about.utterance < names.utterances.size() &&
                     (e.about.a == e.about.b) == (e.kind == entry_kind::check));
    detail::expect(!(who.latest && questions[*who.latest].is_out()) &&
                   tokens.add(e.text) == questions.size());
    who.latest = questions.size();
    question& q = questions.emplace_back(question{e});
    if (!q.is_trial()) return;
    q.asked.about.id = trials_++;
    q.number = ++numbered_;
    events_.push_back({.about = q.asked.about, .listener = e.listener});
  }

  void settle(const entry& e, listener& who) {
    detail::expect(who.latest && !questions[*who.latest].result &&
                   std::abs(grade_of(e.result)) <= max_grade);
    question& q = questions[who.latest.value_or(0)];
    if (e.kind == entry_kind::expire) {
      detail::expect(q.is_out());
      q.expired = true;
      events_.push_back({.kind = event_kind::expire, .about = q.asked.about});
      return;
    }
    q.result = e.result;
    q.answered_at = e.time;
    if (!e.text.empty()) q.grades = parsed<std::vector<int>>(e.text);
    if (q.is_trial()) {
      ++who.votes;
      ++votes;
      events_.push_back({event_kind::vote, e.result, q.asked.about, e.listener});
    } else if (q.asked.kind == entry_kind::practice) {
      ++who.practice;
    } else if (q.asked.kind == entry_kind::tones) {
      ++who.tones;
      if (e.result == q.asked.result) ++who.tones_right;
    } else {
      ++who.checks;
      if (share_of_a(e.result) != share_of_a(q.asked.result)) ++who.missed;
    }
  }

  std::size_t flag_after_;
  std::vector<event> events_;
  trial_id trials_ = 0;
  std::size_t numbered_ = 0;  // Trials, with the withdrawn ones.
};

}  // namespace prefrank::live
