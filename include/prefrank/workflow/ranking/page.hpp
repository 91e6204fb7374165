// A ranking as a part of an HTML page: the answer first, and then what it rests on.
#pragma once

#include <string>
#include <vector>

#include "prefrank/report/html.hpp"
#include "prefrank/workflow/ranking/figures.hpp"
#include "prefrank/workflow/ranking/prose.hpp"

namespace prefrank::workflow {

inline std::string findings_html(const group_findings& found, const rank_options& options) {
  std::string html = "<p class=answer>" + io::escaped(answer_in_words(found)) + "</p>\n";
  const plot_kind kind = usual_plot(found);
  html += io::html_row(figure_svg({&found, 1}, kind));
  if (found.ranked().scores.size() > most_figure_rows)
    html +=
        io::element("p", fmt::format("The figure shows the best {} systems.", most_figure_rows));
  for (const io::result_table& table : detail::paper_tables(found, options))
    html += io::html_table(table);
  if (kind == plot_kind::scores && !found.preferences.empty())
    html += io::html_row(detail::heat_maps_svg(found));

  // The methods and the tables say the same as these.
  std::vector<note> warnings = found.assessed.notes;
  std::erase_if(warnings, [](const note& n) {
    return io::is_one_of(
        n.code, {"pairing", "independent_votes", "clustered_votes", "bootstrap", "prior",
                 "grades_fitted", "pairs_that_differ", "never_compared", "unpaired_ratings"});
  });
  for (const model_parameter& p : found.assessed.parameters)
    if (p.name == position_effect)
      warnings.push_back(
          {"position_effect",
           fmt::format("playing first adds {:.2f} to a score (standard error {:.2f})", p.value,
                       p.se)});
  if (!warnings.empty())
    html += io::element("h3", "Notes") + io::html_notes(warnings, options.control.spell);
  return html + io::element("h3", "Methods") + io::element("p", methods_in_words(found, options));
}

}  // namespace prefrank::workflow
