// Who picks the pairs in a job: one of our selectors with its options, or a selector of your own.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "prefrank/core/words.hpp"
#include "prefrank/experiment/listening_test.hpp"
#include "prefrank/select/adaptive.hpp"
#include "prefrank/select/any_selector.hpp"
#include "prefrank/select/bias_equalization.hpp"
#include "prefrank/select/merge_guarantees.hpp"
#include "prefrank/select/pair_balanced.hpp"
#include "prefrank/stopping/wald.hpp"
#include "prefrank/workflow/baseline_design.hpp"
#include "prefrank/workflow/job.hpp"

namespace prefrank::workflow {

enum class selector_kind : std::uint8_t {
  balanced,
  merge_random,
  merge_sorted,
  bias_equalization,
  adaptive
};
constexpr auto words_for(selector_kind /*any*/) {
  return std::array{"balanced", "merge-random", "merge-sorted", "bias-equalization", "adaptive"};
}

enum class duel_rule : std::uint8_t { hoeffding, wald };
constexpr auto words_for(duel_rule /*any*/) { return std::array{"hoeffding", "wald"}; }

/// What Merge-Rank's epsilon and delta are promised for.
enum class guarantee_scope : std::uint8_t { duel, ranking };
constexpr auto words_for(guarantee_scope /*any*/) { return std::array{"duel", "ranking"}; }

/// What `adaptive` works toward. `baseline` is a verdict on each system against one of them.
enum class test_aim : std::uint8_t { order, scores, baseline };
constexpr auto words_for(test_aim /*any*/) { return std::array{"order", "scores", "baseline"}; }

/// For our selectors. docs/selecting.md says which of them takes which.
struct selector_options {
  duel_rule rule = duel_rule::hoeffding;
  guarantee_scope guarantee = guarantee_scope::duel;
  std::optional<double> epsilon{};
  double delta = tolerance{}.delta;
  test_aim aim = test_aim::order;
  std::optional<double> precision{};
  std::string baseline{};  ///< This and the next two are for that aim. See comparison_design.
  double win_chance = comparison_design{}.win_chance;
  double power = comparison_design{}.power;

  /// If the aim is the baseline.
  [[nodiscard]] std::optional<baseline_design> design(std::size_t systems) const {
    if (aim != test_aim::baseline) return std::nullopt;
    return baseline_design{baseline, {win_chance, power, systems - 1}};
  }
};

class selector_choice {
 public:
  selector_choice(selector_kind kind = selector_kind::adaptive)
      : name_(word_of(kind)), kind_(kind) {}

  /// For a stopping rule of your own, give merge_rank{rule} or bias_equalization{rule}.
  template <selector Selector>
  selector_choice(std::string name, Selector select)
      : name_(std::move(name)), own_(any_selector::of(std::move(select))) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is(selector_kind kind) const { return kind_ == kind; }
  [[nodiscard]] bool merges() const {
    return is(selector_kind::merge_random) || is(selector_kind::merge_sorted);
  }

  [[nodiscard]] any_selector make(const selector_options& options, const name_table& systems,
                                  const aligned_prior& earlier = {}) const {
    using enum selector_kind;
    if (own_) return *own_;
    if (is(balanced)) return any_selector::of(pair_balanced{});
    if (const auto design = options.design(systems.size()); design && is(adaptive))
      return any_selector::of(design->selector_for(systems));
    if (is(adaptive))
      return any_selector::of(
          prefrank::adaptive{{options.aim == test_aim::scores ? aim::scores : aim::order,
                              earlier.scores, options.precision, earlier.components}});

    const tolerance promise{options.epsilon.value_or(tolerance{}.epsilon), options.delta};
    if (is(bias_equalization))
      return any_selector::of(prefrank::bias_equalization{hoeffding_rule{promise}});
    if (is(merge_sorted) && earlier.scores.empty())
      throw input_error("merge-sorted needs the earlier scores of " + option_named("prior"));
    const auto start = is(merge_sorted) ? earlier.scores : std::vector<double>{};
    const tolerance each_duel = options.guarantee == guarantee_scope::ranking
                                    ? whole_ranking(promise, systems.size())
                                    : per_duel(promise);
    if (options.rule == duel_rule::wald)
      return any_selector::of(merge_rank{wald_rule{each_duel}, start});
    return any_selector::of(merge_rank{hoeffding_rule{each_duel}, start});
  }

