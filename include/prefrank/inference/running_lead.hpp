// One system's lead over another as their votes come in, and the number of independent votes that
// would show as much. Votes of one listener, or on one utterance, are alike and so count for less.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <unordered_map>

#include "prefrank/core/vote.hpp"
#include "prefrank/inference/variance_components.hpp"

namespace prefrank::detail {

struct lead_variance : estimated_variance {
  double of_utterances = 0;  // The part that more votes on the same utterances cannot shrink.
};

class running_lead {
 public:
  /// A grade counts by its sign.
  void add(outcome result, listener_id listener, utterance_id utterance) {
    const double step = 2 * share_of_a(result) - 1;
    votes_ += 1;
    lead_ += step;
    decisive_ += step * step;
    const bool both = listener != unknown && utterance != unknown;
    ways_[0].add(listener, listener != unknown, step);
    ways_[1].add(utterance, utterance != unknown, step);
    ways_[2].add(std::uint64_t{listener} << 32U | utterance, both, step);
  }

  [[nodiscard]] double votes() const { return votes_; }
  [[nodiscard]] double lead() const { return lead_; }
  /// The number of listeners who would be as concentrated if each had given equally many votes.
  [[nodiscard]] double effective_listeners() const {
    return votes_ * votes_ / ways_[0].count_squares;
  }

  /// Of the lead, were the systems equal. It is the number of votes if those are independent and
  /// never tied.
  [[nodiscard]] lead_variance variance() const {
    // A few decisive votes among many ties must not look precise.
    const double least = std::max(decisive_, votes_ / 2);
    const double noise = decisive_ - lead_ * lead_ / votes_;
    const bool crossed = ways_[0].has_effect(votes_) && ways_[1].has_effect(votes_);
    const clustered_variance single{least, 1 / votes_};
    const auto clustered = [&](const way& w) {
      const double concentration = w.count_squares / (votes_ * votes_);
      if (noise < 1e-9) return clustered_variance{least, concentration};
      const double mean = lead_ / votes_;
      const double squares = w.lead_squares - 2 * mean * w.products + mean * mean * w.count_squares;
      return clustered_variance{least * squares / noise * (1 - 1 / votes_) /
                                    (1 - std::min(concentration, largest_leverage)),
                                concentration};
    };
    if (!ways_[0].has_effect(votes_) && !ways_[1].has_effect(votes_)) return {{least}};
    const clustered_variance cells = crossed ? clustered(ways_[2]) : single;
    const auto of = [&](std::size_t k) {
      return ways_.at(k).has_effect(votes_) ? clustered(ways_.at(k)) : cells;
    };
    const auto excess = variance_components(of(0), of(1), cells);
    std::array<variance_part, 3> parts{{{}, {}, {excess[2] - least}}};
    for (const std::size_t k : {0U, 1U}) {
      const double degrees_of_freedom = cluster_degrees_of_freedom(of(k).concentration);
      const double others_in_cluster = votes_ * (of(k).concentration - cells.concentration);
      const double correlation = usual_vote_correlation +
                                 early_correlation / std::pow(std::max(degrees_of_freedom, 1.0), 2);
      parts.at(k) = effect_part(excess.at(k), excess[2], correlation * others_in_cluster * least,
                                degrees_of_freedom);
    }
    estimated_variance found = add_parts(least, parts);
    found.variance += excess_margin * (found.variance - least);
    return {found, (1 + excess_margin) * excess[1]};
  }

 private:
  /// A few listeners may agree by chance, and a test that looks after every vote would seize on it.
  /// So this is added to the usual correlation, over the squared degrees of freedom.
  static constexpr double early_correlation = 1;
  /// The excess is raised by this share. It moves from look to look, and grows as other comparisons
  /// end and leave each listener more of this one. Both give equal systems more chances to differ.
  /// The value is the least that held the size in simulations; with none, it reached 9%.
  static constexpr double excess_margin = 0.6;

  /// Sums over the clusters of one kind, kept up to date.
  struct way {
    std::unordered_map<std::uint64_t, std::array<double, 2>> clusters;  // Votes and lead.
    double count_squares = 0;
    double products = 0;
    double lead_squares = 0;

    void add(std::uint64_t key, bool named, double step) {
      std::array<double, 2> own{};
      auto& [count, lead] = named ? clusters[key] : own;
      count_squares += 2 * count + 1;
      products += lead + step * (count + 1);
      lead_squares += step * (2 * lead + step);
      count += 1;
      lead += step;
    }
    [[nodiscard]] bool is_single(double votes) const {
      return clusters.size() == 1 && count_squares == votes * votes;
    }
    [[nodiscard]] bool has_effect(double votes) const {
      return count_squares > votes && !is_single(votes);
    }
  };

  std::array<way, 3> ways_;  // Listeners, utterances, and both.
  double votes_ = 0;
  double lead_ = 0;
  double decisive_ = 0;
};

}  // namespace prefrank::detail
