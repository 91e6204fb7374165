#include "policies.hpp"

#include <prefrank/aggregate/counts.hpp>
#include <prefrank/aggregate/glm.hpp>
#include <prefrank/select/bias_equalization.hpp>
#include <prefrank/select/merge_rank.hpp>
#include <prefrank/select/pair_balanced.hpp>

namespace cli {

any_aggregator make_aggregator(const std::string& model) {
  if (model == "wins") return prefrank::winning_count{};
  if (model == "differential") return prefrank::differential_count{};
  if (model == "thurstone") return prefrank::thurstone{};
  return prefrank::bradley_terry{};
}

any_selector make_selector(const std::string& name, const selector_options& options,
                           const std::vector<double>& earlier) {
  if (name == "balanced") return any_selector::of(prefrank::pair_balanced{});
  const prefrank::hoeffding_rule rule{
      {options.epsilon.value_or(prefrank::tolerance{}.epsilon), options.delta}};
  if (name == "bias-equalization") return any_selector::of(prefrank::bias_equalization{rule});
  return any_selector::of(
      prefrank::merge_rank{rule, name == "merge-sorted" ? earlier : std::vector<double>{}});
}

}  // namespace cli
