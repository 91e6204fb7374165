// Compares selectors on replayed votes, or on votes derived from ratings. The truth is the model
// on all votes, or on the exact expected votes.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "prefrank/experiment/comparison_plan.hpp"
#include "prefrank/experiment/fit_epsilon.hpp"
#include "prefrank/workflow/inputs.hpp"
#include "prefrank/workflow/scoring_model.hpp"
#include "prefrank/workflow/selector_choice.hpp"
#include "prefrank/workflow/vote_sources.hpp"

namespace prefrank::workflow {

/// Whose final fit uses the prior.
enum class prior_use : std::uint8_t { adaptive, all, none };
constexpr auto words_for(prior_use /*any*/) { return std::array{"adaptive", "all", "none"}; }

struct simulate_options {
  std::vector<std::size_t> budgets{};  ///< A test against a baseline needs none.
  /// If none is given: all of ours, or against a baseline, `adaptive` alone.
  std::vector<selector_choice> selectors{};
  selector_options selecting{};
  scoring_model model{};
  prior_input prior{};
  prior_use prior_fit = prior_use::adaptive;
  vote_scale scale = derived_options{}.scale;
  std::size_t repeats = 100;
  std::size_t batch = 1;  ///< Trials pending at once.
  std::uint64_t seed = 1;
  job_control control{};

  [[nodiscard]] bool fits_prior(const selector_choice& chosen) const {
    return prior_fit == prior_use::all ||
           (prior_fit == prior_use::adaptive && chosen.is(selector_kind::adaptive));
  }
};

namespace detail {

/// "done", or "done 93%, budget spent 7%".
inline std::string endings(const simulation_result& result) {
  std::vector<std::string> parts;
  for (const auto status : {test_status::done, test_status::budget_spent, test_status::ran_out}) {
    const double share = result.share(status);
    if (share == 1) return std::string(to_string(status));
    if (share > 0) parts.push_back(fmt::format("{} {:.0f}%", to_string(status), 100 * share));
  }
  return listed(parts);
}

/// One group's data, ready for any selector.
class group_simulation {
 public:
  group_simulation(const io::data_group& group, std::optional<prior> earlier,
                   const simulate_options& options, const note_sink& notes)
      : options_(&options),
        prior_(std::move(earlier)),
        source_(make_source(group, options.scale, notes)),
        truth_(options.model.make_for_any_votes()(source_.population())) {
    const name_table systems = source_.participants().systems;
    if (truth_.components() > 1)
      notes.push_back({"disconnected",
                       fmt::format("LCC and SRCC are means over {} components that no vote joins",
                                   truth_.components())});
    if (prior_) {
      earlier_ = prior_->aligned_to(systems);
    } else if (std::ranges::any_of(options.selectors,
                                   [](auto& c) { return c.is(selector_kind::merge_sorted); })) {
      const rating_table& ratings = group.ratings;
      earlier_.scores = ratings.rows.empty()
                            ? truth_.scores
                            : prior{ratings.systems, ratings.means()}.scores_of(systems);
      notes.push_back({"best_case_start",
                       "with no " + option_named("prior") +
                           ", merge-sorted starts from the order of the full data: its best case"});
    }
  }

  /// Calls take(result, Merge-Rank's epsilon) for each budget.
  void run(const selector_choice& chosen, const auto& take) const {
    const std::set<std::size_t> budgets(options_->budgets.begin(), options_->budgets.end());
    const any_aggregator aggregate =
        options_->model.make_for_any_votes(options_->fits_prior(chosen) ? prior_ : std::nullopt);
    selector_options settings = options_->selecting;
    const auto with_epsilon = [&](std::optional<double> epsilon) {
      settings.epsilon = epsilon;
      const bool informed = prior_ || chosen.is(selector_kind::merge_sorted);
      return chosen.make(settings, truth_.systems, informed ? earlier_ : aligned_prior{});
    };
    const auto plan = [&](std::vector<std::size_t> some) {
      return simulation_options{std::move(some), options_->repeats, options_->batch, options_->seed,
                                options_->control.stage(chosen.name())};
    };
    const auto run_at = [&](std::vector<std::size_t> some, std::optional<double> epsilon) {
      for (const simulation_result& result : prefrank::simulate(
               source_, with_epsilon(epsilon), aggregate, truth_, plan(std::move(some))))
        take(result, chosen.merges() && epsilon ? io::table_cell{*epsilon} : io::table_cell{});
    };
    if (!chosen.merges() || settings.epsilon || settings.guarantee == guarantee_scope::ranking) {
      run_at({budgets.begin(), budgets.end()}, settings.epsilon);
      return;
    }
    for (const std::size_t budget : budgets)
      run_at({budget}, fit_epsilon(source_, with_epsilon, budget, tolerance{}.epsilon, plan({})));
  }

