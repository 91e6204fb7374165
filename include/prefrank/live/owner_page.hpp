// The owner's view of a live test.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "prefrank/live/tables.hpp"
#include "prefrank/report/html.hpp"
#include "prefrank/workflow/rank.hpp"

namespace prefrank::live {

namespace detail {

inline std::string progress(const ledger& book, const test_settings& settings,
                            const std::string& status) {
  std::vector<std::string> endings;
  for (std::uint8_t k = 0; std::string word : words_for(ending{})) {
    const auto count = std::ranges::count(book.listeners, std::optional(static_cast<ending>(k++)),
                                          &listener::ended);
    std::ranges::replace(word, '_', ' ');
    if (count > 0) endings.push_back(fmt::format("{} {}", count, word));
  }
  const auto out = std::ranges::count_if(book.questions, &question::is_out);
  return io::html_list(
             {fmt::format(
                  "{}{}, {} of them flagged", counted(book.votes, "vote"),
                  settings.budget ? fmt::format(" of a budget of {}", *settings.budget) : "",
                  book.flagged_votes),
              counted(book.listeners.size(), "listener") +
                  (endings.empty() ? "" : ": " + listed(endings)),
              fmt::format("{} out", counted(static_cast<std::size_t>(out), "trial")),
              fmt::format("Selector {}: {}", settings.selector.name(), status)}) +
         (settings.budget
              ? fmt::format("<progress max={} value={}></progress>", *settings.budget, book.votes)
              : "");
}

/// Each verdict so far, and how many more votes and listeners it will probably take.
inline std::string verdicts_section(const workflow::group_findings& found, const ledger& book,
                                    const test_settings& settings) {
  if (!found.design) return "";
  io::result_table table;
  std::size_t votes = 0;
  for (system_id i = 0; i < found.verdicts.size(); ++i) {
    if (i == found.baseline) continue;
    const comparison_result& c = found.verdicts[i];
    table.add({{"system", found.name(i)},
               {"verdict", word_of(c.verdict)},
               {"votes", c.votes},
               {"votes_to_go", c.votes_to_go}});
    votes += c.votes_to_go;
  }
  // Nobody hears a pair twice on one utterance.
  const std::size_t each = std::min(
      settings.trials, std::max<std::size_t>(found.undecided(), 1) * book.names.utterances.size());
  return io::element("h2", "Against " + found.design->baseline) + io::html_table(table) +
         (votes == 0
              ? ""
              : io::element(
                    "p",
                    fmt::format("Still needed, if the leads go on as they are: about {}, from {}.",
                                counted(votes, "vote"),
                                counted((votes + each - 1) / each, "listener"))));
}

inline std::string ranking_section(const ledger& book, const test_settings& settings) try {
  if (book.votes == book.flagged_votes)
    return io::element("p", "There are no unflagged votes yet.");
  const workflow::rank_options options{.model = settings.model,
                                       .control = {.spell = settings.spell}};
  std::string html;
  for (const auto& found : workflow::rank(unflagged_data(book, settings), options).groups)
    html += verdicts_section(found, book, settings) + io::element("h2", "Ranking") +
            workflow::findings_html(found, options);
  return html;
} catch (const convergence_error& error) {
  return io::element("p", error.cause().str(settings.spell));
}

/// The latest thousand of these listeners, each with a button that sets them aside or undoes that.
inline std::string listeners_section(const std::string& title, const ledger& book,
                                     const io::result_table& everyone, bool flagged_only) {
  constexpr std::size_t most_rows = 1000;
  std::vector<std::size_t> ids;
  for (std::size_t id = book.listeners.size(); id-- > 0;)
    if (book.listeners[id].flagged || !flagged_only) ids.push_back(id);
  std::string html = io::element("h2", title);
  if (ids.empty()) return html + io::element("p", "None.");
  if (ids.size() > most_rows)
    html += io::element("p", fmt::format("The latest {} of {}.", most_rows, ids.size()));
  ids.resize(std::min(ids.size(), most_rows));
  io::result_table table;
  table.decimals = everyone.decimals;
  for (const std::size_t id : ids) {
    workflow::named_cells cells;
    for (std::size_t k = 0; k < everyone.columns.size(); ++k)
      if (io::is_one_of(everyone.columns[k], {"listener", "outcome", "votes", "checks", "missed",
                                              "flagged", "started", "seconds"}))
        cells.emplace_back(everyone.columns[k], everyone.rows[id][k]);
    table.add(std::move(cells));
  }
  return html + io::html_table(table, [&](std::size_t row) {
           const bool aside = book.listeners[ids[row]].flagged;
           return fmt::format("<form method=post action={}/{}><button>{}</button></form>",
                              aside ? "restore" : "set-aside", ids[row],
                              aside ? "Restore" : "Set aside");
         });
}

}  // namespace detail

inline std::string owner_page(const ledger& book, const test_settings& settings,
                              const std::string& status, const std::vector<note>& notes) {
  const io::result_table everyone = listeners_table(book);
  return io::html_page(
      "Listening test",
      io::element("p", settings.questions()[settings.steering()].text) +
          "<p>Export <a href=votes.csv>the votes</a>, <a href=listeners.csv>the listeners</a>, "
          "<a href=approve.txt>those to approve</a> or <a href=bonuses.txt>their bonuses</a>. "
          "<a href=preview/>Preview the test</a>.</p>\n" +
          io::element("h2", "Progress") + detail::progress(book, settings, status) +
          (notes.empty() ? ""
                         : io::element("h2", "Warnings") + io::html_notes(notes, settings.spell)) +
          detail::ranking_section(book, settings) + "<a id=listeners></a>" +
          detail::listeners_section("Flagged listeners", book, everyone, true) +
          detail::listeners_section("Listeners", book, everyone, false));
}

}  // namespace prefrank::live
