// How many listeners and utterances it takes to show that one system beats another.
#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "prefrank/experiment/comparison_plan.hpp"
#include "prefrank/workflow/inputs.hpp"

namespace prefrank::workflow {

struct panel_options {
  std::optional<std::size_t> utterances{};  ///< By default the pilot's, or as many as it takes.
  /// The most for one listener. By default, each hears every comparison on every utterance.
  std::optional<std::size_t> trials{};
};

struct comparison_plan_options {
  comparison_design design{};
  panel_options panel{};
};

namespace detail {

inline constexpr std::size_t usual_trials_each = 40;

inline std::size_t usual_utterances(const labelled_group& pilot) {
  constexpr std::size_t without_pilot = 20;
  const std::size_t named =
      std::max(pilot.data.votes.utterances.size(), pilot.data.ratings.utterances.size());
  return named > 1 ? named : without_pilot;
}

inline panel_effects effects_of(const labelled_group& pilot) {
  return pilot.data.ratings.rows.empty() ? effects_in(pilot.data.votes)
                                         : effects_in(pilot.data.ratings);
}

class comparison_planner {
 public:
  comparison_planner(const comparison_plan_options& options, const panel_effects& effects)
      : options_(options), effects_(effects) {}

  [[nodiscard]] std::optional<panel_size> on(std::size_t utterances) const {
    const std::size_t most =
        options_.panel.trials ? *options_.panel.trials / options_.design.comparisons : utterances;
    return plan_comparison(options_.design, effects_, utterances,
                           std::clamp<std::size_t>(most, 1, utterances));
  }

  /// From `start` up, the first number of utterances that is not the test's bottleneck: twice as
  /// many would not halve the votes.
  [[nodiscard]] std::size_t enough_utterances(std::size_t start) const {
    constexpr std::size_t most = 100'000;
    std::size_t count = start;
    for (; count < most; count += (count + 3) / 4) {
      const auto now = on(count);
      const auto doubled = on(2 * count);
      if (now && doubled && now->votes < 2 * doubled->votes) break;
    }
    return count < most ? count : start;
  }

  /// "31 listeners on 20 utterances (620 votes)".
  [[nodiscard]] std::string in_words(std::size_t utterances) const {
    const auto found = on(utterances);
    if (!found) return "over a million votes for each comparison";
    return fmt::format("{} on {} ({:.0f} votes)",
                       counted(static_cast<std::size_t>(found->listeners()), "listener"),
                       counted(utterances, "utterance"), all_votes(*found));
  }

  [[nodiscard]] double all_votes(const panel_size& panel) const {
    return panel.votes * static_cast<double>(options_.design.comparisons);
  }

