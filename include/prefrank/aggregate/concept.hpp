// An aggregator turns votes into scores.
#pragma once

#include <concepts>

#include "prefrank/aggregate/ranking.hpp"
#include "prefrank/core/vote_table.hpp"

namespace prefrank {

template <class A>
concept aggregator = requires(const A& aggregate, const vote_table& votes) {
  { aggregate(votes) } -> std::convertible_to<ranking>;
};

}  // namespace prefrank
