// Reads a prior: a table of system and score, or a file of ratings, whose means are taken.
#pragma once

#include <string>
#include <vector>

#include "prefrank/core/prior.hpp"
#include "prefrank/io/read_data.hpp"

namespace prefrank::io {

inline prior read_prior(const std::string& path, std::vector<std::string>& notes) {
  const read_options options{.letter_case = name_case::keep};
  detail::dataset_builder builder(options);
  csv_file file(path);
  if (!file.find_header([&](auto& h) { return detail::is_long_ratings_header(h, options); }))
    detail::fail_without_header(file, "the columns of a prior (system, score)", options);
  detail::read_long_ratings(file, builder);
  const dataset data = builder.finish();
  if (data.groups.empty()) file.fail("the prior has no scores");
  notes.insert(notes.end(), data.notes.begin(), data.notes.end());
  const rating_table& table = data.groups.front().ratings;
  if (table.rows.size() > table.systems.size())
    notes.push_back(file.name() + ": a system with several scores gets their mean");
  return {table.systems, table.means()};
}

/// Notes the names that only one side has. Throws if they have none in common.
inline void match_prior(const prior& earlier, const std::string& path, const name_table& systems,
                        std::vector<std::string>& notes) {
  const auto without_prior = systems.missing_from(earlier.systems());
  const auto unused = earlier.systems().missing_from(systems);
  if (without_prior.size() == systems.size())
    throw input_error(fmt::format("{}: the prior names none of the systems. It has {}; they are {}",
                                  path, detail::listed(unused, 5),
                                  detail::listed(without_prior, 5)));
  if (!without_prior.empty())
    notes.push_back(path + ": no prior for " + detail::listed(without_prior, 50));
  if (!unused.empty())
    notes.push_back(path + ": names that match no system: " + detail::listed(unused, 50));
}

}  // namespace prefrank::io
