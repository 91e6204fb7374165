#include "models.hpp"

namespace cli {
namespace {

template <class Aggregator>
model model_of(const Aggregator& aggregate) {
  return {aggregate, [aggregate](const prefrank::io::data_group& data,
                                 const prefrank::assess_options& options) {
            return data.ratings.rows.empty() ? assess(aggregate, data.votes, options)
                                             : assess(aggregate, data.ratings, options);
          }};
}

template <class Link>
model model_with(const model_choice& choice) {
  if (choice.prior) return model_of(prefrank::glm_with_prior<Link>{*choice.prior});
  if (choice.grades || choice.position)
    return model_of(prefrank::graded_glm<Link>{choice.grades, choice.position});
  return model_of(prefrank::glm<Link>{});
}

}  // namespace

model make_model(const model_choice& choice) {
  const bool extended = choice.grades || choice.position;
  if (choice.prior && extended)
    throw prefrank::input_error("a prior cannot be combined with --ties model or --position");
  if (choice.name == "btl") return model_with<prefrank::logit>(choice);
  if (choice.name == "thurstone") return model_with<prefrank::probit>(choice);
  if (choice.prior || extended)
    throw prefrank::input_error(
        "--prior, --ties model and --position need --model btl or thurstone");
  return choice.name == "wins" ? model_of(prefrank::winning_count{})
                               : model_of(prefrank::differential_count{});
}

}  // namespace cli
