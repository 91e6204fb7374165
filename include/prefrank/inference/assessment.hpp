// A ranking with its 95% intervals.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "prefrank/core/distributions.hpp"
#include "prefrank/core/note.hpp"
#include "prefrank/core/on_use.hpp"
#include "prefrank/inference/difference.hpp"
#include "prefrank/inference/dominance.hpp"
#include "prefrank/inference/rank_intervals.hpp"
#include "prefrank/inference/score_errors.hpp"

namespace prefrank {

class assessment {
 public:
  ranking ranked;
  std::vector<model_parameter> parameters;
  std::vector<note> notes;  ///< The method and the diagnostics, in plain words.

  /// With no errors, every interval is unbounded.
  assessment(linearised_fit fit, detail::dominance order,
             std::optional<detail::score_errors> errors)
      : ranked(std::move(fit.ranked)),
        parameters(std::move(fit.parameters)),
        measured_(ranked.scores),
        chance_(std::move(fit.chance)),
        order_(std::move(order)),
        errors_(std::move(errors)),
        members_(detail::group_positions(ranked.scores.size(), ranked.components(),
                                         [&](system_id i) { return ranked.component[i]; })) {}

  /// Reports these scores, which a prior has guided, in place of the votes' own. Errors and tests
  /// still rest on the votes alone, and each interval is extended to hold what is reported.
  void report(ranking guided) { ranked = std::move(guided); }

  /// For a test that stopped as its votes came in: this adjusted p-value replaces that of one look.
  void report_sequential(system_id a, system_id b, double adjusted_p) {
    sequential_[pair_index(a, b)] = adjusted_p;
  }

  [[nodiscard]] bool has_intervals() const { return errors_.has_value(); }

  /// The standard deviations of a listener's and of an utterance's effect on one system's score.
  /// Zero where the data name none.
  [[nodiscard]] std::array<double, 2> effect_spreads() const {
    if (!errors_) return {};
    return {std::sqrt(errors_->effect_variances()[0]), std::sqrt(errors_->effect_variances()[1])};
  }

  PREFRANK_ON_USE
  [[nodiscard]] interval score(system_id i) const {
    if (!errors_ || members_[ranked.component.at(i)].size() < 2) return {ranked.scores.at(i)};
    return around(ranked.scores[i], measured_[i], errors_->bias(i), errors_->variance(i),
                  errors_->degrees_of_freedom(i), order_.bounded_below(i), order_.bounded_above(i));
  }

  PREFRANK_ON_USE
  [[nodiscard]] difference compare(system_id a, system_id b) const {
    difference d{a, b};
    if (ranked.component.at(a) != ranked.component.at(b)) return d;
    d.gap.estimate = ranked.scores[a] - ranked.scores[b];
    if (chance_) d.win_chance = chance_(d.gap.estimate);
    if (a == b) d.gap = {0, 0, 0, 0};
    if (a == b || !errors_) return d;

    const double degrees_of_freedom =
        std::min(errors_->degrees_of_freedom(a), errors_->degrees_of_freedom(b));
    d.gap = around(d.gap.estimate, measured_[a] - measured_[b], errors_->bias(a) - errors_->bias(b),
                   errors_->gap_variance(a, b), degrees_of_freedom, order_.has_beaten(a, b),
                   order_.has_beaten(b, a));
    if (chance_) {
      d.win_chance_lower = std::isfinite(d.gap.lower) ? chance_(d.gap.lower) : 0;
      d.win_chance_upper = std::isfinite(d.gap.upper) ? chance_(d.gap.upper) : 1;
    }
    const double lead = d.gap.estimate > 0 ? least_lead(a, b) : least_lead(b, a);
    const bool bounded = std::isfinite(d.gap.estimate > 0 ? d.gap.lower : d.gap.upper);
    d.p = bounded && lead > 0 ? detail::two_sided_p(lead / d.gap.se, degrees_of_freedom) : 1;
    return d;
  }

  /// Every system against one, by system id.
  PREFRANK_ON_USE
  [[nodiscard]] std::vector<difference> against(system_id baseline) const {
    std::vector<difference> family;
    family.reserve(ranked.scores.size());
    for (system_id i = 0; i < ranked.scores.size(); ++i) family.push_back(compare(i, baseline));
    adjust(family);
    return family;
  }

  /// Throws if all_pairs() would.
  static void check_all_pairs(std::size_t systems) {
    detail::require_systems_within(max_exact_systems, systems, "a comparison of all pairs");
  }

