// The rules of a live test: what each listener is asked, and which answers count. It knows nothing
// of threads, disks or HTTP. Every change is an entry, added to entries(). Times are in
// milliseconds.
//
// Pending trials hold no place in the budget: the votes that come first count. So a closed tab
// keeps nobody waiting, and at the very end a few answers are refused.
#pragma once

#include <map>
#include <set>

#include "prefrank/experiment/listening_test.hpp"
#include "prefrank/live/question_clips.hpp"
#include "prefrank/live/screening.hpp"
#include "prefrank/live/secret.hpp"
#include "prefrank/select/any_selector.hpp"

namespace prefrank::live {

namespace detail {

/// If the clock has stepped back, there is no telling, and nothing may wait for it to catch up.
inline bool has_passed(double seconds, std::int64_t since, std::int64_t now) {
  return now < since || static_cast<double>(now) - static_cast<double>(since) >= 1000 * seconds;
}

}  // namespace detail

class proctor {
 public:
  static constexpr std::size_t most_listeners = 100'000;
  static constexpr std::size_t most_out = 5'000;

  /// The clips must outlive it. `replayed` is the ledger of the entries, if that is at hand.
  proctor(const io::stimulus_set& clips, test_settings settings, std::vector<entry> entries,
          std::optional<ledger> replayed = {})
      : clips_(&clips),
        settings_(std::move(settings)),
        selector_(
            settings_.selector.make(settings_.selecting, clips.members().systems, settings_.prior)),
        entries_(std::move(entries)),
        book_(replayed ? std::move(*replayed)
                       : ledger(names_of(clips), entries_, study().flag_after)),
        test_(resumed_test()) {}

  /// The same trial again, until it is answered or expires. Nothing is recorded of a visitor who
  /// has answered nothing, unless they come too late.
  turn next(const visitor& person, std::int64_t now) {
    expire_old_trials(now);
    if (!book_.names.listeners.find(person.name) && !is_over()) {
      if (const auto form = open_form({}, study())) return {*form};
      if (!person.ready) return {step::instructions};
    }
    const listener_id id = join(person, now);
    const listener& who = book_.listeners[id];
    const auto pending = [&] {
      const question* const q = open_question(who);
      return q != nullptr && !q->expired ? q : nullptr;
    };
    const bool has_ended = who.ended && (who.ended != ending::too_late || is_over());
    if (!has_ended && (pending() == nullptr || (who.votes == 0 && is_over())))
      if (const auto stay = move_on(id, person.ready, now)) return {*stay};
    if (const question* const q = pending())
      return trial_turn(*q, who, settings_, clips_->members());
    const ending how = who.ended.value_or(ending::completed);
    const ending_page page = settings_.page_for(how);
    return {.state = step::done,
            .ended = how,
            .code = who.code.empty() ? page.code : who.code,
            .link = page.link};
  }

  void consent(const visitor& person, bool agrees, std::int64_t now) {
    fill_in(step::consent, person,
            {.kind = entry_kind::consent, .result = agrees ? outcome::a : outcome::b}, now);
  }

  void survey(const visitor& person, const nlohmann::json& answers, std::int64_t now) {
    const auto given = survey_answers(answers, study());
    fill_in(step::survey, person,
            {.kind = entry_kind::survey,
             .result = is_accepted(given, study()) ? outcome::a : outcome::b,
             .text = nlohmann::json(given).dump()},
            now);
  }

  /// One grade for each question. A positive one favours A.
  void answer(const std::string& name, const std::string& token,
              const std::vector<std::int64_t>& grades, std::int64_t now) {
    const auto position = book_.tokens.find(token);
    if (!position) throw refusal(404, "There is no such trial.");
    const question& q = book_.questions[*position];
    const listener& who = book_.listeners[q.asked.listener];
    if (book_.names.listeners[q.asked.listener] != name)
      throw refusal(403, "This is another listener's trial.");
    entry given = answer_entry(q.asked, grades, settings_);
    if (q.result) throw refusal(409, "This trial is already answered.");
    expire_old_trials(now);
    if (&q != open_question(who) || (q.is_trial() && is_spent()))
      throw refusal(410, "This trial has expired.");
    if (const auto left = unfetched_.find(token); left != unfetched_.end() && !left->second.empty())
      throw refusal(422, "Every clip must be played first.");
    // A little slack allows for the clocks.
    if (!detail::has_passed(0.9 * listening_seconds(q.asked, study(), *clips_), q.asked.time, now))
      throw refusal(425, "Every clip must be played to the end first.");

    unfetched_.erase(token);
    const bool was_flagged = who.flagged;
    const outcome result = given.result;
    add(std::move(given), q.asked.listener, now);
    if (who.flagged != was_flagged) test_ = resumed_test();
    if (!q.is_trial()) return;
    const trial& about = q.asked.about;
    if (who.flagged) {
      test_.expire(about.id);
    } else {
      test_.tell(about.id,
                 test_.state().trials()[about.id].asked.a == about.a ? result : flipped(result));
    }
  }