 private:
  std::string name_;
  std::optional<selector_kind> kind_;
  std::optional<any_selector> own_;
};

/// Throws input_error for an option that none of the selectors would use.
inline void check_selector_options(const std::vector<selector_choice>& chosen,
                                   const selector_options& options) {
  const auto any = [&](selector_kind kind) {
    return std::ranges::any_of(chosen, [&](const selector_choice& c) { return c.is(kind); });
  };
  const auto refuse = [](const char* first, const char* second, const char* whose) {
    throw input_error(option_named(first) + " and " + option_named(second) + " are for " + whose);
  };
  const bool merges = std::ranges::any_of(chosen, &selector_choice::merges);
  const selector_options usual;
  if ((options.precision || options.aim != usual.aim) && !any(selector_kind::adaptive))
    refuse("aim", "precision", "the adaptive selector");
  if (options.aim == test_aim::baseline) {
    if (options.baseline.empty())
      throw input_error(option_named("aim", "baseline") + " needs " +
                        option_named("baseline", "NAME"));
    if (options.precision)
      throw input_error(option_named("aim", "baseline") + " ends by its verdicts, and takes no " +
                        option_named("precision"));
    comparison_design{options.win_chance, options.power}.check();
  } else if (!options.baseline.empty() || options.win_chance != usual.win_chance ||
             options.power != usual.power) {
    throw input_error(option_named("baseline") + ", " + option_named("win_chance") + " and " +
                      option_named("power") + " are for " + option_named("aim", "baseline"));
  }
  if ((options.rule != usual.rule || options.guarantee != usual.guarantee) && !merges)
    refuse("rule", "guarantee", "merge-random and merge-sorted");
  if ((options.epsilon || options.delta != usual.delta) && !merges &&
      !any(selector_kind::bias_equalization))
    refuse("epsilon", "delta", "the merge selectors and bias-equalization");
}

/// The roster, less the pairs that the aim has no use for. Throws if the baseline is not on it.
inline roster roster_for(roster members, const selector_options& options) {
  if (options.aim != test_aim::baseline) return members;
  detail::check_baseline(options.baseline, members.systems);
  const system_id baseline = members.systems.id(options.baseline);
  for (system_id b = 0; b < members.systems.size(); ++b)
    for (system_id a = 0; a < b; ++a)
      if (a != baseline && b != baseline) members.excluded.push_back({a, b});
  return members;
}

/// Why the test has ended, or that it has not.
inline std::string state_of(listening_test<any_selector>& test) {
  const auto verdicts = test.selector().verdicts(test.state());
  const std::string so_far =
      verdicts.empty() ? ""
                       : ". Against the baseline, " + verdicts_in_words(verdicts, test.systems());
  switch (test.status()) {
    case test_status::running:
      return "it wants more votes" + so_far;
    case test_status::waiting:
      return "it is waiting for the trials that are out" + so_far;
    case test_status::budget_spent:
      return "the budget is spent; the selector had not met its aim" + so_far;
    case test_status::ran_out:
      return verdicts.empty()
                 ? "the selector needs pairs that share no utterance; it has not met its aim"
                 : "more votes cannot decide it; that needs more utterances, or more listeners" +
                       so_far;
    case test_status::done:
      break;
  }
  const auto order = test.selector().order();
  if (!order) return "the selector met its aim" + so_far;
  std::vector<std::string> names;
  for (const system_id id : *order) names.push_back(test.systems()[id]);
  return "the selector met its aim; best first: " + detail::listed(names, names.size()) +
         ". Systems that are nearly equal may stand in either order: " +
         "a ranking of the votes says which differ";
}

}  // namespace prefrank::workflow
