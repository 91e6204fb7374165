// Everything that a ranking finds in one group of votes or ratings. Tables, text and figures are
// all made from this.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "prefrank/inference/preferences.hpp"
#include "prefrank/io/history.hpp"
#include "prefrank/workflow/baseline_design.hpp"
#include "prefrank/workflow/ranking/options.hpp"

namespace prefrank::workflow {

struct group_findings {
  assessment assessed;
  std::string prefix{};  ///< Names the group in a sentence, where groups are kept apart.
  std::string model{};
  bool graded = false;  ///< Whether the votes have grades.
  bool has_mean_grades =
      false;           ///< Whether those of any group do, since groups share their tables.
  double answers = 0;  ///< Votes, or ratings.
  std::size_t listeners = 0;
  std::size_t utterances = 0;
  std::vector<rank_interval> rank_bounds{};  ///< This and the next two are by system id.
  std::vector<interval> means{};             ///< Empty unless the data are ratings.
  std::vector<difference> gaps{};            ///< To the baseline, if there is one.
  std::optional<system_id> baseline{};
  std::vector<difference> pairs{};  ///< All of them, if they are few or were asked for.
  /// In the order of the ranking. The baseline, or else the worse system, is b.
  std::vector<pair_preference> preferences{};
  std::optional<baseline_design> design{};    ///< If the test stopped by its verdicts.
  std::vector<comparison_result> verdicts{};  ///< Then by system id, the baseline's unused.

  [[nodiscard]] const ranking& ranked() const { return assessed.ranked; }
  [[nodiscard]] const std::string& name(system_id i) const { return ranked().systems[i]; }
  [[nodiscard]] bool rated() const { return !means.empty(); }

  /// By system id: whether no comparison joins it to another, so that its rank and score mean
  /// nothing.
  [[nodiscard]] std::vector<bool> alone() const {
    std::vector<std::size_t> size(ranked().components());
    for (const std::uint32_t c : ranked().component) ++size[c];
    std::vector<bool> lone;
    lone.reserve(ranked().component.size());
    for (const std::uint32_t c : ranked().component) lone.push_back(size[c] == 1);
    return lone;
  }

  /// The comparisons of a design that have no verdict.
  [[nodiscard]] std::size_t undecided() const {
    const auto count =
        std::ranges::count(verdicts, verdict::undecided, &comparison_result::verdict);
    return verdicts.empty() ? 0 : static_cast<std::size_t>(count) - 1;  // Less the baseline.
  }

