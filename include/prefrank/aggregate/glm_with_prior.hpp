// The posterior mode under P(a beats b) = F(s_a - s_b), with earlier scores as a prior whose worth
// the votes decide. score_prior.hpp has the model.
#pragma once

#include <utility>

#include "prefrank/aggregate/concept.hpp"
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
    const tally totals = tally_of(votes);
    const Eigen::VectorXd scores = fit(votes.systems, totals).scores;
    return make_ranking(votes.systems, totals, {scores.begin(), scores.end()});
  }

  [[nodiscard]] detail::posterior fit(const name_table& systems, const tally& totals) const {
    detail::require(systems.size() <= detail::max_dense_systems,
                    "a fit with a prior takes at most 5000 systems");
    return detail::fit_posterior(link, totals, earlier.scores_of(systems), 1e-6);
  }
};

}  // namespace prefrank
