// Turns names on the command line into policies. Their types are erased, so that the listening
// test and the simulator are compiled once.
#pragma once

#include <functional>
#include <optional>
#include <prefrank/aggregate/ranking.hpp>
#include <prefrank/core/prior.hpp>
#include <prefrank/core/vote_table.hpp>
#include <prefrank/select/any_selector.hpp>

#include "options.hpp"

namespace cli {

using any_aggregator = std::function<prefrank::ranking(const prefrank::vote_table&)>;

using prefrank::any_selector;

any_aggregator make_aggregator(const std::string& model,
                               const std::optional<prefrank::prior>& prior = {});

/// `earlier` holds prior scores by system id, or nothing.
any_selector make_selector(const std::string& name, const selector_options& options,
                           std::size_t systems, const std::vector<double>& earlier);

}  // namespace cli
