// A ranking with its 95% intervals.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "prefrank/aggregate/difference.hpp"
#include "prefrank/aggregate/dominance.hpp"
#include "prefrank/aggregate/score_errors.hpp"
#include "prefrank/core/distributions.hpp"
#include "prefrank/core/on_use.hpp"

namespace prefrank {

/// Each holds for its own system with probability 95%, not for all systems at once.
struct rank_interval {
  std::size_t lower = 1;  ///< The best rank that the system could have.
  std::size_t upper = 1;
};

class assessment {
 public:
  ranking ranked;
  std::vector<model_parameter> parameters;
  std::vector<std::string> notes;  ///< The method and the diagnostics, in plain words.

  /// With no errors, every interval is unbounded.
  assessment(detail::linearised_fit fit, detail::dominance order,
             std::optional<detail::score_errors> errors)
      : ranked(std::move(fit.ranked)),
        parameters(std::move(fit.parameters)),
        chance_(std::move(fit.chance)),
        order_(std::move(order)),
        errors_(std::move(errors)),
        members_(detail::group_positions(ranked.scores.size(), ranked.components(),
                                         [&](system_id i) { return ranked.component[i]; })) {}

  PREFRANK_ON_USE
  [[nodiscard]] interval score(system_id i) const {
    if (!errors_ || members_[ranked.component.at(i)].size() < 2) return {ranked.scores.at(i)};
    return around(ranked.scores[i], errors_->bias(i), errors_->variance(i), errors_->freedom(i),
                  order_.bounded_below(i), order_.bounded_above(i));
  }

  PREFRANK_ON_USE
  [[nodiscard]] difference compare(system_id a, system_id b) const {
    difference d{a, b};
    if (ranked.component.at(a) != ranked.component.at(b)) return d;
    d.gap.estimate = ranked.scores[a] - ranked.scores[b];
    if (chance_) d.win_chance = chance_(d.gap.estimate);
    if (a == b) d.gap = {0, 0, 0, 0};
    if (a == b || !errors_) return d;
    const double freedom = std::min(errors_->freedom(a), errors_->freedom(b));
    d.gap = around(d.gap.estimate, errors_->bias(a) - errors_->bias(b), errors_->gap_variance(a, b),
                   freedom, order_.has_beaten(a, b), order_.has_beaten(b, a));
    const bool bounded = std::isfinite(d.gap.estimate > 0 ? d.gap.lower : d.gap.upper);
    d.p = bounded && d.gap.estimate != 0 ? detail::two_sided_p(least_gap(a, b) / d.gap.se, freedom)
                                         : 1;
    return d;
  }

  /// Every system against one, by system id.
  PREFRANK_ON_USE
  [[nodiscard]] std::vector<difference> against(system_id baseline) const {
    std::vector<difference> family;
    family.reserve(ranked.scores.size());
    for (system_id i = 0; i < ranked.scores.size(); ++i) family.push_back(compare(i, baseline));
    adjust_by_holm(family);
    return family;
  }

  /// Every pair within a component, the better system first.
  PREFRANK_ON_USE
  [[nodiscard]] std::vector<difference> all_pairs() const {
    detail::require(ranked.scores.size() <= detail::max_exact_systems,
                    "all pairs are compared for at most 1500 systems");
    const std::vector<system_id> order = ranked.order();
    std::vector<difference> family;
    for (std::size_t i = 0; i < order.size(); ++i)
      for (std::size_t j = i + 1;
           j < order.size() && ranked.component[order[i]] == ranked.component[order[j]]; ++j)
        family.push_back(compare(order[i], order[j]));
    adjust_by_holm(family);
    return family;
  }

  /// By system id. A rank lies below all systems that are clearly better, and above all that are
  /// clearly worse.
  PREFRANK_ON_USE
  [[nodiscard]] std::vector<rank_interval> rank_intervals() const {
    std::vector<rank_interval> ranks(ranked.scores.size());
    for (std::size_t c = 0; c < members_.size(); ++c) {
      std::vector<system_id> ids(members_[c].begin(), members_[c].end());
      for (const system_id i : ids) ranks[i].upper = ids.size();
      if (!errors_) continue;
      std::sort(ids.begin(), ids.end(),
                [&](auto x, auto y) { return ranked.scores[x] > ranked.scores[y]; });
      const double level = clear_level(ids);
      std::vector<double> bar;  // The squared t value from which a gap is clear.
      bar.reserve(ids.size());
      for (const system_id i : ids)
        bar.push_back(std::pow(detail::t_quantile(level, errors_->freedom(i)), 2));
      for (std::size_t i = 0; i < ids.size(); ++i)
        for (std::size_t j = i + 1; j < ids.size(); ++j) {
          const double gap = least_gap(ids[i], ids[j]);
          if (gap * gap > std::max(bar[i], bar[j]) * errors_->gap_variance(ids[i], ids[j]) &&
              order_.has_beaten(ids[i], ids[j])) {
            --ranks[ids[i]].upper;
            ++ranks[ids[j]].lower;
          }
        }
    }
    return ranks;
  }

 private:
  /// The size of a gap, less any bias that made it larger.
  [[nodiscard]] double least_gap(system_id a, system_id b) const {
    const double gap = ranked.scores[a] - ranked.scores[b];
    const double bias = errors_->bias(a) - errors_->bias(b);
    return std::abs(gap) - std::clamp(gap > 0 ? bias : -bias, 0.0, std::abs(gap));
  }

  /// Covers the estimate both with and without its bias.
  PREFRANK_ON_USE
  static interval around(double estimate, double bias, double variance, double freedom, bool below,
                         bool above) {
    const double se = std::sqrt(std::max(variance, 0.0));
    const double reach = detail::t_quantile(0.975, freedom) * se;
    return {estimate, se, below ? estimate - std::max(bias, 0.0) - reach : -math::infinity,
            above ? estimate - std::min(bias, 0.0) + reach : math::infinity};
  }

  /// A one-sided test at 95% gives two systems their coverage. Where many systems differ by little
  /// more than their noise, ranks err in both directions, and the level rises toward 97.5%.
  [[nodiscard]] double clear_level(const std::vector<system_id>& ids) const {
    double noise = 0;
    double spread = 1e-300;
    for (const system_id i : ids) {
      noise += errors_->variance(i);
      spread += ranked.scores[i] * ranked.scores[i];
    }
    return 0.95 + 0.025 * std::min(1.0, noise / spread);
  }

  std::function<double(double)> chance_;
  detail::dominance order_;
  std::optional<detail::score_errors> errors_;
  detail::buckets<> members_;  // By component.
};

}  // namespace prefrank
