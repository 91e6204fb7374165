// A comparison asks one pair until a rule gives a verdict. Unlike a duel, it may end with "no
// difference". certify_verdicts() gives any such rule's exact size and power.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include "prefrank/stopping/certify.hpp"

namespace prefrank {

/// `no_difference` means none of the planned size: a smaller one may exist.
enum class verdict : std::uint8_t { undecided, better, worse, no_difference };
constexpr auto words_for(verdict /*any*/) {
  return std::array{"undecided", "better", "worse", "no difference"};
}

/// The chance of claiming any difference among equal systems. It is the size of every test here.
inline constexpr double test_size = 0.05;

/// What a set of comparisons must be able to show.
struct comparison_design {
  double win_chance = 0.55;  ///< The smallest that matters. A tie is half a win.
  double power = 0.8;        ///< The chance that a comparison finds a system with that win chance.
  std::size_t comparisons = 1;  ///< They share the size equally (Bonferroni).

  [[nodiscard]] constexpr double size_of_each() const {
    return test_size / static_cast<double>(comparisons);
  }

  /// Throws std::invalid_argument.
  constexpr void check() const {
    detail::require(win_chance >= 0.51 && win_chance <= 0.99,
                    "a win chance must be from 0.51 to 0.99; write 55% as 0.55");
    detail::require(power >= 0.5 && power <= 0.99,
                    "a power must be from 0.5 to 0.99; write 80% as 0.8");
    detail::require(comparisons >= 1 && comparisons <= 5000, "there must be 1 to 5000 comparisons");
  }

  friend constexpr bool operator==(const comparison_design&, const comparison_design&) = default;
};

/// `decide(votes, lead)`, where the lead is the first system's wins less its losses. Both may be
/// fractions, since votes that are alike count for less. From `cap()` votes on, it has decided.
template <class R>
concept verdict_rule = std::copy_constructible<R> && requires(const R& rule, double amount) {
  { rule.cap() } -> std::convertible_to<int>;
  { rule.decide(amount, amount) } -> std::same_as<verdict>;
  { rule.design() } -> std::convertible_to<comparison_design>;
};

struct verdict_chances {
  double better = 0;
  double worse = 0;
  double no_difference = 0;
  double mean_votes = 0;

  [[nodiscard]] constexpr double difference() const { return better + worse; }
};

/// The exact chance of each verdict within `most_votes` independent votes, each won with chance p.
/// At p = 1/2, difference() is the size. At the planned win chance, `better` is the power.
template <verdict_rule Rule>
constexpr verdict_chances certify_verdicts(const Rule& rule, double p, int most_votes = max_cap) {
  detail::require(p >= 0 && p <= 1, "a probability lies in [0, 1]");
  verdict_chances found;
  detail::duel_paths paths(p);
  while (paths.running() && paths.votes() < std::min<int>(rule.cap(), most_votes)) {
    const int votes = paths.votes() + 1;
    verdict last = verdict::undecided;
    paths.advance(
        [&](int wins) {
          last = rule.decide(votes, 2 * wins - votes);
          return last != verdict::undecided;
        },
        [&](int /*wins*/, double chance) {
          if (last == verdict::better) found.better += chance;
          if (last == verdict::worse) found.worse += chance;
          if (last == verdict::no_difference) found.no_difference += chance;
        });
  }
  found.mean_votes = paths.if_capped().mean_votes;
  return found;
}

}  // namespace prefrank
