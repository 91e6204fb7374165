// How many listeners a fixed test needs to show a win chance. With N votes on a pair, m from each
// listener and over U utterances, the variance of the gap is
//
//   noise / N  +  2 listener_spread^2 (m - 1) / N  +  2 utterance_spread^2 (1 / U - 1 / N)
//
// More listeners never shrink the last term. Only more utterances do.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "prefrank/aggregate/assess.hpp"
#include "prefrank/core/distributions.hpp"
#include "prefrank/inference/variance_components.hpp"
#include "prefrank/stopping/verdict.hpp"

namespace prefrank {

/// How votes stray from being independent and never tied.
struct panel_effects {
  /// The standard deviation of a listener's taste for one system, on the BTL scale. With none, the
  /// test names no listeners, and so does not have to estimate it.
  std::optional<double> listener_spread{};
  std::optional<double> utterance_spread{};
  double tie_share = 0;
};

namespace detail {

template <class Row>
panel_effects named_effects(const std::vector<Row>& rows, const assessment& found) {
  evidence names;
  names.name_clusters(rows);
  panel_effects effects;
  if (names.has_effect(0)) effects.listener_spread = found.effect_spreads()[0];
  if (names.has_effect(1)) effects.utterance_spread = found.effect_spreads()[1];
  return effects;
}

}  // namespace detail

PREFRANK_ON_USE
panel_effects effects_in(const vote_table& pilot) {
  panel_effects found = detail::named_effects(pilot.rows, assess_as_given(logit{}, pilot));
  const double total = pilot.total();
  for (const vote& v : pilot.rows)
    found.tie_share += v.result == outcome::tie ? v.count / total : 0;
  return found;
}

/// These are only a rough guide to the effects on votes.
PREFRANK_ON_USE
panel_effects effects_in(const rating_table& pilot) {
  return detail::named_effects(pilot.rows, assess(bradley_terry{}, pilot));
}

/// Who hears one pair.
struct panel_size {
  double votes = 0;
  double votes_each = 1;  ///< Of one listener.
  double utterances = 1;

  [[nodiscard]] double listeners() const { return std::ceil(votes / votes_each); }

  /// What listeners and utterances add to the variance of a gap.
  [[nodiscard]] std::array<double, 2> excess(const panel_effects& effects) const {
    return {2 * std::pow(effects.listener_spread.value_or(0), 2) * (votes_each - 1) / votes,
            2 * std::pow(effects.utterance_spread.value_or(0), 2) *
                std::max(1 / utterances - 1 / votes, 0.0)};
  }
};

/// The power of assess()'s test. That must estimate the effects, so the power is a mean over the
/// estimates that it might get: a grid of chi-squared quantiles (Wilson and Hilferty 1931).
PREFRANK_ON_USE
double power_of(const comparison_design& design, const panel_effects& effects,
                const panel_size& panel) {
  // The formula fails where nearly all votes agree. A clearer win needs no more votes than this
  // one.
  const double chance = std::min(design.win_chance, 0.9);
  const double information = chance * (1 - chance);
  const double noise = std::max(1 - effects.tie_share / (4 * information), 0.1);
  const double base = noise / (information * panel.votes);
  const std::array excess = panel.excess(effects);
  const double gap = std::log(chance / (1 - chance));
  const std::array named{effects.listener_spread.has_value(), effects.utterance_spread.has_value()};
  const std::array clusters{panel.listeners(), std::min(panel.utterances, panel.votes)};

  constexpr int steps = 12;
  const auto estimated = [&](std::size_t k, int step) -> detail::variance_part {
    if (!named.at(k)) return {};
    // Each comparison adds its own evidence of the effects.
    const double degrees_of_freedom =
        std::max(clusters.at(k) - 1, 0.5) * static_cast<double>(design.comparisons);
    const double spread = 2 / (9 * degrees_of_freedom);
    const double z = detail::t_quantile((step + 0.5) / steps, math::infinity);
    const double ratio = std::pow(std::max(1 - spread + z * std::sqrt(spread), 0.0), 3);
    const double others = panel.votes / clusters.at(k) - 1;
    return detail::effect_part(others > 0 ? (base + excess.at(k)) * ratio - base : 0, base,
                               detail::usual_vote_correlation * others * base, degrees_of_freedom);
  };
  double power = 0;
  for (int first = 0; first < steps; ++first)
    for (int second = 0; second < steps; ++second) {
      const auto [variance, degrees_of_freedom] =
          detail::add_parts(base, std::array{estimated(0, first), estimated(1, second)});
      const double bar = detail::t_quantile(1 - design.size_of_each() / 2, degrees_of_freedom);
      power += math::normal_cdf((gap - bar * std::sqrt(variance)) /
                                std::sqrt(base + excess[0] + excess[1]));
    }
  return power / (steps * steps);
}

/// The fewest votes on one pair that give the design's power. None if a million would not, which
/// means that there are too few utterances. At least five listeners share them.
PREFRANK_ON_USE
std::optional<panel_size> plan_comparison(const comparison_design& design,
                                          const panel_effects& effects, std::size_t utterances,
                                          std::size_t votes_each) {
  design.check();
  detail::require(utterances >= 1 && votes_each >= 1,
                  "a plan needs an utterance, and a vote from each listener");
  constexpr double fewest_listeners = 5;
  const auto panel = [&](double votes) {
    return panel_size{
        votes, std::min(static_cast<double>(votes_each), std::ceil(votes / fewest_listeners)),
        static_cast<double>(utterances)};
  };
  const auto enough = [&](double votes) {
    return power_of(design, effects, panel(votes)) >= design.power;
  };
  double low = 1;
  double high = 1e6;
  if (!enough(high)) return std::nullopt;
  while (high - low > 1) {
    const double middle = std::ceil(std::sqrt(low * high));
    (enough(std::min(middle, high - 1)) ? high : low) = std::min(middle, high - 1);
  }
  return panel(high);
}

}  // namespace prefrank
