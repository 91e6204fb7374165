// Votes derived from ratings: take an utterance that both systems have, draw one rating of each,
// and let the higher win. Such votes are more decisive than real ones, so label them as derived.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "prefrank/comparator/concept.hpp"
#include "prefrank/core/random.hpp"
#include "prefrank/core/rating_blocks.hpp"

namespace prefrank {

enum class vote_scale : std::uint8_t {
  forced_choice,  ///< A coin settles equal ratings.
  with_ties,      ///< Equal ratings are a tie.
  graded          ///< The difference of the ratings, rounded away from zero, is the grade.
};

constexpr auto words_for(vote_scale /*any*/) { return std::array{"forced", "ties", "graded"}; }

struct derived_options {
  vote_scale scale = vote_scale::forced_choice;
  std::uint64_t seed = 1;
};

class derived_votes {
 public:
  explicit derived_votes(const rating_table& ratings, derived_options options = {})
      : derived_votes(std::make_shared<const panel>(as_compared(ratings)), options) {}

  /// Uses the trial's utterance where both systems have it, and otherwise draws one.
  std::optional<answer> operator()(const trial& asked) {
    const auto u = data_->shared.choose(asked.a, asked.b, asked.utterance, random_, scratch_);
    if (!u) return std::nullopt;
    const auto a = data_->cell(asked.a, *u);
    const auto b = data_->cell(asked.b, *u);
    const double first = a[random_.below(a.size())].score;
    return answer{judge(first - b[random_.below(b.size())].score), *u};
  }

  [[nodiscard]] const roster& participants() const { return data_->members; }

  /// The exact expected win matrix, with one vote for each pair that shares an utterance.
  [[nodiscard]] vote_table population() const {
    vote_table votes = detail::implied_votes(data_->members.systems, data_->grouped);
    for (std::size_t row = 0; row < votes.rows.size(); row += 2) {
      const double total = votes.rows[row].count + votes.rows[row + 1].count;
      votes.rows[row].count /= total;
      votes.rows[row + 1].count /= total;
    }
    return votes;
  }

  [[nodiscard]] derived_votes with_seed(std::uint64_t seed) const {
    return {data_, {options_.scale, seed}};
  }

 private:
  struct panel {
    roster members;
    detail::rating_blocks grouped;
    detail::shared_utterances shared;
    std::vector<std::vector<detail::rating_cell>> cells;  // Parallel to members.produced.

    explicit panel(const rating_table& ratings)
        : members(ratings.systems, ratings.utterances),
          grouped(ratings, pairing::within_utterance),
          cells(ratings.systems.size()) {
      detail::require_test_size(cells.size());
      members.produced.resize(cells.size());
      for (const auto& block : grouped.blocks())
        for (const detail::rating_cell rated : block) {
          members.produced[rated[0].system].push_back(rated[0].utterance);
          cells[rated[0].system].push_back(rated);
        }
      for (const auto& list : members.produced) shared.add_system(list);
    }

    [[nodiscard]] detail::rating_cell cell(system_id system, utterance_id u) const {
      const auto& list = members.produced.at(system);
      if (u < list.size() && list[u] == u) return cells[system][u];
      const auto found = std::lower_bound(list.begin(), list.end(), u);

      return cells[system][static_cast<std::size_t>(found - list.begin())];
    }
  };

  static rating_table as_compared(rating_table ratings) {
    if (!ratings.across_utterances) return ratings;
    ratings.utterances = {};
    for (rating& r : ratings.rows) r.utterance = unknown;
    return ratings;
  }

  derived_votes(std::shared_ptr<const panel> data, derived_options options)
      : data_(std::move(data)), options_(options), random_(options.seed, stream::comparator) {}

  outcome judge(double difference) {
    if (difference == 0 && options_.scale != vote_scale::forced_choice) return outcome::tie;
    if (difference == 0) return random_.coin() ? outcome::a : outcome::b;
    const double size = options_.scale == vote_scale::graded
                            ? std::min<double>(std::ceil(std::abs(difference)), max_grade)
                            : 1;
    return graded(static_cast<int>(std::copysign(size, difference)));
  }

  std::shared_ptr<const panel> data_;
  derived_options options_;
  random_engine random_;
  std::vector<utterance_id> scratch_;
};

}  // namespace prefrank