  /// Every pair within a component, the better system first.
  PREFRANK_ON_USE
  [[nodiscard]] std::vector<difference> all_pairs() const {
    check_all_pairs(ranked.scores.size());
    const std::vector<system_id> order = ranked.order();
    std::vector<difference> family;
    for (std::size_t i = 0; i < order.size(); ++i)
      for (std::size_t j = i + 1;
           j < order.size() && ranked.component[order[i]] == ranked.component[order[j]]; ++j)
        family.push_back(compare(order[i], order[j]));
    adjust(family);
    return family;
  }

  /// By system id. Two systems whose intervals do not overlap also differ in all_pairs().
  PREFRANK_ON_USE
  [[nodiscard]] std::vector<rank_interval> rank_intervals() const {
    if (!errors_) {
      std::vector<rank_interval> intervals;
      intervals.reserve(measured_.size());
      for (const std::uint32_t c : ranked.component) intervals.push_back({1, members_[c].size()});
      return intervals;
    }
    std::vector<detail::ordered_component> components;
    for (std::size_t c = 0; c < members_.size(); ++c) {
      std::vector<system_id> ids(members_[c].begin(), members_[c].end());
      std::sort(ids.begin(), ids.end(),
                [&](auto x, auto y) { return measured_[x] > measured_[y]; });
      components.push_back({ids, clear_level(ids)});
    }
    std::vector<double> degrees_of_freedom(measured_.size());
    for (system_id i = 0; i < degrees_of_freedom.size(); ++i)
      degrees_of_freedom[i] = std::max(errors_->degrees_of_freedom(i), 1.0);
    const auto exceeds = [&](system_id a, system_id b, double bar) {
      if (!sequential_.empty() && sequential_.contains(pair_index(a, b)))
        return sequential_.at(pair_index(a, b)) < 0.05;
      const double lead = least_lead(a, b);
      const double variance = errors_->gap_variance(a, b);
      return lead * lead > bar * variance && order_.has_beaten(a, b) &&
             ranked.scores[a] > ranked.scores[b] &&
             is_measured(variance,
                         std::min(errors_->degrees_of_freedom(a), errors_->degrees_of_freedom(b)));
    };
    return detail::rank_tests(std::move(components), std::move(degrees_of_freedom), exceeds)
        .intervals();
  }

 private:
  void adjust(std::vector<difference>& family) const {
    adjust_by_holm(family);
    for (difference& d : family)
      if (const auto own = sequential_.find(pair_index(d.a, d.b));
          d.a != d.b && own != sequential_.end())
        d.adjusted_p = own->second;
  }

  /// How far the votes put a above b, less any bias that made it more. Never negative.
  [[nodiscard]] double least_lead(system_id a, system_id b) const {
    const double bias = std::max(errors_->bias(a) - errors_->bias(b), 0.0);
    return std::max(measured_[a] - measured_[b] - bias, 0.0);
  }

  /// A variance of zero means that the data could not show their noise, not that there is none.
  static bool is_measured(double variance, double degrees_of_freedom) {
    constexpr double rounding_error = 1e-20;
    return variance > rounding_error && degrees_of_freedom > 0;
  }

  /// Covers the measured value both with and without its bias, and the reported one.
  PREFRANK_ON_USE
  static interval around(double reported, double measured, double bias, double variance,
                         double degrees_of_freedom, bool below, bool above) {
    if (!is_measured(variance, degrees_of_freedom)) return {reported};
    const double se = std::sqrt(variance);
    const double reach = detail::t_quantile(0.975, degrees_of_freedom) * se;
    return {reported, se,
            below ? std::min(reported, measured - std::max(bias, 0.0) - reach) : -math::infinity,
            above ? std::max(reported, measured - std::min(bias, 0.0) + reach) : math::infinity};
  }

  /// A one-sided test at 95% gives two systems their coverage. Where many systems differ by little
  /// more than their noise, ranks err in both directions, and the level rises toward 97.5%.
  [[nodiscard]] double clear_level(const std::vector<system_id>& ids) const {
    double noise = 0;
    double spread = 1e-300;
    for (const system_id i : ids) {
      noise += errors_->variance(i);
      spread += measured_[i] * measured_[i];
    }
    return 0.95 + 0.025 * std::min(1.0, noise / spread);
  }

  std::vector<double> measured_;  // The scores that the votes alone give.
  std::function<double(double)> chance_;
  detail::dominance order_;
  std::optional<detail::score_errors> errors_;
  detail::buckets<> members_;                 // By component.
  std::map<std::size_t, double> sequential_;  // By pair_index.
};

}  // namespace prefrank
