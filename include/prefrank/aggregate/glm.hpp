// Maximum-likelihood scores under P(a beats b) = F(s_a - s_b), for any link F. Votes are assumed
// independent, and a tie is half a win. strong_sets.hpp covers undefeated and winless systems.
#pragma once

#include <utility>

#include "prefrank/aggregate/concept.hpp"
#include "prefrank/aggregate/strong_sets.hpp"
#include "prefrank/link/logit.hpp"
#include "prefrank/link/probit.hpp"

namespace prefrank {
namespace detail {

/// A ranking, with the structure that its intervals need.
struct glm_fit {
  ranking ranked;
  split_tally split;
};

template <link_function Link>
glm_fit fit_glm(const Link& link, const vote_table& votes) {
  tally totals = tally_of(votes);
  auto component = components_of(totals, votes.systems);
  auto split = split_tally::by_strong_set(std::move(totals));
  Eigen::VectorXd scores =
      maximise_gaps(split.within, split.sets, [&](const Eigen::VectorXd& x, local_shape& shape) {
        binomial_shape(link, split.within, x, shape);
      });
  place_sets(link, split, scores);
  centre(scores, component);
  return {{votes.systems, {scores.begin(), scores.end()}, std::move(component)}, std::move(split)};
}

}  // namespace detail

template <link_function Link>
struct glm {
  Link link{};

  ranking operator()(const vote_table& votes) const { return detail::fit_glm(link, votes).ranked; }
};

using bradley_terry = glm<logit>;
using thurstone = glm<probit>;

}  // namespace prefrank
