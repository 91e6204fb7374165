// Asks the pair whose vote most shrinks the error that matters, under a Gaussian posterior with
// covariance S. That error is tr(W S), where W depends on the aim:
//
//   scores:  W = I, on centred scores.
//   order:   W = L^2 + L + c I, each matrix scaled to trace 1 first. L is the Laplacian whose
//            weights are the posterior densities of the gaps at zero, so L^2 gives the variance of
//            the ranks, and L that of the single gaps still in doubt. c fades as votes come in: it
//            keeps the best and worst systems' scores from running wild on a handful of votes,
//            which a prior does by itself.
//
// Real votes stray from the model by an effect for each pair, of variance tau^2. Piling votes on a
// pair then biases the fit, so a pair with k votes, against a mean of m, counts as noisier by
// exp(2 tau^2 w (k - m)), where w is a vote's information. The votes decide tau^2. Wins alone show
// it slowly, so with no grades it starts above zero and has a floor. In the long run the design
// thus tends to a balanced one.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "prefrank/aggregate/misfit.hpp"
#include "prefrank/aggregate/vote_graph.hpp"
#include "prefrank/link/logit.hpp"
#include "prefrank/select/concept.hpp"
#include "prefrank/select/pair_beliefs.hpp"
#include "prefrank/select/precision_stop.hpp"
#include "prefrank/select/refit_schedule.hpp"
#include "prefrank/select/variance_gain.hpp"

namespace prefrank {

enum class aim : std::uint8_t { order, scores };
constexpr auto words_for(aim /*any*/) { return std::array{"order", "scores"}; }

struct adaptive_options {
  prefrank::aim aim = prefrank::aim::order;
  /// A prior, by system id and on any scale. It may be short, or hold NaN.
  std::vector<double> earlier_scores{};
  /// Done once the 95% interval of every gap, as assess() gives it, reaches at most so far to each
  /// side. Only the votes can meet it, never a prior. It makes the aim the scores.
  std::optional<double> precision{};
  /// The prior's components, by system id, if it has several. Its scores compare only within one.
  std::vector<std::uint32_t> earlier_components{};
};

template <link_function Link = logit>
class adaptive {
 public:
  explicit adaptive(adaptive_options options = {}, Link link = {})
      : options_(std::move(options)), link_(std::move(link)) {
    detail::require(options_.precision.value_or(1) > 0, "a precision must be above zero");
    if (options_.precision) options_.aim = aim::scores;
  }

  pick next(const test_state& state) {
    if (systems_ != state.systems()) {
      systems_ = state.systems();
      schedule_ = {};
      fitted_on_.reset();
      if (options_.precision) stop_.emplace(*options_.precision, link_);
    }
    if (const std::size_t events = schedule_.latest(state); events != fitted_on_) {
      refit(state, events, !options_.earlier_scores.empty());
      // The prior has done all that it can. The votes alone must now show the precision.
      if (guided_ && stop_ && stop_->is_near(estimated_precision())) refit(state, events, false);
    }
    for (; applied_ < state.log().size(); ++applied_) follow(state, state.log()[applied_]);
    if (stop_ && !guided_)
      if (const auto ending = stop_->ending(state, estimated_precision())) return *ending;
    if (const auto link = joining_pair(state))
      return pick::pair(link->a, link->b, utterance_draw::by_system);
    const auto best = gain_.best();
    return best ? pick::pair(best->a, best->b, utterance_draw::by_system) : pick::ran_out();
  }

 private:
  struct pair_model {
    double trials = 0;       // Answered or out.
    double information = 0;  // Of one more vote.
  };

  // These five were chosen on votes derived from VCC2020's Japanese panel, and on simulated votes
  // that stray from the model. docs/benchmarks.md tests them on other data.
  static constexpr double least_pair_variance = 0.01;   // The floor of tau^2.
  static constexpr double lasting_score_weight = 0.03;  // c, once there are many votes.
  static constexpr double early_score_weight = 15;  // What c has on top, over 1 + trials a system.
  /// The gaps that will be in doubt at the end are closer than those in doubt now. So their
  /// density is taken at this share of the present variance.
  static constexpr double final_variance_share = 0.6;
  static constexpr double tie_breaking_jitter = 1e-3;

  /// About pi / 8, by the probit approximation of the logistic (MacKay 1992).
  static constexpr double gap_shrinkage = 0.4;
  static constexpr double fit_precision = 0.05;    // A choice of pair needs only rough scores.
  static constexpr double farthest_z = 12;         // Keeps a gap's density above zero.
  static constexpr double largest_log_noise = 30;  // Keeps a pair's noise finite.