  clip_choice play(const std::string& token, const std::string& name) {
    const auto position = book_.tokens.find(token);
    const question* const q = position ? &book_.questions[*position] : nullptr;
    if (q != nullptr && q == open_question(book_.listeners[q->asked.listener]))
      if (const auto all = clips_of(q->asked, study()); all.contains(name)) {
        if (const auto left = unfetched_.find(token); left != unfetched_.end())
          left->second.erase(name);
        return all.at(name);
      }
    throw refusal(404, "No open trial has this clip.");
  }

  /// A clip of this trial cannot be read. That is not the listener's fault, so if it lasts, they
  /// have completed the test.
  void cannot_play(const std::string& token, std::int64_t now) {
    const auto position = book_.tokens.find(token);
    if (!position ||
        !detail::has_passed(settings_.patience, book_.questions[*position].asked.time, now))
      return;
    const listener_id id = book_.questions[*position].asked.listener;
    const listener& who = book_.listeners[id];
    if (!who.ended)
      finish(id, who.votes > 0 ? who.ending_after_trials(study().fail_after) : ending::completed,
             now);
  }

  /// Leaves a listener's votes out, as for missed checks; or takes them back, and excuses those
  /// checks.
  void set_aside(std::size_t id, bool aside, std::int64_t now) {
    if (id >= book_.listeners.size()) throw refusal(404, "There is no such listener.");
    add({.kind = entry_kind::set_aside, .result = aside ? outcome::a : outcome::b},
        static_cast<listener_id>(id), now);
    test_ = resumed_test();
  }

  void expire_old_trials(std::int64_t now) {
    while (const question* const q = oldest_pending()) {
      if (!is_spent() && !detail::has_passed(settings_.expire, q->asked.time, now)) break;
      expire(*q, now);
    }
    test_.set_budget(is_spent() ? 0 : no_budget);
  }

  /// Goes back to how things were after so many entries.
  void roll_back(std::size_t count) {
    entries_.resize(count);
    book_ = {names_of(*clips_), entries_, study().flag_after};
    test_ = resumed_test();
    oldest_ = 0;
    std::erase_if(unfetched_, [&](const auto& clips) { return !book_.tokens.find(clips.first); });
  }

  [[nodiscard]] const std::vector<entry>& entries() const { return entries_; }
  [[nodiscard]] const test_settings& settings() const { return settings_; }

  /// Why the test has ended, or that it has not.
  [[nodiscard]] std::string status() { return workflow::state_of(test_); }

 private:
  [[nodiscard]] const study_description& study() const { return settings_.study; }

  /// Flagged votes were paid for too.
  [[nodiscard]] bool is_spent() const {
    return book_.votes >= settings_.budget.value_or(no_budget);
  }
  [[nodiscard]] bool is_over() {
    const test_status now = test_.status();
    return now != test_status::running && now != test_status::waiting;
  }

  [[nodiscard]] listening_test<any_selector> resumed_test() const {
    listening_test test{workflow::roster_for(clips_->members(), settings_.selecting),
                        selector_,
                        {is_spent() ? 0 : no_budget, settings_.seed}};
    test.resume({names_of(*clips_), book_.events()});
    return test;
  }

  [[nodiscard]] const question* open_question(const listener& who) const {
    const question* const latest = who.latest ? &book_.questions[*who.latest] : nullptr;
    if (latest == nullptr || latest->result || who.ended) return nullptr;
    return latest->asked.kind == entry_kind::gold && clips_of(latest->asked, study()).empty()
               ? nullptr
               : latest;
  }

  const question* oldest_pending() {
    while (oldest_ < book_.questions.size() && !book_.questions[oldest_].is_out()) ++oldest_;
    return oldest_ < book_.questions.size() ? &book_.questions[oldest_] : nullptr;
  }

  /// Gives up the oldest pending trial, if an attentive listener would have answered it by now. Its
  /// vote still counts if it comes. Returns whether there was one.
  bool free_idle_trial(std::int64_t now) {
    constexpr double seconds_to_choose = 3;
    const question* const q = oldest_pending();
    if (q == nullptr ||
        !detail::has_passed(1.5 * listening_seconds(q->asked, study(), *clips_) + seconds_to_choose,
                            q->asked.time, now))
      return false;
    expire(*q, now);
    return true;
  }

  void expire(const question& q, std::int64_t now) {
    test_.expire(q.asked.about.id);
    add({entry_kind::expire}, q.asked.listener, now);
  }

