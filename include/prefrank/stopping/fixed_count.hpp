// Every duel takes the same number of votes.
#pragma once

#include "prefrank/core/error.hpp"
#include "prefrank/stopping/concept.hpp"

namespace prefrank {

class fixed_count {
 public:
  constexpr explicit fixed_count(int votes) : votes_(votes) {
    detail::require(votes >= 1 && votes <= max_cap, "a duel takes from 1 to 100 million votes");
  }

  [[nodiscard]] constexpr int cap() const { return votes_; }
  [[nodiscard]] constexpr bool stop(int votes, int /*wins*/) const { return votes >= votes_; }

 private:
  int votes_;
};

}  // namespace prefrank
