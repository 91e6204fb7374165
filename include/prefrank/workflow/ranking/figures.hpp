// A ranking's figures, as SVG.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "prefrank/report/heat_map.hpp"
#include "prefrank/report/interval_chart.hpp"
#include "prefrank/report/preference_bars.hpp"
#include "prefrank/workflow/ranking/paper_tables.hpp"

namespace prefrank::workflow {

/// Of one group, in one figure.
inline constexpr std::size_t most_figure_rows = 100;

/// What a paper would show of such data.
inline plot_kind usual_plot(const group_findings& found) {
  if (found.rated()) return plot_kind::means;
  if (!detail::are_few(detail::shown_preferences(found))) return plot_kind::scores;
  return found.graded ? plot_kind::means : plot_kind::preferences;
}

namespace detail {

inline void add_row(io::interval_chart& chart, std::string name, const interval& value) {
  chart.names.push_back(std::move(name));
  chart.values.push_back({value.lower, value.estimate, value.upper});
}

template <class Item>
std::vector<Item> first_rows(std::vector<Item> all) {
  all.resize(std::min(all.size(), most_figure_rows));
  return all;
}

inline std::string preferences_svg(std::span<const group_findings> groups) {
  io::preference_bars chart;
  for (const group_findings& found : groups)
    for (const pair_preference& p : first_rows(shown_preferences(found))) {
      chart.left.push_back(found.prefix + found.name(p.a));
      chart.right.push_back(found.name(p.b));
      chart.votes.push_back({p.wins, p.ties, p.losses});
    }
  return to_svg(chart);
}

inline std::string means_svg(std::span<const group_findings> groups) {
  io::interval_chart chart{"Mean rating" + with_interval(groups[0])};
  for (const group_findings& found : groups) {
    std::vector<system_id> order =
        found.rated() ? found.ranked().order() : std::vector<system_id>{};
    std::erase_if(order, [&](system_id i) { return std::isnan(found.means[i].estimate); });
    std::ranges::sort(
        order, {}, [&](system_id i) { return std::pair{-found.means[i].estimate, found.name(i)}; });
    for (const system_id i : first_rows(order))
      add_row(chart, found.prefix + found.name(i), found.means[i]);
    if (!found.has_mean_grades) continue;
    const auto pairs = first_rows(shown_preferences(found));
    const bool one_reference = groups.size() == 1 && share_second_system(pairs);
    chart.axis_label =
        "CMOS" + (one_reference ? " against " + io::short_label(found.name(pairs[0].b)) : "") +
        with_interval(found);
    chart.marks_zero = true;
    for (const pair_preference& p : pairs)
      add_row(chart,
              found.prefix + found.name(p.a) + (one_reference ? "" : " vs " + found.name(p.b)),
              p.mean_grade);
  }
  return to_svg(chart);
}

inline std::string scores_svg(std::span<const group_findings> groups) {
  io::interval_chart chart{"Score" + with_interval(groups[0])};
  for (const group_findings& found : groups) {
    const std::vector<bool> alone = found.alone();
    std::vector<system_id> order = found.ranked().order();
    std::erase_if(order, [&](system_id i) { return alone[i]; });
    const auto& component = found.ranked().component;
    const bool parts = !order.empty() && component[order.front()] != component[order.back()];
    for (const system_id i : first_rows(order))
      add_row(chart,
              found.prefix + found.name(i) +
                  (parts ? fmt::format(" (component {})", component[i] + 1) : ""),
              found.assessed.score(i));
  }
  if (std::ranges::any_of(chart.values,
                          [](const auto& v) { return std::isinf(v[0]) || std::isinf(v[2]); }))
    chart.axis_label += " (dashed: no bound)";
  return to_svg(chart);
}

/// The share of votes that each system won from each other one, and their numbers if those vary.
inline std::string heat_maps_svg(const group_findings& found) {
  constexpr std::size_t most_systems = 40;  // More leave no room for the numbers.
  std::vector<system_id> ids = found.ranked().order();
  ids.resize(std::min(ids.size(), most_systems));
  std::vector<std::string> names;
  names.reserve(ids.size());
  for (const system_id i : ids) names.push_back(found.name(i));
  const std::size_t n = ids.size();
  std::vector<double> won(n * n);
  const auto place = [&](system_id i) {
    return static_cast<std::size_t>(std::ranges::find(ids, i) - ids.begin());
  };
  for (const pair_preference& p : found.preferences)
    if (const std::size_t a = place(p.a), b = place(p.b); a < n && b < n) {
      won[a * n + b] = p.wins + p.ties / 2;
      won[b * n + a] = p.losses + p.ties / 2;
    }
  const auto votes = [&](std::size_t a, std::size_t b) { return won[a * n + b] + won[b * n + a]; };
  double fewest = math::infinity;
  double most = 0;
  for (std::size_t b = 0; b < n; ++b)
    for (std::size_t a = 0; a < b; ++a) {
      fewest = std::min(fewest, votes(a, b));
      most = std::max(most, votes(a, b));
    }
  const double side = std::max(22 * static_cast<double>(n), 400.0);
  std::string svg = to_svg(io::heat_map{
      std::string("Votes won by the row, %") + (fewest > 0 ? "" : " (grey: no votes)"), names,
      [&](std::size_t a, std::size_t b) { return 100 * won[a * n + b] / votes(a, b); }, 0, 100,
      true, side, true});
  if (most > 1.1 * fewest)
    svg += to_svg(io::heat_map{"Votes for each pair", names, votes, 0, most, false, side, true});
  return svg;
}

}  // namespace detail

/// All groups in one figure, with no title, since a paper has a caption. Throws input_error if the
/// data have nothing of that kind.
inline std::string figure_svg(std::span<const group_findings> groups, plot_kind kind) {
  if (kind == plot_kind::scores) return detail::scores_svg(groups);
  if (kind == plot_kind::preferences && groups[0].rated())
    throw input_error(option_named("plot_kind", "preferences") +
                      " needs votes, and these are ratings");
  if (kind == plot_kind::preferences) return detail::preferences_svg(groups);
  if (std::ranges::none_of(groups, [](const auto& found) { return found.rated() || found.graded; }))
    throw input_error(option_named("plot_kind", "means") + " needs ratings or graded votes");
  return detail::means_svg(groups);
}

}  // namespace prefrank::workflow