 private:
  comparison_plan_options options_;
  panel_effects effects_;
};

inline void add_comparison_plan(const labelled_group& group, const panel_effects& effects,
                                const comparison_plan_options& options, job_result& output) {
  if (options.panel.trials.value_or(options.design.comparisons) < options.design.comparisons)
    throw input_error(option_named("trials") +
                      " must allow each listener a vote on every comparison");
  const std::size_t usual = usual_utterances(group);
  const std::size_t utterances =
      options.panel.utterances ? *options.panel.utterances
                               : comparison_planner(options, effects).enough_utterances(usual);
  comparison_plan_options kept = options;
  if (!options.panel.utterances && utterances > usual) {  // That is no reason for longer sessions.
    kept.panel.trials = options.panel.trials.value_or(usual * options.design.comparisons);
    group.into(output.notes)
        .push_back(
            {"more_utterances",
             fmt::format(
                 "more sentences help more than more listeners, so the plan has {} in place of {}",
                 utterances, usual)});
  }
  const comparison_planner planner(kept, effects);
  const auto found = planner.on(utterances);
  const auto cell = [&](auto value) {
    return found ? whole_votes(value(*found)) : io::table_cell{};
  };
  const auto comparisons = static_cast<double>(options.design.comparisons);
  const named_cells answer{
      {"listeners", cell([](const panel_size& p) { return p.listeners(); })},
      {"utterances", utterances},
      {"votes", cell([&](const panel_size& p) { return planner.all_votes(p); })}};
  named_cells cells = group.row();
  cells.insert(cells.end(), {{"win_chance", options.design.win_chance},
                             {"power", options.design.power},
                             {"comparisons", options.design.comparisons}});
  cells.insert(cells.end(), answer.begin(), answer.end());
  cells.insert(cells.end(),
               {{"votes_per_comparison", cell([](const panel_size& p) { return p.votes; })},
                {"votes_per_listener",
                 cell([&](const panel_size& p) { return p.votes_each * comparisons; })}});
  output.tables[0].second.add(std::move(cells));
  if (group.by.empty()) output.fields = answer;

  const note_sink notes = group.into(output.notes);
  if (!found) {
    notes.push_back({"too_few_utterances",
                     "no number of listeners is enough on " + counted(utterances, "utterance") +
                         ". With more sentences, it takes " +
                         planner.in_words(planner.enough_utterances(utterances))});
    return;
  }
  constexpr double weighty_share = 0.2;  // Of the variance that a test of 80% power may have.
  const std::array excess = found->excess(effects);
  if (utterances == options.panel.utterances.value_or(usual) && excess[1] > excess[0] &&
      excess[1] > weighty_share * (4 / found->votes + excess[0] + excess[1]))
    notes.push_back({"more_utterances",
                     "more sentences would help more than more listeners: the same power takes " +
                         planner.in_words(2 * utterances)});
}

inline note note_on_stopping_early() {
  return {"fixed_test",
          "this is a test of fixed length; " + option_named("aim", "baseline") +
              " stops each comparison once it is decided, and needs fewer votes on average"};
}

}  // namespace detail

/// For independent votes. The table is "plans". The fields "listeners", "utterances" and "votes"
/// repeat its answer.
inline job_result plan_comparisons(const comparison_plan_options& options) {
  using namespace detail;
  job_result output{{{"plans", {.decimals = 2}}}};
  add_comparison_plan({{}, ""}, {}, options, output);
  constexpr double modest_spread = 0.15;  // Two votes that share a listener then correlate by 0.01.
  const comparison_planner modest(options, {modest_spread, modest_spread});
  const std::size_t utterances =
      modest.enough_utterances(std::get<std::size_t>(output.fields[1].second));
  output.notes.push_back(
      {"independent_votes",
       fmt::format(
           "this takes votes as independent. Effects of listeners and utterances add to it: "
           "at a modest standard deviation of {} each, it takes {}. A pilot measures them",
           modest_spread, modest.in_words(utterances))});
  output.notes.push_back(note_on_stopping_early());
  return output;
}

/// With the pilot's effects of listeners and utterances, and its share of ties.
inline job_result plan_comparisons(const io::dataset& pilot,
                                   const comparison_plan_options& options) {
  using namespace detail;
  constexpr std::size_t trusted_clusters = 10;
  options.design.check();
  job_result output{{{"plans", {.decimals = 2}}}};
  for (const labelled_group& group : usable_groups(pilot, output.notes)) {
    const panel_effects effects = effects_of(group);
    add_comparison_plan(group, effects, options, output);
    const id_names& names = group.data.ratings.rows.empty()
                                ? static_cast<const id_names&>(group.data.votes)
                                : group.data.ratings;
    const auto describe = [&](const std::optional<double>& spread, std::size_t count,
                              const char* noun) {
      group.into(output.notes)
          .push_back(
              {"pilot_effects",
               spread ? fmt::format(
                            "the effects of the pilot's {} have a standard deviation of {:.2f}{}",
                            counted(count, noun), *spread,
                            count < trusted_clusters ? "; from so few, that is only a rough guess"
                                                     : "")
                      : fmt::format("the pilot does not tell its {}s apart, so the plan leaves "
                                    "their effects out",
                                    noun)});
    };
    describe(effects.listener_spread, names.listeners.size(), "listener");
    describe(effects.utterance_spread, names.utterances.size(), "utterance");
  }
  if (pilot.kind == io::data_kind::ratings)
    output.notes.push_back(
        {"derived_votes", "effects on ratings are only a rough guide to those on votes"});
  output.notes.push_back(note_on_stopping_early());
  return output;
}

}  // namespace prefrank::workflow