  [[nodiscard]] const name_table& systems() const { return truth_.systems; }

 private:
  const simulate_options* options_;
  std::optional<prior> prior_;
  any_source source_;
  ranking truth_;
  aligned_prior earlier_;
};

/// For each system: the share of the runs with each verdict, and the votes that it rested on.
inline void add_verdicts(const simulation_result& result, const name_table& systems,
                         const named_cells& start, io::result_table& table) {
  for (std::size_t k = 0; k < result.runs[0].verdicts.size(); ++k) {
    named_cells cells = start;
    cells.emplace_back("name", systems[result.runs[0].verdicts[k].system]);
    const auto mean_of = [&](auto measure) {
      return result.of([&](const run_result& r) { return measure(r.verdicts[k]); }).mean;
    };
    for (const verdict v :
         {verdict::better, verdict::worse, verdict::no_difference, verdict::undecided})
      cells.emplace_back(io::keyword(word_of(v)), mean_of([v](const comparison_result& c) {
                           return c.verdict == v ? 1.0 : 0.0;
                         }));
    cells.emplace_back("votes", whole_votes(mean_of([](const comparison_result& c) {
                         return static_cast<double>(c.votes);
                       })));
    table.add(std::move(cells));
  }
}

inline simulate_options with_defaults(simulate_options options) {
  using enum selector_kind;
  const bool ends_itself = options.selecting.aim == test_aim::baseline;
  if (options.selectors.empty() && !ends_itself)
    options.selectors = {balanced, merge_random, merge_sorted, bias_equalization, adaptive};
  if (options.selectors.empty()) options.selectors = {adaptive};
  if (!options.budgets.empty()) return options;
  if (!ends_itself ||
      !std::ranges::all_of(options.selectors, [](auto& c) { return c.is(adaptive); }))
    throw input_error("simulate needs " + option_named("budget") + ": the numbers of votes to try");
  options.budgets = {no_budget};
  return options;
}

}  // namespace detail

/// The tables are "results" and, against a baseline, "verdicts".
inline job_result simulate(const io::dataset& data, const simulate_options& given) {
  using namespace detail;
  const simulate_options options = with_defaults(given);
  io::result_table verdicts;
  check_selector_options(options.selectors, options.selecting);
  job_result output{{{"results", {.decimals = 4}}}};
  const auto groups = usable_groups(data, output.notes);
  for (const labelled_group& group : groups) require_test_size(group.data.systems().size());
  const auto earlier = options.prior.load(data, output.notes);
  if (earlier &&
      std::ranges::any_of(options.selectors, [&](auto& c) { return options.fits_prior(c); }))
    output.notes.push_back(
        {"prior", std::string("the prior also serves the final fit of ") +
                      (options.prior_fit == prior_use::all ? "every selector" : "adaptive")});

  for (const labelled_group& group : groups) {
    const note_sink notes = group.into(output.notes);
    const group_simulation simulation(group.data, earlier, options, notes);
    for (const selector_choice& chosen : options.selectors)
      simulation.run(chosen, [&](const simulation_result& result, const io::table_cell& epsilon) {
        named_cells cells = group.row();
        cells.insert(cells.end(),
                     {{"selector", chosen.name()},
                      {"budget", result.budget == no_budget ? io::table_cell{} : result.budget}});
        add_verdicts(result, simulation.systems(), cells, verdicts);
        add_accuracy(cells, result);
        cells.insert(cells.end(), {{"epsilon", epsilon}, {"ended", endings(result)}});
        output.tables[0].second.add(std::move(cells));
        if (const double closed = result.closed_pairs().mean; closed > 0)
          notes.push_back(
              {"ran_out",
               fmt::format("{}{}: {:.2f} pairs a run ran out of recorded votes", chosen.name(),
                           result.budget == no_budget ? "" : fmt::format(" at {}", result.budget),
                           closed)});
      });
    const auto design = options.selecting.design(simulation.systems().size());
    if (design && group.data.ratings.rows.empty())
      notes.push_back({"replayed_verdicts",
                       "every run draws on the same recorded votes, so the shares of verdicts are "
                       "a power only if those are many times more than a run needs"});
    if (design)
      notes.push_back(
          {"fixed_test",
           fmt::format("a fixed test of the same size and power takes {:.0f} independent votes",
                       static_cast<double>(design->each.comparisons) *
                           plan_comparison(design->each, {}, 1, 1).value_or(panel_size{}).votes)});
  }
  if (!verdicts.rows.empty())
    output.tables.emplace(output.tables.begin(), "verdicts", std::move(verdicts));
  return output;
}

}  // namespace prefrank::workflow
