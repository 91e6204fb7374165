// The posterior mode under P(a beats b) = F(s_a - s_b), with earlier scores as a prior whose worth
// the votes decide. score_prior.hpp has the model.
#pragma once

#include <algorithm>
#include <utility>

#include "prefrank/aggregate/concept.hpp"
#include "prefrank/aggregate/glm.hpp"
#include "prefrank/aggregate/graded_glm.hpp"
#include "prefrank/aggregate/posterior.hpp"
#include "prefrank/aggregate/vote_graph.hpp"
#include "prefrank/core/prior.hpp"
#include "prefrank/link/logit.hpp"

namespace prefrank {

template <link_function Link = logit>
struct glm_with_prior {
  prior earlier;
  Link link{};

  ranking operator()(const vote_table& votes) const {
    detail::require_systems_within(max_dense_systems, votes.systems.size(), "a fit with a prior");
    const tally totals = tally_of(votes);
    const Eigen::VectorXd scores =
        detail::fit_posterior(link, totals, earlier.aligned_to(votes.systems), 1e-6).scores;
    return make_ranking(votes.systems, totals, {scores.begin(), scores.end()});
  }

  [[nodiscard]] glm<Link> without_prior() const { return {link}; }
};

/// The same for graded votes, under the model of graded_glm.
template <link_function Link = logit>
struct graded_glm_with_prior {
  prior earlier;
  Link link{};

  ranking operator()(const vote_table& votes) const {
    detail::require_systems_within(max_dense_systems, votes.systems.size(), "a fit with a prior");
    const tally totals = tally_of(votes);
    if (std::ranges::all_of(votes.rows,
                            [](const vote& v) { return v.result == outcome::tie || v.count == 0; }))
      return glm_with_prior<Link>{earlier, link}(votes);  // Ties alone have no finite threshold.
    const Eigen::VectorXd scores =
        detail::graded_posterior(link, votes, earlier.aligned_to(votes.systems), 1e-6).found.scores;
    return make_ranking(votes.systems, totals, {scores.begin(), scores.end()});
  }

  [[nodiscard]] graded_glm<Link> without_prior() const { return {.link = link}; }
};

}  // namespace prefrank
