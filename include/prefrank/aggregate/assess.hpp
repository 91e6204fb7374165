// Ranks votes or ratings, with intervals and diagnostics. docs/ranking.md describes the method.
//
// An entry point of inference/.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "prefrank/aggregate/any_aggregator.hpp"
#include "prefrank/aggregate/counts.hpp"
#include "prefrank/aggregate/glm_with_prior.hpp"
#include "prefrank/aggregate/graded_glm.hpp"
#include "prefrank/core/on_use.hpp"
#include "prefrank/inference/assessment.hpp"
#include "prefrank/inference/method_notes.hpp"
#include "prefrank/inference/rating_pairing.hpp"
#include "prefrank/inference/vote_notes.hpp"

namespace prefrank {

struct assess_options {
  bool intervals = true;  ///< Without them, only the diagnostics of structure are made.
  bool cluster = true;    ///< Allow for listeners and utterances, where the votes name them.
  /// Replicates, to use the bootstrap in place of the formulas. An aggregator of your own gets 200.
  std::size_t bootstrap = 0;
  /// Past 1500 systems, only the gaps to this one are given their full covariance.
  std::string baseline{};
  std::uint64_t seed = 1;
  parallel_options parallel{};
  bool fixed_design = false;  ///< No vote steered the choice of pairs, so allow for no such bias.
};

namespace detail {

inline constexpr std::size_t usual_replicates = 200;

/// With no `data`, there are no intervals.
PREFRANK_ON_USE
assessment finish_assessment(linearised_fit& fit, const evidence* data,
                             const std::optional<bootstrap_plan>& bootstrap,
                             const assess_options& options, std::vector<note> notes) {
  dominance order;
  std::optional<score_errors> errors;
  if (data != nullptr && fit.ranked.scores.size() > 1) {
    order = dominance(fit.split);
    const system_id base = options.baseline.empty() ? 0 : fit.ranked.systems.id(options.baseline);
    errors.emplace(fit, *data,
                   score_errors::settings{order.anchor_weights(), bootstrap, base, options.seed,
                                          options.fixed_design, options.parallel.threads});
    note_method(fit.ranked.systems, *data, *errors, notes);
    if (bootstrap)
      notes.push_back({"bootstrap", "errors come from a bootstrap of " +
                                        counted(bootstrap->replicates, "replicate")});
  }
  assessment result(std::move(fit), std::move(order), std::move(errors));
  result.notes = std::move(notes);
  return result;
}

PREFRANK_ON_USE
linearised_fit fit_and_note_structure(const any_aggregator& aggregate, const vote_table& votes,
                                      bool with_errors, std::vector<note>& notes) {
  linearised_fit fit = aggregate.fit(votes, with_errors);
  note_components(fit.ranked, notes);
  if (fit.plain_likelihood || !fit.split.crossing.empty()) {
    note_unbeaten(fit.split, votes.systems, true, notes);
  } else {
    note_unbeaten(split_tally::by_strong_set(fit.split.within), votes.systems, false, notes);
  }
  if (fit.assumes_balance) note_imbalance(fit.split.within, fit.ranked, notes);
  return fit;
}

PREFRANK_ON_USE
assessment assess_unguided(const any_aggregator& aggregate, const vote_table& votes,
                           const assess_options& options) {
  const std::size_t replicates = options.bootstrap > 0 ? options.bootstrap : usual_replicates;
  const bool resamples = options.bootstrap > 0 || !aggregate.is_linearisable();
  if (options.intervals && resamples) bootstrap_plan::check(replicates, votes.systems.size());
  std::vector<note> notes;
  linearised_fit fit = fit_and_note_structure(aggregate, votes, options.intervals, notes);
  if (!options.intervals) return finish_assessment(fit, nullptr, {}, options, std::move(notes));

  evidence data;
  data.name_clusters(votes.rows);
  const auto note_votes = [&](const linearised_fit& plain) {
    note_poor_fit(plain, notes);
    note_cycle(plain.split.within, votes.systems, notes);
    if (data.named[0]) note_odd_listeners(plain, votes, *data.named[0], notes);
    if (fit.parameters.empty() || fit.parameters.back().name != position_effect)
      note_side_bias(plain, votes, notes);
  };
  if (fit.plain_likelihood) {
    note_votes(fit);
  } else {
    note_votes(bradley_terry{}.linearise(votes, true));
  }

  if (!options.cluster) data.ignore_effects();
  add_vote_rows(data, fit, votes);
  std::optional<bootstrap_plan> bootstrap;
  if (resamples)
    bootstrap = {aggregate,  &votes,       [&data](clustering by) { return data.clustered(by); },
                 replicates, options.seed, options.parallel};
  return finish_assessment(fit, &data, bootstrap, options, std::move(notes));
}

PREFRANK_ON_USE
assessment assess_unguided(const any_aggregator& aggregate, const rating_table& ratings,
                           const assess_options& options) {
  const paired_ratings found = paired(ratings);
  const rating_blocks& grouped = found.grouped;
  std::vector<note> notes;
  note_pairing(found, notes);
  linearised_fit fit = fit_and_note_structure(aggregate, implied_votes(ratings.systems, grouped),
                                              options.intervals, notes);
  if (!options.intervals) return finish_assessment(fit, nullptr, {}, options, std::move(notes));
  const auto order_alone = [&](const char* reason) {
    notes.push_back({"no_intervals", reason});
    return finish_assessment(fit, nullptr, {}, options, std::move(notes));
  };
  if (!aggregate.is_linearisable())
    return order_alone("intervals from ratings need an aggregator that offers linearise()");

  std::vector<double> ratings_of(ratings.systems.size());
  for (const rating& r : ratings.rows) ++ratings_of[r.system];
  std::vector<system_id> rated_once;
  for (system_id i = 0; i < ratings_of.size(); ++i)
    if (ratings_of[i] < 2) rated_once.push_back(i);
  if (rated_once.size() == ratings_of.size())
    return order_alone(
        "each system has only one number, which gives an order but no interval and no test; those "
        "need the single ratings");
  if (!rated_once.empty())
    notes.push_back({"rated_once", "rated only once, and so with no interval: " +
                                       names_of(rated_once, ratings.systems)});

  evidence data = rating_evidence(fit, grouped, found.how);
  if (data.count(0) == 1 && data.named[0]->loose.empty() && data.count(1) <= 1)
    return order_alone("one listener and one utterance allow no intervals");
  if (!options.cluster && data.cells() == clustering::both) data.ignore_effects();
  data.ratings_of = std::move(ratings_of);
  return finish_assessment(fit, &data, {}, options, std::move(notes));
}

/// A prior guides the scores and their order. Any prior can be wrong about one system, however well
/// it fits the others, so intervals and tests come from the votes or ratings alone.
template <class Table>
assessment assess_guided(const any_aggregator& aggregate, const Table& data,
                         const vote_table& votes, const assess_options& options) {
  ranking guided = aggregate(votes);
  assessment result = assess_unguided(*aggregate.unguided(), data, options);
  result.report(std::move(guided));
  result.notes.push_back(
      {"prior",
       "the prior guides the scores and their order; intervals and tests rest on the votes alone"});
  return result;
}

}  // namespace detail

PREFRANK_ON_USE
assessment assess(const any_aggregator& aggregate, const vote_table& votes,
                  const assess_options& options = {}) {
  return aggregate.unguided() != nullptr ? detail::assess_guided(aggregate, votes, votes, options)
                                         : detail::assess_unguided(aggregate, votes, options);
}

/// As fit_grades_if_any(), with a note that says which model it was.
template <std::invocable<bool> Fit>
assessment assess_grades_if_any(const vote_table& votes, Fit fit) {
  return fit_grades_if_any(votes, [&](bool grades) {
    assessment found = fit(grades);
    if (grades) {
      found.notes.push_back({"grades_fitted", "grades are fitted by a cumulative-link model"});
    } else if (has_grades(votes)) {
      found.notes.push_back(
          {"grades_by_sign",
           "grades count by their sign alone, because the graded model has no finite fit to them"});
    }
    return found;
  });
}

/// As the command would by default, under this link.
template <link_function Link>
assessment assess_as_given(const Link& link, const vote_table& votes,
                           const assess_options& options = {}) {
  return assess_grades_if_any(votes, [&](bool grades) {
    return grades ? assess(graded_glm<Link>{.link = link}, votes, options)
                  : assess(glm<Link>{link}, votes, options);
  });
}

/// Intervals come from the listeners and utterances, never from the number of derived pairs.
/// Without `cluster`, they come from the smallest units: one listener's ratings of one utterance.
PREFRANK_ON_USE
assessment assess(const any_aggregator& aggregate, const rating_table& ratings,
                  const assess_options& options = {}) {
  const bool guided = aggregate.unguided() != nullptr;
  detail::require(options.bootstrap == 0, "there is no bootstrap for ratings");
  if (options.intervals || guided)
    detail::require_systems_within(max_dense_systems, ratings.systems.size(),
                                   "a ranking of ratings with intervals or a prior");
  return guided ? detail::assess_guided(aggregate, ratings, implied_votes(ratings), options)
                : detail::assess_unguided(aggregate, ratings, options);
}

}  // namespace prefrank
