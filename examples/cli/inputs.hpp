// Loads what the options name.
#pragma once

#include <optional>
#include <prefrank/core/prior.hpp>
#include <prefrank/io/dataset.hpp>

#include "options.hpp"
#include "output.hpp"

namespace cli {

/// The files' rows, which may be none.
prefrank::io::dataset load_rows(const common_options& options, notes& remarks);

/// The groups that have votes or ratings. Throws if there is none.
prefrank::io::dataset load_data(const common_options& options, notes& remarks);

const prefrank::name_table& systems_of(const prefrank::io::data_group& group);

std::optional<prefrank::prior> load_prior(const common_options& options,
                                          const prefrank::name_table& systems, notes& remarks);
std::optional<prefrank::prior> load_prior(const common_options& options,
                                          const prefrank::io::dataset& data, notes& remarks);

/// Throws, with a message that starts with `where`, if a baseline is given and is no system.
void check_baseline(const std::string& baseline, const prefrank::name_table& systems,
                    const std::string& where = "");

/// A row that starts with the group's name, if groups are kept apart.
row start_row(const common_options& options, const std::string& group);

/// A note that starts with the group's name, if groups are kept apart.
std::string about(const common_options& options, const std::string& group, const std::string& note);

}  // namespace cli