  /// The note of this kind, if one was made.
  [[nodiscard]] const note* noted(std::string_view code) const {
    const auto found = std::ranges::find(assessed.notes, code, &note::code);
    return found == assessed.notes.end() ? nullptr : &*found;
  }
};

namespace detail {

/// Up to here, all pairs take no time, and are worked out unasked.
inline constexpr std::size_t most_systems_unasked = 100;

inline assessment assess_group(const io::data_group& group, const std::optional<prior>& earlier,
                               const rank_options& options) {
  const bool rated = !group.ratings.rows.empty();
  if (rated && (options.ties == tie_rule::model || options.position))
    throw input_error(option_named("ties", "model") + " and " + option_named("position") +
                      " need votes, and these are ratings");
  const auto fit = [&](bool grades) {
    const any_aggregator aggregate = options.model.make({earlier, grades, options.position});
    const assess_options how{options.intervals,   options.cluster,
                             options.bootstrap,   options.baseline,
                             options.seed,        options.control.stage("bootstrap"),
                             options.fixed_design};
    return rated ? assess(aggregate, group.ratings, how) : assess(aggregate, group.votes, how);
  };
  if (options.ties == tie_rule::model) return fit(true);
  if (!options.ties && options.model.has_link()) return assess_grades_if_any(group.votes, fit);
  assessment by_sign = fit(false);
  if (has_grades(group.votes))
    by_sign.notes.push_back({"grades_by_sign", "grades count by their sign alone"});
  return by_sign;
}

/// Reads the votes as the test did, in the order of their trials.
inline void add_verdicts(group_findings& found, const io::data_group& group,
                         const baseline_design& design, std::uint64_t seed) {
  const roster members{group.votes.systems, group.votes.utterances};
  test_state state(members.systems.size());
  for (const event& e : io::log_of(group, members, std::nullopt, seed).events) state.apply(e);
  found.design = design;
  found.verdicts.resize(members.systems.size());
  for (const comparison_result& c : design.selector_for(members.systems).verdicts(state)) {
    found.verdicts[c.system] = c;
    if (c.votes > 0)
      found.assessed.report_sequential(c.system, members.systems.id(design.baseline), c.p);
  }
  found.assessed.notes.push_back(
      {"sequential_test", "the test stops each comparison with " + design.baseline +
                              " at its verdict, and the p-values allow for that. A test that stops "
                              "early overstates the difference a little"});
  if (const std::size_t open = found.undecided(); open > 0)
    found.assessed.notes.push_back(
        {"unfinished_test", "the test has left " + counted(open, "comparison") + " undecided"});
}

inline std::vector<pair_preference> ordered_preferences(const group_findings& found,
                                                        const vote_table& votes,
                                                        const rank_options& options) {
  auto pairs =
      preferences_of(votes, found.has_mean_grades, options.cluster, options.control.threads);
  if (!options.intervals)
    for (pair_preference& p : pairs) p.mean_grade = {p.mean_grade.estimate};
  // A system that is in every pair serves as a reference, and so stands where a baseline would.
  std::optional<system_id> second = found.baseline;
  for (const system_id i : {pairs.front().a, pairs.front().b})
    if (!second && pairs.size() > 1 &&
        std::ranges::all_of(pairs, [i](const auto& p) { return p.a == i || p.b == i; }))
      second = i;
  std::vector<std::size_t> place(votes.systems.size());
  for (std::size_t k = 0; const system_id i : found.ranked().order()) place[i] = k++;
  if (second) place[*second] = place.size();
  for (pair_preference& p : pairs)
    if (place[p.a] > place[p.b]) p = p.turned();
  std::ranges::sort(pairs, {},
                    [&](const pair_preference& p) { return std::pair{place[p.a], place[p.b]}; });
  return pairs;
}

/// `graded` says whether any group has grades.
inline group_findings find_in(const labelled_group& group, const std::optional<prior>& earlier,
                              bool graded, const rank_options& options) {
  const io::data_group& data = group.data;
  group_findings found{assess_group(data, earlier, options), group.prefix(), options.model.name()};
  const bool rated = !data.ratings.rows.empty();
  const id_names& names = rated ? static_cast<const id_names&>(data.ratings) : data.votes;
  found.graded = graded && has_grades(data.votes);
  found.has_mean_grades = graded;
  found.answers = rated ? static_cast<double>(data.ratings.rows.size()) : data.votes.total();
  const auto count_named = [&](const auto& rows) {
    std::vector<bool> listeners(names.listeners.size());
    std::vector<bool> utterances(names.utterances.size());
    for (std::size_t k = 0; k < rows.size() && listeners.size() + utterances.size() > 0; ++k) {
      if (rows[k].listener < listeners.size()) listeners[rows[k].listener] = true;
      if (rows[k].utterance < utterances.size()) utterances[rows[k].utterance] = true;
    }
    found.listeners =
        static_cast<std::size_t>(std::count(listeners.begin(), listeners.end(), true));
    found.utterances =
        static_cast<std::size_t>(std::count(utterances.begin(), utterances.end(), true));
  };
  if (rated) {
    count_named(data.ratings.rows);
  } else {
    count_named(data.votes.rows);
  }
  if (const auto design = baseline_design::from_text(data.design);
      design && design->baseline == options.baseline)
    add_verdicts(found, data, *design, options.seed);

  const assessment& assessed = found.assessed;
  const bool few = names.systems.size() <= most_systems_unasked;
  found.rank_bounds = assessed.rank_intervals();
  if (rated && options.intervals) {
    found.means = mean_ratings(data.ratings, options.cluster, options.control.threads);
  } else {
    for (const double mean : data.ratings.means()) found.means.push_back({mean});
  }
  if (!options.baseline.empty()) {
    found.baseline = names.systems.id(options.baseline);
    found.gaps = assessed.against(*found.baseline);
  }
  if (options.pairs || (few && assessed.has_intervals())) found.pairs = assessed.all_pairs();
  const bool draws = !options.plot.empty() || !options.report.empty();
  if (!rated && (few || options.preferences || draws))
    found.preferences = ordered_preferences(found, data.votes, options);
  if (assessed.has_intervals() && (few || options.pairs) && !found.design)
    found.assessed.notes.push_back(
        {"pairs_that_differ",
         fmt::format("pairs that differ, allowing for multiple comparisons (Holm, 5%): {} of {}",
                     std::ranges::count_if(found.pairs, &difference::differs), found.pairs.size()) +
             (options.pairs ? message() : "; " + option_named("pairs") + " lists them")});
  return found;
}

}  // namespace detail
}  // namespace prefrank::workflow
