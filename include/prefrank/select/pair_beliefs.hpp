// What `adaptive` believes after some votes: a posterior over the scores, and for any pair, how
// much one more vote would tell and how far its votes so far stray from the model.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "prefrank/aggregate/posterior.hpp"
#include "prefrank/select/refit_schedule.hpp"

namespace prefrank::detail {

/// It fits the graded model once any vote has a grade. Until then, a tie is half a win.
template <link_function Link>
class pair_beliefs {
 public:
  /// Of the first events of the log, which `snapshot` sums up.
  pair_beliefs(const Link& link, const test_state& state, std::size_t events,
               const test_snapshot& snapshot, const aligned_prior& earlier, double precision)
      : link_(link) {
    if (state.first_grade() >= events) {
      tally voted{state.systems()};
      std::ranges::copy_if(snapshot.totals.pairs, std::back_inserter(voted.pairs),
                           [](const pair_total& p) { return p.votes() > 0; });
      found = fit_posterior(link, voted, earlier, precision);
      return;
    }
    const graded_posterior<Link>& fit = graded_.emplace(
        link, votes_in({name_table::numbered("", state.systems())}, state.log().first(events)),
        earlier, precision);
    found = fit.found;
    residuals_.resize(snapshot.totals.pairs.size());
    for (const vote& v : fit.cells) {
      const double residual =
          (v.a < v.b ? 1 : -1) * fit.model.side(v) * fit.model.band(v, fit.mode).shifted().slope;
      auto& [sum, squares] = residuals_[pair_index(v.a, v.b)];
      sum += v.count * residual;
      squares += v.count * residual * residual;
    }
  }

  posterior found;

  [[nodiscard]] bool is_graded() const { return graded_.has_value(); }

  [[nodiscard]] double information(double gap) const {
    return graded_ ? graded_->model.scale().information(link_, gap,
                                                        graded_->model.thresholds(graded_->mode))
                   : vote_information(link_, gap);
  }

  /// The squared Pearson residual of a pair's votes. Infinite if they could show none.
  [[nodiscard]] double misfit(const pair_total& p, double gap) const {
    if (p.votes() < 2) return math::infinity;
    const double chance = link_.probability(gap);
    // Some pairs' grades spread more than the model expects. That is noise, and not a pair's
    // effect.
    const auto [residual, variance] =
        graded_ ? residuals_[pair_index(p.a, p.b)]
                : std::array{p.wins - p.votes() * chance, p.votes() * chance * (1 - chance)};
    return variance < 1e-9 ? math::infinity : residual * residual / variance;
  }

 private:
  Link link_;
  std::optional<graded_posterior<Link>> graded_;
  std::vector<std::array<double, 2>> residuals_;  // Their sum and their squares, by pair_index.
};

}  // namespace prefrank::detail
