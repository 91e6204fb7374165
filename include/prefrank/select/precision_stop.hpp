// Ends a test once a ranking of its votes has the wanted precision (inference/precision.hpp).
//
// Such a ranking takes a pass over all votes. So it is made only where the selector's own estimate,
// for independent votes, says that the end is near, and that estimate is corrected by the last one.
#pragma once

#include <optional>
#include <utility>

#include "prefrank/aggregate/assess.hpp"
#include "prefrank/inference/precision.hpp"
#include "prefrank/select/concept.hpp"

namespace prefrank::detail {

template <link_function Link>
class precision_stop {
 public:
  precision_stop(double wanted, Link link) : wanted_(wanted), link_(std::move(link)) {}

  [[nodiscard]] bool is_near(double estimate) const { return estimate <= nearness * wanted_; }

  /// `estimate` is the selector's, for the votes among the first events of the log.
  void correct(const test_state& state, std::size_t events, double estimate) {
    understatement_ =
        is_near(estimate) && estimate > 0 ? std::max(measure(state, events) / estimate, 1.0) : 1;
  }

  /// Nothing while more trials are needed. `estimate` counts the pending trials too.
  std::optional<pick> ending(const test_state& state, double estimate) {
    if (!is_near(understatement_ * estimate)) return std::nullopt;
    if (measured_votes_ != state.votes()) {
      measured_ = measure(state, state.log().size());
      measured_votes_ = state.votes();
    }
    if (state.out() == 0) return measured_ <= wanted_ ? std::optional(pick::done()) : std::nullopt;
    // An estimate of 0 takes all gaps as overwhelming, and says nothing of how many votes remain.
    const bool will_do = estimate > 0 && understatement_ * estimate <= margin * wanted_;
    if (measured_ <= wanted_ || will_do) return pick::wait();
    return std::nullopt;
  }

 private:
  static constexpr double nearness = 1.02;
  static constexpr double margin = 0.97;  // A batch aims past the precision, to be the last one.

  [[nodiscard]] double measure(const test_state& state, std::size_t events) const {
    const vote_table votes =
        votes_in({name_table::numbered("", state.systems())}, state.log().first(events));
    return precision_of(assess_as_given(link_, votes, {.parallel = {1}}));
  }

  double wanted_;
  Link link_;
  double understatement_ = 1;
  std::optional<std::size_t> measured_votes_;
  double measured_ = math::infinity;
};

}  // namespace prefrank::detail