  listener_id join(const visitor& person, std::int64_t now) {
    if (const auto known = book_.names.listeners.find(person.name)) return *known;
    if (book_.listeners.size() >= most_listeners) throw refusal(403, "This test is full.");
    if (test_.state().out() >= most_out && !free_idle_trial(now))
      throw refusal(429, "Too many people are listening.");
    const auto id = static_cast<listener_id>(book_.listeners.size());
    add({.kind = entry_kind::join, .text = person.name}, id, now);
    if (person.platform_ids != visitor{}.platform_ids)
      add({.kind = entry_kind::arrive, .text = nlohmann::json(person.platform_ids).dump()}, id,
          now);
    return id;
  }

  void fill_in(step form, const visitor& person, entry answers, std::int64_t now) {
    const auto known = book_.names.listeners.find(person.name);
    const listener who = known ? book_.listeners[*known] : listener{};
    if (turned_away(who, study()) || open_form(who, study()) != form)
      throw refusal(409, "This form is not open.");
    add(std::move(answers), join(person, now), now);
  }

  /// Puts a question or ends the listener's part. If it does neither, it says what the page shows.
  std::optional<step> move_on(listener_id id, bool ready, std::int64_t now) {
    const listener& who = book_.listeners[id];
    random_engine random{secret_bits()};
    if (const auto reason = turned_away(who, study())) {
      finish(id, *reason, now);
    } else if (who.votes == 0 && is_over()) {
      finish(id, ending::too_late, now);
    } else if (const auto form = open_form(who, study())) {
      return form;
    } else if (!ready) {
      return step::instructions;
    } else if (who.votes == 0 && who.tones < study().headphone_trials) {
      put(drawn_tones(random), id, now);
    } else if (who.votes == 0 && who.practice < study().practice) {
      put(drawn_practice(*clips_, random), id, now);
    } else if (!put_trial_or_finish(id, random, now)) {
      return step::wait;
    }
    return std::nullopt;
  }

  /// Returns false if the listener must wait for others' answers.
  bool put_trial_or_finish(listener_id id, random_engine& random, std::int64_t now) {
    const listener& who = book_.listeners[id];
    const std::size_t trials_left = settings_.trials - std::min(settings_.trials, who.votes);
    const std::size_t checks_left = settings_.checks - std::min(settings_.checks, who.checks);
    while (trials_left > 0 && test_.status() == test_status::waiting && free_idle_trial(now)) {
    }
    // The first check is among the first five, so that few leave unchecked. The others fall
    // anywhere, and those that are left come before the code.
    const bool checks_now = checks_left > 0 && test_.status() == test_status::running &&
                            (random.below(trials_left + checks_left) < checks_left ||
                             (who.checks == 0 && who.votes + random.below(5) >= 4));
    if (trials_left > 0 && !checks_now) {
      if (auto asked = test_.ask_unheard(id)) {
        // The test's own sides take turns, so a listener who knew one trial's would know the
        // next's.
        if (random.coin()) std::swap(asked->a, asked->b);
        waiting_since_.erase(id);
        put({.kind = entry_kind::ask, .about = *asked}, id, now);
        return true;
      }
      if (test_.status() == test_status::waiting &&
          !detail::has_passed(settings_.patience, waiting_since_.try_emplace(id, now).first->second,
                              now))
        return false;
    }
    if (checks_left > 0 && (who.votes > 0 || test_.status() == test_status::running)) {
      put(drawn_check(study(), clips_->members(), id * settings_.checks + who.checks, random), id,
          now);
    } else {
      finish(id, who.ending_after_trials(study().fail_after), now);
    }
    return true;
  }

  void finish(listener_id id, ending how, std::int64_t now) {
    waiting_since_.erase(id);
    if (const question* const q = open_question(book_.listeners[id]); q != nullptr && q->is_out())
      expire(*q, now);
    const ending_page page = settings_.page_for(how);
    // The first letter is the outcome's: completed, failed, screened out, no consent, or too late.
    const std::string own =
        fmt::format("{}{:010X}", std::string_view("CFSNT").at(static_cast<std::size_t>(how)),
                    secret_bits() >> 24U);
    add({.kind = entry_kind::finish,
         .about = {.a = static_cast<system_id>(how)},
         .text = page.code.empty() && page.link.empty() ? own : page.code},
        id, now);
  }

  void put(entry asked, listener_id id, std::int64_t now) {
    asked.text = fresh_token();
    for (const auto& [name, clip] : clips_of(asked, study())) unfetched_[asked.text].insert(name);
    add(std::move(asked), id, now);
  }

  void add(entry e, listener_id id, std::int64_t now) {
    e.listener = id;
    e.time = now;
    book_.apply(e);
    entries_.push_back(std::move(e));
  }

  const io::stimulus_set* clips_;
  test_settings settings_;
  any_selector selector_;
  std::vector<entry> entries_;
  ledger book_;
  listening_test<any_selector> test_;
  std::size_t oldest_ = 0;  // No question before this one is pending.
  /// By token: the clips that nobody has fetched. After a restart, the page may hold them all.
  std::map<std::string, std::set<std::string>> unfetched_;
  std::map<listener_id, std::int64_t> waiting_since_;
};

}  // namespace prefrank::live
