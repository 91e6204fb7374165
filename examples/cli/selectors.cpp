#include "selectors.hpp"

#include <prefrank/select/adaptive.hpp>
#include <prefrank/select/bias_equalization.hpp>
#include <prefrank/select/merge_guarantees.hpp>
#include <prefrank/select/pair_balanced.hpp>
#include <prefrank/stopping/wald.hpp>

namespace cli {

any_selector make_selector(const std::string& name, const selector_options& options,
                           std::size_t systems, const std::vector<double>& earlier) {
  if (name == "balanced") return any_selector::of(prefrank::pair_balanced{});
  if (name == "adaptive")
    return any_selector::of(
        prefrank::adaptive{{options.aim == "scores" ? prefrank::aim::scores : prefrank::aim::order,
                            earlier, options.precision}});
  const prefrank::tolerance promise{options.epsilon.value_or(prefrank::tolerance{}.epsilon),
                                    options.delta};
  if (name == "bias-equalization")
    return any_selector::of(prefrank::bias_equalization{prefrank::hoeffding_rule{promise}});
  if (name == "merge-sorted" && earlier.empty())
    throw prefrank::input_error("merge-sorted needs the earlier scores of --prior");
  const auto start = name == "merge-sorted" ? earlier : std::vector<double>{};
  const auto each_duel = options.guarantee == "ranking" ? prefrank::whole_ranking(promise, systems)
                                                        : prefrank::per_duel(promise);
  if (options.rule == "wald")
    return any_selector::of(prefrank::merge_rank{prefrank::wald_rule{each_duel}, start});
  return any_selector::of(prefrank::merge_rank{prefrank::hoeffding_rule{each_duel}, start});
}

}  // namespace cli
