// What an owner does with a test's database: exports, and a listener's withdrawal.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "prefrank/live/database.hpp"
#include "prefrank/live/payments.hpp"
#include "prefrank/live/tables.hpp"

namespace prefrank::live {

namespace detail {

struct opened_test {
  test_settings settings;
  ledger book;

  opened_test(const stored_test& stored, const std::string& path)
      : settings(stored_settings(stored.settings)),
        book(ledger_of(stored, path, settings.study.flag_after)) {}
};

}  // namespace detail

/// The table "votes", or "listeners", of a test's database. It works while a server runs.
inline workflow::job_result export_test(const std::string& database, bool listeners = false) {
  const auto [settings, book] = detail::opened_test(read_test(database), database);
  return {{{listeners ? "listeners" : "votes",
            listeners ? listeners_table(book) : votes_table(book, settings)}},
          {},
          {{"totals",
            fmt::format("{} from {}; {} flagged", detail::counted(book.votes, "vote"),
                        detail::counted(book.listeners.size(), "listener"), book.flagged_votes)}}};
}

/// See payments_text(). A bonus for each vote replaces the study's.
inline std::string export_payments(const std::string& database, payment_list which,
                                   std::optional<double> bonus_per_vote, const note_sink& notes) {
  detail::opened_test test(read_test(database), database);
  detail::require(bonus_per_vote.value_or(0) >= 0 && bonus_per_vote.value_or(0) <= 10,
                  "a bonus for each vote must be from 0 to 10, in the study's currency");
  test.settings.study.bonus_per_vote = bonus_per_vote.value_or(test.settings.study.bonus_per_vote);
  return payments_text(test.book, test.settings, which, notes);
}

/// Deletes all that the file has of these listeners, and so frees their part of the budget. Throws
/// input_error, and deletes nothing, if one is unknown or a server has the file.
inline workflow::job_result withdraw(const std::string& path,
                                     const std::vector<std::string>& names) {
  if (!std::filesystem::is_regular_file(path)) throw input_error(path + ": there is no such file");
  database file(path);
  const std::optional<stored_test> stored = file.read();
  if (!stored) throw input_error(path + ": it is empty");
  const ledger book = detail::opened_test(*stored, path).book;
  std::vector<listener_id> new_id(book.listeners.size());
  for (const std::string& name : names) {
    const auto id = book.names.listeners.find(name);
    if (!id)
      throw input_error(path + ": it has no listener " + io::in_quotes(name) +
                        ", so nothing was deleted");
    new_id[*id] = unknown;
  }
  listener_id staying = 0;
  std::size_t votes = 0;
  for (std::size_t id = 0; id < new_id.size(); ++id) {
    if (new_id[id] == unknown) {
      votes += book.listeners[id].votes;
    } else {
      new_id[id] = staying++;
    }
  }
  std::vector<entry> kept;
  for (const entry& e : stored->entries) {
    if (e.kind != entry_kind::gap && new_id[e.listener] != unknown) {
      kept.emplace_back(e).listener = new_id[e.listener];
    } else if (e.kind == entry_kind::gap || e.kind == entry_kind::ask) {
      kept.push_back({entry_kind::gap});
    }
  }
  file.replace({stored->settings, stored->clips, std::move(kept)});
  return {
      .notes = {{"withdrawn", fmt::format("deleted {}, with {}. They are now on no list of "
                                          "payments. Earlier exports and copies still have them",
                                          detail::counted(new_id.size() - staying, "listener"),
                                          detail::counted(votes, "vote"))}}};
}

}  // namespace prefrank::live
