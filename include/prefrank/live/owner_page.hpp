// The owner's view of a live test.
#pragma once

#include "prefrank/core/tally.hpp"
#include "prefrank/live/ledger.hpp"
#include "prefrank/live/tables.hpp"
#include "prefrank/live/test_settings.hpp"
#include "prefrank/report/html.hpp"
#include "prefrank/workflow/rank.hpp"

namespace prefrank::live {

namespace detail {

inline constexpr std::size_t most_rows = 1000;

inline std::string section(const std::string& title, io::result_table table) {
  const std::size_t count = table.rows.size();
  if (count == 0) return io::element("h2", title) + io::element("p", "None.");
  table.rows.resize(std::min(count, most_rows));
  return io::element("h2", title) +
         (count > most_rows ? io::element("p", fmt::format("The first {} of {}.", most_rows, count))
                            : "") +
         io::html_table(table);
}

inline std::string progress(const ledger& book, const test_settings& settings,
                            const std::string& status) {
  const auto finished =
      std::ranges::count_if(book.listeners, [](auto& who) { return !who.code.empty(); });
  const auto out = std::ranges::count_if(book.questions, &question::is_out);
  return io::html_list(
             {fmt::format(
                  "{}{}, {} of them flagged", counted(book.votes, "vote"),
                  settings.budget ? fmt::format(" of a budget of {}", *settings.budget) : "",
                  book.flagged_votes),
              fmt::format("{}, of whom {} finished", counted(book.listeners.size(), "listener"),
                          finished),
              fmt::format("{} out", counted(static_cast<std::size_t>(out), "trial")),
              fmt::format("Selector {}: {}", settings.selector.name(), status)}) +
         (settings.budget
              ? fmt::format("<progress max={} value={}></progress>", *settings.budget, book.votes)
              : "");
}

inline std::string ranking_section(const ledger& book, const test_settings& settings) try {
  if (book.votes == book.flagged_votes)
    return io::element("p", "There are no unflagged votes yet.");
  const io::dataset data = unflagged_data(book, design_text(settings, book.names.systems.size()));
  const workflow::rank_options options{.model = settings.model,
                                       .control = {.spell = settings.spell}};
  return workflow::findings_html(workflow::rank(data, options).groups[0], options);
} catch (const convergence_error& error) {
  return io::element("p", error.cause().str(settings.spell));
}

inline io::result_table pairs_table(const vote_table& votes) {
  io::result_table table{{"system_a", "system_b", "votes", "wins_of_a"}, {}, 1};
  auto pairs = tally_of(votes).pairs;
  std::ranges::sort(pairs, {}, [](const auto& p) { return std::tuple(-p.votes(), p.a, p.b); });
  for (const pair_total& p : pairs)
    table.rows.push_back(
        {votes.systems[p.a], votes.systems[p.b], workflow::whole_votes(p.votes()), p.wins});
  return table;
}

}  // namespace detail

inline std::string owner_page(const ledger& book, const test_settings& settings,
                              const std::string& status, const std::vector<note>& notes) {
  const vote_table votes = book.unflagged_votes();
  const io::result_table everyone = listeners_table(book);
  io::result_table flagged{everyone.columns, {}, everyone.decimals};
  for (std::size_t id = 0; id < book.listeners.size(); ++id)
    if (book.listeners[id].flagged()) flagged.rows.push_back(everyone.rows[id]);
  return io::html_page(
      "Listening test",
      io::element("p", settings.question) +
          "<p><a href=votes.csv>Export the votes</a> · <a href=listeners.csv>Export the "
          "listeners</a> · "
          "<a href=preview/>Preview the test</a></p>\n" +
          io::element("h2", "Progress") + detail::progress(book, settings, status) +
          (notes.empty() ? ""
                         : io::element("h2", "Warnings") + io::html_notes(notes, settings.spell)) +
          io::element("h2", "Ranking") + detail::ranking_section(book, settings) +
          detail::section("Flagged listeners", flagged) +
          detail::section("Votes for each pair", detail::pairs_table(votes)) +
          detail::section("Listeners", everyone));
}

}  // namespace prefrank::live
