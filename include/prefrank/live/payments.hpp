// Who is to be paid, in the formats of Prolific's bulk approval and bulk bonus: an id on each line,
// or "id,amount", with no header.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "prefrank/live/ledger.hpp"
#include "prefrank/live/test_settings.hpp"

namespace prefrank::live {

enum class payment_list : std::uint8_t { approve, bonuses };
constexpr auto words_for(payment_list /*any*/) { return std::array{"approve", "bonuses"}; }

/// All who completed the test are approved, flagged or not. A bonus is that of a listener's
/// outcome, and for those who completed, also the study's for each vote.
inline std::string payments_text(const ledger& book, const test_settings& settings,
                                 payment_list which, const note_sink& notes) {
  std::string text;
  std::vector<std::string> unusable;
  std::vector<std::string> unfinished;
  double total = 0;
  std::size_t count = 0;
  for (std::size_t id = 0; id < book.listeners.size(); ++id) {
    const listener& who = book.listeners[id];
    if (!who.ended && who.votes > 0) unfinished.push_back(book.names.listeners[id]);
    if (!who.ended) continue;
    const bool completed = who.ended == ending::completed;
    const double bonus =
        std::round(
            100 *
            (settings.page_for(*who.ended).bonus +
             (completed ? settings.study.bonus_per_vote * static_cast<double>(who.votes) : 0))) /
        100;
    if (which == payment_list::approve ? !completed : bonus <= 0) continue;
    // A listener chooses their id, and one such as "x,500" must not become an amount.
    const std::string& name = book.names.listeners[id];
    if (io::lowered(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") !=
            std::string::npos ||
        name.starts_with('-') || name.starts_with("anonymous-")) {
      unusable.push_back(name);
      continue;
    }
    text += which == payment_list::approve ? name + '\n' : fmt::format("{},{:.2f}\n", name, bonus);
    total += bonus;
    ++count;
  }
  notes.push_back(
      {"totals", detail::counted(count, "listener") +
                     (which == payment_list::approve ? " completed the test"
                                                     : fmt::format(", {:.2f} in all", total))});
  if (!unfinished.empty())
    notes.push_back(
        {"unfinished", "left out, since they voted but have not reached the last page: " +
                           detail::listed(unfinished, 50)});
  if (!unusable.empty())
    notes.push_back(
        {"left_out", "left out, since no platform gives such an id: " + detail::listed(unusable)});
  return text;
}

}  // namespace prefrank::live
