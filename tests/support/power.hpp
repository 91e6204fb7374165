// How often a test finds a difference in simulated studies, for tests and benchmarks.
#pragma once

#include <functional>
#include <prefrank/aggregate/assess.hpp>
#include <prefrank/comparator/simulated_listeners.hpp>
#include <prefrank/core/normal.hpp>
#include <vector>

/// The share of seeds from 1 for which `finds(seed)` holds.
inline double share_found(std::size_t tests, const std::function<bool(std::uint64_t)>& finds) {
  std::vector<double> found(tests);
  prefrank::parallel_for(tests, {}, [&](std::size_t k) { found[k] = finds(k + 1) ? 1 : 0; });
  return prefrank::mean(found);
}

/// System 0 leads all others by `gap`. Each listener may hear each pair once on each utterance.
struct crossed_design {
  std::size_t systems = 2;
  std::size_t listeners = 12;
  std::size_t utterances = 9;
  double spread = 0;  ///< Of a listener's effect on a gap, and of an utterance's.
  double gap = 0;
  double kept = 1;  ///< Below 1, listeners keep from none to twice this share of their trials.

  [[nodiscard]] prefrank::vote_table votes(std::uint64_t seed) const {
    using namespace prefrank;
    const double each = spread / std::numbers::sqrt2;
    const auto taste = normal_draws(listeners * systems, each, random_engine{seed, 1});
    const auto fit = normal_draws(utterances * systems, each, random_engine{seed, 2});
    random_engine random{seed, 3};
    vote_table table{{name_table::numbered("system", systems)}};
    for (listener_id l = 0; l < listeners; ++l) {
      const double share = kept < 1 ? 2 * kept * random.uniform() : 1;
      for (utterance_id u = 0; u < utterances; ++u) {
        const auto score = [&](system_id i) {
          return (i == 0 ? gap : 0) + taste[l * systems + i] + fit[u * systems + i];
        };
        for (system_id b = 0; b < systems; ++b)
          for (system_id a = 0; a < b; ++a) {
            const bool won = random.uniform() < logit::probability(score(a) - score(b));
            if (random.uniform() < share)
              table.rows.push_back({a, b, won ? outcome::a : outcome::b, u, l});
          }
      }
    }
    return table;
  }

  /// With the gap at which systems 0 and 1 beat each other so, over all listeners and utterances.
  [[nodiscard]] crossed_design with_win_chance(double chance) const {
    const double each = spread / std::numbers::sqrt2;
    crossed_design found = *this;
    while (prefrank::simulated_listeners<>({found.gap, 0}, {1, 1, each, each})
               .population()
               .rows[0]
               .count < chance)
      found.gap += 0.002;
    return found;
  }

  /// With the gap that a test which knew the estimate's true variance would find 80% of the time.
  [[nodiscard]] crossed_design with_findable_gap(std::size_t tests) const {
    const auto estimate = [](const crossed_design& design, std::uint64_t seed) {
      const auto scores = prefrank::bradley_terry{}(design.votes(seed)).scores;
      return scores[0] - scores[1];
    };
    crossed_design found = *this;
    found.gap = 0;
    std::vector<double> equal(tests);
    for (std::size_t k = 0; k < tests; ++k) equal[k] = estimate(found, k + 1);
    const double bar = prefrank::math::z_975 * prefrank::standard_deviation(equal);
    found.gap = 2;
    for (int halving = 0; halving < 9; ++halving) {
      const double power =
          share_found(tests, [&](std::uint64_t seed) { return estimate(found, seed) > bar; });
      found.gap += std::ldexp(power < 0.8 ? 1 : -1, -halving);
    }
    return found;
  }

  /// How often systems 0 and 1 differ at 5%.
  [[nodiscard]] double power(std::size_t tests) const {
    return share_found(tests, [&](std::uint64_t seed) {
      return assess(prefrank::bradley_terry{}, votes(seed), {.parallel = {1}}).compare(0, 1).p <
             0.05;
    });
  }
};

/// Who rates what, in a MOS test of four systems.
enum class rating_design : std::uint8_t {
  even,
  second_panel,    ///< Half of the listeners are harsher, and rate only the first two systems.
  mostly_one,      ///< Four in five of a listener's ratings are of one system.
  batch_a_system,  ///< All of them are.
  own_utterances   ///< No two systems share an utterance.
};

/// Ratings of 1 to 5, from 40 listeners on 12 utterances. System 0 is better by `gap`.
inline prefrank::rating_table rated_by(rating_design design, double gap, std::uint64_t seed) {
  using namespace prefrank;
  constexpr system_id systems = 4;
  constexpr listener_id listeners = 40;
  constexpr utterance_id sentences = 12;
  const auto leniency = normal_draws(listeners, 0.5, random_engine{seed, 1});
  const auto taste = normal_draws(std::size_t{listeners} * systems, 0.2, random_engine{seed, 2});
  const auto ease = normal_draws(std::size_t{sentences} * systems, 0.4, random_engine{seed, 3});
  const auto fit = normal_draws(std::size_t{sentences} * systems, 0.2, random_engine{seed, 4});
  random_engine random{seed, 5};
  rating_table ratings{{name_table::numbered("system", systems)}};
  for (listener_id l = 0; l < listeners; ++l)
    for (int k = 0; k < 20; ++k) {
      const bool second = design == rating_design::second_panel && 2 * l >= listeners;
      auto s = static_cast<system_id>(random.below(second ? 2 : systems));
      if (design == rating_design::batch_a_system ||
          (design == rating_design::mostly_one && random.uniform() < 0.8))
        s = l % systems;
      const auto sentence = static_cast<utterance_id>(random.below(sentences));
      const utterance_id u =
          sentence + (design == rating_design::own_utterances ? s * sentences : 0);
      const double felt = 3.2 + (s == 0 ? gap : 0) - (second ? 0.7 : 0) + leniency[l] +
                          taste[l * systems + s] + ease[u] + fit[s * sentences + sentence] +
                          0.6 * normal_draw(random);
      ratings.rows.push_back({s, u, l, std::clamp(std::round(felt), 1.0, 5.0)});
    }
  return ratings;
}

/// How often any pair differs after Holm's correction, and how often systems 0 and 3 do by
/// themselves.
inline std::pair<double, double> rating_discoveries(rating_design design, double gap,
                                                    std::size_t tests) {
  using namespace prefrank;
  std::vector<double> single(tests);
  const double any = share_found(tests, [&](std::uint64_t seed) {
    const assessment found =
        assess(bradley_terry{}, rated_by(design, gap, seed), {.parallel = {1}});
    single[seed - 1] = found.compare(0, 3).p < 0.05 ? 1 : 0;
    return std::ranges::any_of(found.all_pairs(), &difference::differs);
  });
  return {any, mean(single)};
}