  void refit(const test_state& state, std::size_t events, bool with_prior) {
    guided_ = with_prior;
    joined_ = false;
    const aligned_prior earlier =
        guided_ ? aligned_prior{options_.earlier_scores, options_.earlier_components}
                : aligned_prior{};
    const detail::test_snapshot snapshot(state, events);
    detail::pair_beliefs beliefs(link_, state, events, snapshot, earlier, fit_precision);
    auto& [scores, covariance] = beliefs.found;
    detail::centre_covariance(covariance, std::vector<std::uint32_t>(systems_));

    auto pair_effect =
        beliefs.is_graded() ? detail::pair_effect_estimate(0) : detail::pair_effect_estimate();
    std::vector<double> density_at_zero;
    random_engine random{state.seed(), stream::tie_break, events};
    pairs_.clear();
    trials_ = 0;
    for (const pair_total& p : snapshot.totals.pairs) {
      const double gap = scores[p.a] - scores[p.b];
      const double variance = detail::gap_variance(covariance, p.a, p.b);
      // An uncertain gap is shrunk, as in the probit approximation. The jitter settles ties.
      const double information = beliefs.information(gap / std::sqrt(1 + gap_shrinkage * variance));
      pairs_.push_back(
          {p.votes() + snapshot.out[pairs_.size()],
           std::max(information, 1e-12) * (1 + tie_breaking_jitter * random.uniform())});
      trials_ += pairs_.back().trials;
      pair_effect.add(p.votes(), beliefs.misfit(p, gap), information, variance);
      const double spread = std::sqrt(final_variance_share * variance);
      density_at_zero.push_back(math::normal_density(std::min(std::abs(gap) / spread, farthest_z)) /
                                spread);
    }
    pair_variance_ = (beliefs.is_graded() ? 0 : least_pair_variance) + pair_effect.variance();
    scores_ = std::move(scores);
    gain_.reset(std::move(covariance), error_weights(snapshot.totals, density_at_zero));
    if (stop_ && !guided_) stop_->correct(state, events, estimated_precision());
    for (std::size_t e = 0; e < pairs_.size(); ++e)
      gain_.add_information(snapshot.totals.pairs[e].a, snapshot.totals.pairs[e].b,
                            snapshot.out[e] * pairs_[e].information);
    set_all_noises(state);
    fitted_on_ = applied_ = events;
  }

  [[nodiscard]] Eigen::MatrixXd error_weights(const tally& all_pairs,
                                              const std::vector<double>& density_at_zero) const {
    const auto n = static_cast<Eigen::Index>(systems_);
    const auto systems = static_cast<double>(systems_);
    const double for_scores =
        lasting_score_weight + (guided_ ? 0 : early_score_weight / (1 + trials_ / systems));
    Eigen::MatrixXd weights = Eigen::MatrixXd::Identity(n, n) * (for_scores / systems);
    if (options_.aim == aim::scores) return weights;
    Eigen::MatrixXd laplacian = detail::dense_laplacian(all_pairs, density_at_zero);
    laplacian /= laplacian.trace();
    weights += laplacian;
    weights.noalias() += (laplacian / laplacian.squaredNorm()) * laplacian;
    return weights;
  }

  /// A prior can make the order of two groups of systems look so sure that no pair between them is
  /// ever asked. But groups that no vote joins are ranked apart. So once there is a trial for each
  /// system, this gives the closest pair between two groups, until there is one group.
  std::optional<system_pair> joining_pair(const test_state& state) {
    if (!guided_ || joined_ || trials_ < static_cast<double>(systems_)) return std::nullopt;
    tally asked{systems_};
    state.for_each_pair([&](system_id a, system_id b) {
      if (pairs_[pair_index(a, b)].trials > 0) asked.pairs.push_back({a, b});
    });
    const detail::partition groups = detail::connected_groups(asked);
    std::optional<system_pair> closest;
    double most = 0;
    state.for_each_pair([&](system_id a, system_id b) {
      const double information = pairs_[pair_index(a, b)].information;
      if (groups.of[a] == groups.of[b] || !state.pair(a, b).eligible || information <= most) return;
      most = information;
      closest = {a, b};
    });
    joined_ = groups.count == 1;
    return closest;
  }

  /// A trial counts from its ask, since a vote's information does not depend on who wins.
  void follow(const test_state& state, const event& e) {
    if (e.kind == event_kind::vote && !state.is_late_vote(e)) return;
    const double change = e.kind == event_kind::ask || e.kind == event_kind::vote ? 1 : -1;
    pair_model& pair = pairs_[pair_index(e.about.a, e.about.b)];
    pair.trials += change;
    if (change < 0) joined_ = false;
    trials_ += change;
    gain_.add_information(e.about.a, e.about.b, change * pair.information);
    if (trials_ / static_cast<double>(pairs_.size()) > mean_trials_ + 1) {
      set_all_noises(state);
    } else {
      set_noise(state, e.about.a, e.about.b);
    }
  }

  void set_all_noises(const test_state& state) {
    mean_trials_ = trials_ / static_cast<double>(pairs_.size());
    state.for_each_pair([&](system_id a, system_id b) { set_noise(state, a, b); });
  }

  void set_noise(const test_state& state, system_id a, system_id b) {
    const pair_model& pair = pairs_[pair_index(a, b)];
    const double pile = 2 * pair_variance_ * pair.information * (pair.trials - mean_trials_);
    gain_.set_noise(
        a, b,
        state.pair(a, b).eligible
            ? std::exp(std::clamp(pile, -largest_log_noise, largest_log_noise)) / pair.information
            : math::infinity);
  }

  /// For independent votes, with the pending trials. It stops at the first gap that is far off.
  [[nodiscard]] double estimated_precision() const {
    double widest = 0;
    for (system_id b = 0; b < systems_ && stop_ && stop_->is_near(widest); ++b)
      for (system_id a = 0; a < b; ++a)
        widest = std::max(widest, counted_reach(scores_[a] - scores_[b], gain_.gap_variance(a, b)));
    return widest;
  }

  adaptive_options options_;
  Link link_;
  std::optional<detail::precision_stop<Link>> stop_;
  std::size_t systems_ = 0;
  detail::refit_schedule schedule_;
  std::optional<std::size_t> fitted_on_;  // Both count events of the log.
  std::size_t applied_ = 0;
  bool guided_ = false;  // Whether the last fit used the prior.
  bool joined_ = false;  // Whether the trials are known to join all systems.
  Eigen::VectorXd scores_;
  std::vector<pair_model> pairs_;  // By pair_index.
  double trials_ = 0;
  double mean_trials_ = 0;
  double pair_variance_ = 0;
  detail::variance_gain gain_;
};

}  // namespace prefrank
