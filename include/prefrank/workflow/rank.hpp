// Ranks votes or ratings, with intervals, comparisons, a figure and a report. See docs/ranking.md.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "prefrank/report/report_file.hpp"
#include "prefrank/workflow/ranking/data_tables.hpp"
#include "prefrank/workflow/ranking/page.hpp"

namespace prefrank::workflow {

/// Its tables are "systems", and where there are any, "parameters", "pairs" and "preferences". Its
/// fields are "answer" and "methods".
struct rank_result : job_result {
  std::vector<group_findings> groups{};  ///< One for each group that has votes or ratings.
};

namespace detail {

/// The baseline of the design that the votes carry, unless another is asked for. Empty for none.
inline std::string baseline_for(const io::dataset& data, const std::vector<labelled_group>& groups,
                                const rank_options& options, const note_sink& notes) {
  const auto design = baseline_design::from_text(data.design());
  if (!design) return options.baseline;
  const bool heard = std::ranges::all_of(groups, [&](const labelled_group& group) {
    return group.data.systems().find(design->baseline).has_value();
  });
  if (heard && (options.baseline.empty() || options.baseline == design->baseline))
    return design->baseline;
  notes.push_back(
      {"design_unused", "the test stopped by its comparisons with " + design->baseline +
                            ". These p-values do not allow for that, and may be too small"});
  return options.baseline;
}

inline void write_figure_and_report(rank_result& result, const std::vector<note>& about_input,
                                    const rank_options& options) {
  if (!options.plot.empty()) {
    const plot_kind kind = options.plot_kind.value_or(usual_plot(result.groups[0]));
    io::write_report(options.plot, figure_svg(result.groups, kind), result.notes);
    if (std::ranges::any_of(result.groups, [&](const group_findings& found) {
          return (kind == plot_kind::scores || found.rated()
                      ? found.ranked().scores.size()
                      : shown_preferences(found).size()) > most_figure_rows;
        }))
      result.notes.push_back(
          {"plot_cut", fmt::format("the plot shows only the first {} rows", most_figure_rows)});
  }
  if (options.report.empty()) return;
  std::string page;
  for (const group_findings& found : result.groups)
    page += (page.empty() ? "" : "<hr>") + findings_html(found, options);
  if (!about_input.empty())
    page +=
        io::element("h3", "About the input") + io::html_notes(about_input, options.control.spell);
  io::write_report(options.report, io::html_page("Ranking", page), result.notes);
}

/// A person would take a lone system's rank of 1 and score of 0 for a result.
inline void blank_lone_systems(io::result_table& systems,
                               const std::vector<group_findings>& groups) {
  auto row = systems.rows.begin();
  for (const group_findings& found : groups) {
    const std::vector<bool> alone = found.alone();
    for (const system_id i : found.ranked().order()) {
      for (std::size_t k = 0; alone[i] && k < systems.columns.size(); ++k)
        if (io::is_one_of(systems.columns[k],
                          {"rank", "score", "lower", "upper", "rank_lower", "rank_upper"}))
          (*row)[k] = {};
      ++row;
    }
  }
}

}  // namespace detail

/// Throws input_error or convergence_error.
inline rank_result rank(const io::dataset& data, const rank_options& options = {}) {
  using namespace detail;
  if (!options.report.empty()) io::check_report_path(options.report);
  if (!options.plot.empty()) io::check_report_path(options.plot, true);
  if (options.preferences && data.kind == io::data_kind::ratings)
    throw input_error(option_named("preferences") + " needs votes, and these are ratings");
  rank_result output{{{{"systems", {}}, {"parameters", {}}, {"pairs", {}}, {"preferences", {}}}}};
  const auto groups = usable_groups(data, output.notes);
  for (const labelled_group& group : groups) {
    if (options.pairs) assessment::check_all_pairs(group.data.systems().size());
    check_baseline(options.baseline, group.data.systems(), group.prefix());
  }
  const auto earlier = options.prior.load(data, output.notes);
  const std::vector<note> about_input = output.notes;

  rank_options own = options;
  own.baseline = baseline_for(data, groups, options, output.notes);
  const bool graded =
      std::ranges::any_of(groups, [](const auto& group) { return has_grades(group.data.votes); });
  for (const labelled_group& group : groups) try {
      output.groups.push_back(find_in(group, earlier, graded, own));
      group.into(output.notes).append(output.groups.back().assessed.notes);
    } catch (const convergence_error& error) {
      throw convergence_error(group.prefix() + error.cause());
    }

  const bool verdicts = std::ranges::any_of(
      output.groups, [](const auto& found) { return found.design.has_value(); });
  std::string answer;
  std::string methods;
  for (std::size_t k = 0; k < groups.size(); ++k) {
    const group_findings& found = output.groups[k];
    const named_cells start = groups[k].row();
    output.tables[0].second.append(systems_table(start, found, options.intervals, verdicts));
    output.tables[1].second.append(parameters_table(start, found));
    if (options.pairs) output.tables[2].second.append(pairs_table(start, found, options.intervals));
    if (options.preferences || found.ranked().scores.size() <= most_systems_unasked)
      output.tables[3].second.append(preferences_table(start, found, options.intervals));
    answer += (k > 0 ? "\n" : "") + answer_in_words(found);
    methods += (k > 0 ? "\n" : "") + methods_in_words(found, options);
  }
  output.fields = {{"answer", answer}, {"methods", methods}};
  std::erase_if(output.tables, [](const auto& table) { return table.second.rows.empty(); });
  write_figure_and_report(output, about_input, options);
  return output;
}

/// The part of a ranking that suits a format. `options` are those that it was made with.
inline job_result in_format(rank_result result, output_format format, const rank_options& options) {
  using enum output_format;
  job_result shown{std::move(result.tables), std::move(result.fields), std::move(result.notes)};
  if (format == json) return shown;
  if (format == markdown || format == latex) {
    shown.tables.clear();
    for (const group_findings& found : result.groups) {
      for (io::result_table& rows : detail::paper_tables(found, options))
        shown.tables.emplace_back("", std::move(rows));
      shown.paragraphs.insert(shown.paragraphs.end(),
                              {answer_in_words(found), methods_in_words(found, options)});
    }
    return shown;
  }
  if (!options.preferences)
    std::erase_if(shown.tables, [](const auto& named) { return named.first == "preferences"; });
  if (format == table) {
    detail::blank_lone_systems(shown.tables[0].second, result.groups);
    for (const group_findings& found : result.groups)
      shown.notes.push_back({"answer", answer_in_words(found)});
    return shown;
  }
  // CSV has room for one table, so there the parameters become notes.
  std::erase_if(shown.tables, [](const auto& named) { return named.first == "parameters"; });
  for (const group_findings& found : result.groups)
    for (const auto& [name, value, se] : found.assessed.parameters)
      shown.notes.push_back({"parameter", fmt::format("{}{}: {} (se {})", found.prefix, name,
                                                      io::display(value, 4), io::display(se, 4))});
  return shown;
}

}  // namespace prefrank::workflow
