// How a job turns votes into scores: by one of our models, a link of your own, or any aggregator.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "prefrank/aggregate/any_aggregator.hpp"
#include "prefrank/aggregate/counts.hpp"
#include "prefrank/aggregate/glm_with_prior.hpp"
#include "prefrank/aggregate/graded_glm.hpp"
#include "prefrank/core/words.hpp"

namespace prefrank::workflow {

enum class model_kind : std::uint8_t { btl, thurstone, wins, differential };
constexpr auto words_for(model_kind /*any*/) {
  return std::array{"btl", "thurstone", "wins", "differential"};
}

/// What a model on a link can fit beside plain wins.
struct model_extras {
  std::optional<prefrank::prior> prior{};
  bool grades = false;
  bool position = false;
};

class scoring_model {
 public:
  scoring_model(model_kind kind = model_kind::btl) : name_(word_of(kind)) {
    if (kind == model_kind::btl) set_link(logit{});
    if (kind == model_kind::thurstone) set_link(probit{});
    if (kind == model_kind::wins) fixed_ = winning_count{};
    if (kind == model_kind::differential) fixed_ = differential_count{};
  }

  /// Takes grades, a position effect or a prior, as btl does.
  template <link_function Link>
  scoring_model(std::string name, Link link) : name_(std::move(name)) {
    set_link(std::move(link));
  }

  template <aggregator Aggregator>
  scoring_model(std::string name, const Aggregator& aggregate)
      : name_(std::move(name)), fixed_(aggregate) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool has_link() const { return !fixed_; }

  /// Throws input_error for extras that it cannot fit.
  [[nodiscard]] any_aggregator make(const model_extras& extras = {}) const {
    const bool graded = extras.grades || extras.position;
    if (extras.prior && extras.position)
      throw input_error("a prior cannot be combined with " + option_named("position"));
    if (has_link()) return on_link_(extras);
    if (extras.prior || graded)
      throw input_error(option_named("prior") + ", " + option_named("ties", "model") + " and " +
                        option_named("position") + " need " + option_named("model", "btl") +
                        " or thurstone");
    return *fixed_;
  }

  /// For many simulated tests: it fits grades wherever the votes have them and that has a fit.
  [[nodiscard]] any_aggregator make_for_any_votes(const std::optional<prior>& earlier = {}) const {
    if (!has_link()) return make({earlier});
    return [by_sign = make({earlier}), by_grade = make({earlier, true})](const vote_table& votes) {
      return fit_grades_if_any(
          votes, [&](bool grades) { return grades ? by_grade(votes) : by_sign(votes); });
    };
  }

 private:
  template <link_function Link>
  void set_link(Link link) {
    on_link_ = [link](const model_extras& extras) -> any_aggregator {
      if (extras.prior && extras.grades) return graded_glm_with_prior<Link>{*extras.prior, link};
      if (extras.prior) return glm_with_prior<Link>{*extras.prior, link};
      if (extras.grades || extras.position)
        return graded_glm<Link>{extras.grades, extras.position, link};
      return glm<Link>{link};
    };
  }

  std::string name_;
  std::optional<any_aggregator> fixed_;
  std::function<any_aggregator(const model_extras&)> on_link_;
};

}  // namespace prefrank::workflow
