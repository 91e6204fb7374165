#include "ledger.hpp"

namespace cli::live {
namespace {

void expect(bool holds) {
  if (!holds) throw prefrank::input_error("the test's entries contradict each other");
}

}  // namespace

ledger::ledger(prefrank::id_names clips, std::span<const entry> entries) : names(std::move(clips)) {
  for (const entry& e : entries) apply(e);
}

void ledger::apply(const entry& e) {
  if (e.kind == entry_kind::join) {
    expect(e.listener == listeners.size() && names.listeners.add(e.text) == e.listener);
    listeners.push_back({e.time});
  }
  expect(e.listener < listeners.size() && e.kind <= entry_kind::finish);
  listener& who = listeners[e.listener];
  if (e.kind == entry_kind::ask || e.kind == entry_kind::check) open(e, who);
  if (e.kind == entry_kind::answer || e.kind == entry_kind::expire) settle(e, who);
  if (e.kind == entry_kind::finish) who.code = e.text;
  if (e.kind != entry_kind::expire) who.active_at = e.time;
}

void ledger::open(const entry& e, listener& who) {
  expect(std::max(e.about.a, e.about.b) < names.systems.size() &&
         e.about.utterance < names.utterances.size() &&
         (e.about.a == e.about.b) == (e.kind == entry_kind::check) &&
         !(who.latest && questions[*who.latest].is_out()) &&
         tokens.add(e.text) == questions.size());
  who.latest = questions.size();
  entry& asked = questions.emplace_back(question{e}).asked;
  if (e.kind == entry_kind::check) return;
  asked.about.id = trials_++;
  events_.push_back({.about = asked.about, .listener = e.listener});
}

void ledger::settle(const entry& e, listener& who) {
  using prefrank::event_kind;
  expect(who.latest && !questions[*who.latest].result && std::abs(grade_of(e.result)) <= 1);
  question& q = questions[*who.latest];
  if (e.kind == entry_kind::expire) {
    expect(q.is_out());
    q.expired = true;
    events_.push_back({.kind = event_kind::expire, .about = q.asked.about});
    return;
  }
  q.result = e.result;
  q.answered_at = e.time;
  if (q.is_check()) {
    ++who.checks;
    if (e.result != q.asked.result && who.missed++ == 0) flagged_votes += who.votes;
    return;
  }
  ++who.votes;
  ++votes;
  if (who.flagged()) ++flagged_votes;
  events_.push_back({event_kind::vote, e.result, q.asked.about, e.listener});
}

std::vector<prefrank::event> ledger::events() const {
  using prefrank::event_kind;
  std::vector<prefrank::event> seen;
  std::vector<bool> given_up(trials_);
  for (prefrank::event e : events_) {
    if (e.kind == event_kind::vote && listeners[e.listener].flagged())
      e = {.kind = event_kind::expire, .about = e.about};
    if (e.kind == event_kind::expire && given_up[e.about.id]) continue;
    if (e.kind == event_kind::expire) given_up[e.about.id] = true;
    seen.push_back(e);
  }
  return seen;
}

prefrank::vote_table ledger::unflagged_votes() const {
  prefrank::vote_table table{names};
  for (const prefrank::event& e : events())
    if (e.kind == prefrank::event_kind::vote)
      table.rows.push_back({e.about.a, e.about.b, e.result, e.about.utterance, e.listener});
  return table;
}

}  // namespace cli::live
