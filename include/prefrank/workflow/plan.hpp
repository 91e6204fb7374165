// How many votes a ranking will need, from a guess of how far apart its systems are, or from a
// pilot. plan_comparisons.hpp plans a test of a few pairs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "prefrank/experiment/plan.hpp"
#include "prefrank/workflow/inputs.hpp"
#include "prefrank/workflow/plan_comparisons.hpp"
#include "prefrank/workflow/selector_choice.hpp"
#include "prefrank/workflow/vote_sources.hpp"

namespace prefrank::workflow {

struct plan_options {
  accuracy_measure measure = prefrank::plan_options{}.measure;
  double target = prefrank::plan_options{}.target;
  std::vector<selector_choice> selectors{selector_kind::adaptive, selector_kind::balanced};
  selector_options selecting{};  ///< Its aim follows from the measure, and it has no precision.
  panel_options panel{};
  std::size_t batch = 1;
  std::uint64_t seed = 1;
  job_control control{};
};

struct guessed_systems {
  std::size_t count = 0;
  /// The standard deviation of their BTL scores. At 0.6, listeners agree with a pair's majority
  /// about 65% of the time, as in published tests of voice conversion.
  double spread = 0.6;
};

namespace detail {

inline void add_plans(const possible_truths& truths, const labelled_group& group,
                      const panel_effects& effects, const plan_options& options,
                      job_result& output) {
  selector_options settings = options.selecting;
  settings.aim = selector_options{}.aim;
  settings.precision.reset();
  check_selector_options(options.selectors, settings);
  if (options.measure != accuracy_measure::srcc) settings.aim = test_aim::scores;

  const std::size_t systems = truths.front().size();
  const std::size_t trials = options.panel.trials.value_or(usual_trials_each);
  std::size_t utterances = options.panel.utterances.value_or(usual_utterances(group));
  if (options.measure == accuracy_measure::precision) {
    // The utterances alone would give the precision with so many. Twice that leaves room for votes.
    const double fewest =
        2 * std::pow(math::z_975 * effects.utterance_spread.value_or(0) / options.target, 2);
    if (!options.panel.utterances)
      utterances = std::max(utterances, static_cast<std::size_t>(2 * fewest));
    if (static_cast<double>(utterances) <= fewest)
      throw input_error(
          fmt::format("{}no number of listeners gives that precision on {}, since "
                      "utterances differ too much; use about {:.0f}",
                      group.prefix(), counted(utterances, "utterance"), 2 * fewest));
  }
  for (const selector_choice& chosen : options.selectors) {
    if (chosen.is(selector_kind::merge_sorted))
      throw input_error("plan has no prior for merge-sorted; use merge-random");
    const vote_plan found =
        plan_votes(truths, chosen.make(settings, name_table::numbered("", systems)),
                   {options.measure, options.target, options.batch, options.seed,
                    options.control.stage(chosen.name()), effects, utterances, trials});
    named_cells cells = group.row();
    cells.insert(cells.end(),
                 {{"selector", chosen.name()},
                  {"systems", systems},
                  {"measure", word_of(options.measure)},
                  {"target", options.target},
                  {"votes", found.votes ? whole_votes(*found.votes) : io::table_cell{}},
                  {"listeners",
                   found.votes ? whole_votes(std::ceil(*found.votes / static_cast<double>(trials)))
                               : io::table_cell{}}});
    if (options.measure == accuracy_measure::precision)
      cells.emplace_back("utterances", utterances);
    output.tables[0].second.add(std::move(cells));
    if (!found.votes)
      group.into(output.notes)
          .push_back({"target_missed",
                      fmt::format("{} did not reach the target: {} was {:.4f} after {:.0f} votes",
                                  chosen.name(), word_of(options.measure), found.last.accuracy,
                                  found.last.votes)});
  }
}

inline note note_on_average(const plan_options& options, bool with_effects) {
  return {"on_average",
          fmt::format("the target is met on average, by simulated {}, with {} from each listener",
                      with_effects ? "votes with the pilot's effects of listeners and utterances"
                                   : "independent votes",
                      counted(options.panel.trials.value_or(usual_trials_each), "vote"))};
}

}  // namespace detail

/// The table is "plans".
inline job_result plan(const guessed_systems& systems, const plan_options& options = {}) {
  job_result output{{{"plans", {}}}};
  detail::add_plans(normal_truths(systems.count, systems.spread, options.seed), {{}, ""}, {},
                    options, output);
  output.notes.push_back(
      {"assumed_spread", fmt::format("assumes BTL scores with a standard deviation of {}; closer "
                                     "systems need more votes, so set ",
                                     systems.spread) +
                             option_named("spread") + " or give a pilot"});
  output.notes.push_back(detail::note_on_average(options, false));
  return output;
}

inline job_result plan(const io::dataset& pilot, const plan_options& options = {}) {
  using namespace detail;
  constexpr double trusted_reliability = 0.8;
  job_result output{{{"plans", {}}}};
  const auto groups = usable_groups(pilot, output.notes);
  for (const labelled_group& group : groups) require_plan_size(group.data.systems().size());
  bool with_effects = false;
  for (const labelled_group& group : groups) {
    const auto [truths, reliability] =
        group.data.ratings.rows.empty()
            ? truths_from(group.data.votes, options.seed)
            : truths_from(comparable_ratings(group.data.ratings, output.notes), options.seed);
    const panel_effects effects =
        options.measure == accuracy_measure::precision ? effects_of(group) : panel_effects{};
    with_effects = with_effects || effects.listener_spread || effects.utterance_spread;
    add_plans(truths, group, effects, options, output);
    if (reliability < trusted_reliability)
      group.into(output.notes)
          .push_back(
              {"small_pilot",
               fmt::format("the pilot is small: {:.0f}% of the spread of its scores is noise, so a "
                           "target for SRCC or LCC may need several times more or fewer votes",
                           100 * (1 - reliability))});
  }
  if (pilot.kind == io::data_kind::ratings)
    output.notes.push_back(
        {"derived_votes",
         "votes derived from ratings are more decisive than real ones: expect to need more"});
  output.notes.push_back(
      {"fresh_test", "the figures are for a fresh test, without the pilot's votes"});
  output.notes.push_back(note_on_average(options, with_effects));
  return output;
}

}  // namespace prefrank::workflow
