// The rules of a live test: what each listener is asked, and which answers count. It knows nothing
// of threads, disks or HTTP. Every change is an entry, added to entries().
#pragma once

#include <map>

#include "prefrank/audio/stimulus_set.hpp"
#include "prefrank/experiment/listening_test.hpp"
#include "prefrank/live/ledger.hpp"
#include "prefrank/live/secret.hpp"
#include "prefrank/live/test_settings.hpp"
#include "prefrank/select/any_selector.hpp"
#include "prefrank/workflow/selector_choice.hpp"

namespace prefrank::live {

/// A request that is not granted, with its HTTP status.
struct refusal : std::runtime_error {
  int status;
  refusal(int code, const std::string& cause) : std::runtime_error(cause), status(code) {}
};

/// With neither a token nor a code, the listener must wait and ask again.
struct turn {
  std::string token;
  std::string code;
  std::size_t done = 0;  ///< Both count checks as well as trials.
  std::size_t total = 0;
};

struct clip_choice {
  io::stimulus_set::key clip;
  std::optional<std::uint64_t> noise_seed{};
};

inline id_names names_of(const io::stimulus_set& clips) {
  return {clips.members().systems, clips.members().utterances};
}

namespace detail {

inline bool has_passed(double seconds, std::int64_t since, std::int64_t now) {
  return static_cast<double>(now) - static_cast<double>(since) >= 1000 * seconds;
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
        book_(replayed ? std::move(*replayed) : ledger(names_of(clips), entries_)),
        test_(resumed_test()) {}

  /// The same trial again, until it is answered or expires. Times are in milliseconds.
  turn next(const std::string& name, std::int64_t now) {
    expire_old_trials(now);
    const listener_id id = join(name, now);
    const listener& who = book_.listeners[id];
    const auto pending = [&] {
      const question* const q = open_question(who);
      return q != nullptr && !q->expired ? q->asked.text : "";
    };
    if (who.code.empty() && pending().empty()) move_on(id, now);
    return {pending(), who.code, who.votes + who.checks, settings_.trials + settings_.checks};
  }

  void answer(const std::string& name, const std::string& token, outcome result, std::int64_t now) {
    if (result == outcome::tie && !settings_.ties)
      throw refusal(400, "This test needs a preference.");
    const auto position = book_.tokens.find(token);
    if (!position) throw refusal(404, "There is no such trial.");
    const question& q = book_.questions[*position];
    const listener_id id = q.asked.listener;
    if (book_.names.listeners[id] != name) throw refusal(403, "This is another listener's trial.");
    if (q.result) throw refusal(409, "This trial is already answered.");
    expire_old_trials(now);
    const listener& who = book_.listeners[id];

    if (&q != open_question(who) || (q.expired && test_.full()))
      throw refusal(410, "This trial has expired.");
    const trial& about = q.asked.about;
    if (unfetched_.contains({token, outcome::a}) || unfetched_.contains({token, outcome::b}))
      throw refusal(422, "Both clips must be played first.");
    const auto length = [&](auto system) {
      return clips_->clips().at({system, about.utterance}).seconds;
    };
    // A little slack allows for the clocks.
    if (now >= q.asked.time &&
        !detail::has_passed(0.9 * (length(about.a) + length(about.b)), q.asked.time, now))
      throw refusal(425, "Both clips must be played to the end first.");

    const bool was_flagged = who.flagged();
    add({.kind = entry_kind::answer, .time = now, .listener = id, .result = result});
    if (who.flagged() != was_flagged) test_ = resumed_test();
    if (q.is_check()) return;
    if (who.flagged()) {
      test_.expire(about.id);
      test_.set_budget(unflagged_budget());
    } else {
      test_.tell(about.id, result);
    }
  }

  clip_choice play(const std::string& token, outcome side) {
    const auto position = book_.tokens.find(token);
    const question* const q = position ? &book_.questions[*position] : nullptr;
    if (q == nullptr || q != open_question(book_.listeners[q->asked.listener]))
      throw refusal(404, "No open trial has this clip.");
    unfetched_.erase({token, side});
    const trial& about = q->asked.about;
    clip_choice chosen{{side == outcome::a ? about.a : about.b, about.utterance}};
    if (q->is_check() && side != q->asked.result) chosen.noise_seed = *position;
    return chosen;
  }

  /// A clip of this trial cannot be read. If that lasts, its listener gets the code.
  void cannot_play(const std::string& token, std::int64_t now) {
    const auto position = book_.tokens.find(token);
    if (!position ||
        !detail::has_passed(settings_.patience, book_.questions[*position].asked.time, now))
      return;
    const listener_id id = book_.questions[*position].asked.listener;
    if (book_.listeners[id].code.empty()) finish(id, now);
  }

  void expire_old_trials(std::int64_t now) {
    for (; oldest_ < book_.questions.size(); ++oldest_) {
      const question& q = book_.questions[oldest_];
      if (!q.is_out()) continue;
      if (!detail::has_passed(settings_.expire, q.asked.time, now)) return;
      test_.expire(q.asked.about.id);
      add({entry_kind::expire, now, q.asked.listener});
    }
  }

  /// Goes back to how things were after so many entries.
  void roll_back(std::size_t count) {
    entries_.resize(count);
    book_ = {names_of(*clips_), entries_};
    test_ = resumed_test();
    oldest_ = 0;
    std::erase_if(unfetched_, [&](const auto& clip) { return !book_.tokens.find(clip.first); });
  }

  [[nodiscard]] const std::vector<entry>& entries() const { return entries_; }
  [[nodiscard]] const test_settings& settings() const { return settings_; }

  /// Why the test has ended, or that it has not.
  [[nodiscard]] std::string status() { return workflow::state_of(test_); }

 private:
  [[nodiscard]] listening_test<any_selector> resumed_test() const {
    listening_test test{workflow::roster_for(clips_->members(), settings_.selecting),
                        selector_,
                        {unflagged_budget(), settings_.seed}};
    test.resume({names_of(*clips_), book_.events()});
    return test;
  }

  /// Flagged votes were paid for too.
  [[nodiscard]] std::size_t unflagged_budget() const {
    const std::size_t all = settings_.budget.value_or(no_budget);
    return all - std::min(all, book_.flagged_votes);
  }

  [[nodiscard]] question* open_question(const listener& who) {
    question* const latest = who.latest ? &book_.questions[*who.latest] : nullptr;
    return latest != nullptr && !latest->result && who.code.empty() ? latest : nullptr;
  }

  listener_id join(const std::string& name, std::int64_t now) {
    if (const auto known = book_.names.listeners.find(name)) return *known;
    if (book_.listeners.size() >= most_listeners) throw refusal(403, "This test is full.");
    if (test_.state().out() >= most_out) throw refusal(429, "Too many people are listening.");
    const auto id = static_cast<listener_id>(book_.listeners.size());
    add({.kind = entry_kind::join, .time = now, .listener = id, .text = name});
    return id;
  }

  void move_on(listener_id id, std::int64_t now) {
    const listener& who = book_.listeners[id];
    const std::int64_t since =
        waiting_since_.contains(id) ? waiting_since_.extract(id).mapped() : now;
    const std::size_t trials_left = settings_.trials - std::min(settings_.trials, who.votes);
    const std::size_t checks_left = settings_.checks - std::min(settings_.checks, who.checks);
    // The first check is among the first five, so that few leave unchecked. The others fall
    // anywhere, and those that are left come before the code.
    random_engine random{secret_bits()};
    const bool checks_now = checks_left > 0 && test_.status() == test_status::running &&
                            (random.below(trials_left + checks_left) < checks_left ||
                             (who.checks == 0 && who.votes + random.below(5) >= 4));
    if (trials_left > 0 && !checks_now) {
      if (const auto asked = test_.ask_unheard(id)) {
        put({entry_kind::ask, now, id, *asked});
        return;
      }
      if (test_.status() == test_status::waiting &&
          !detail::has_passed(settings_.patience, since, now)) {
        waiting_since_[id] = since;
        return;
      }
    }
    if (checks_left > 0 && (who.votes > 0 || test_.status() == test_status::running)) {
      const auto& all = clips_->members().produced;
      const auto system = static_cast<system_id>(random.below(all.size()));
      put({entry_kind::check,
           now,
           id,
           {0, system, system, all[system][random.below(all[system].size())]},
           random.coin() ? outcome::a : outcome::b});
    } else {
      finish(id, now);
    }
  }

  void finish(listener_id id, std::int64_t now) {
    add({.kind = entry_kind::finish,
         .time = now,
         .listener = id,
         .text = settings_.code.empty() ? fmt::format("C{:010X}", secret_bits() >> 24U)
                                        : settings_.code});
  }

  void put(entry asked) {
    asked.text = fresh_token();
    for (const outcome side : {outcome::a, outcome::b}) unfetched_.emplace(asked.text, side);
    add(std::move(asked));
  }

  void add(entry e) {
    book_.apply(e);
    entries_.push_back(std::move(e));
  }

  const io::stimulus_set* clips_;
  test_settings settings_;
  any_selector selector_;
  std::vector<entry> entries_;
  ledger book_;
  listening_test<any_selector> test_;
  std::size_t oldest_ = 0;  // No question before this one is out.
  /// Clips of open questions that nobody has fetched. After a restart, the page may hold them all.
  std::set<std::pair<std::string, outcome>> unfetched_;
  std::map<listener_id, std::int64_t> waiting_since_;
};

}  // namespace prefrank::live
