// Reads files of votes or of ratings. docs/files.md describes the layouts.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "prefrank/io/layouts/vote_rows.hpp"
#include "prefrank/io/layouts/wide_rating_rows.hpp"
#include "prefrank/io/table_input.hpp"

namespace prefrank::io {
namespace detail {

/// Throws if an option names a column that the table lacks.
inline void require_named_columns(const table_advice& advice, const row_source& file,
                                  const read_options& options) {
  for (const auto& [r, name] : options.columns)
    if (name != "none" && !find_column(file.header(), name))
      advice.fail("there is no column " + in_quotes(name));
}

/// `wanted` completes "found no header with ...".
[[noreturn]] inline void fail_without_header(const row_source& file, const message& wanted,
                                             const read_options& options) {
  const table_advice advice(file, options);
  require_named_columns(advice, file, options);
  advice.fail("found no header with " + wanted);
}

inline void read_table(row_source& file, dataset_builder& builder) {
  const read_options& options = builder.options();
  const auto finds = [&](auto is_header) {
    return file.find_header([&](const header_row& header) { return is_header(header, options); });
  };
  if (!options.wide && finds(is_votes_header)) {
    read_vote_rows(file, builder);
  } else if (!options.wide && finds(is_long_ratings_header)) {
    read_long_ratings(file, builder);
  } else if (finds(is_wide_ratings_header)) {
    read_wide_ratings(file, builder);
  } else {
    const table_advice advice(file, options);
    require_named_columns(advice, file, options);
    advice.fail(advice.guess());
  }
}

}  // namespace detail

/// All tables must hold the same kind of data. Throws input_error.
inline dataset read_data(const table_inputs& tables, const read_options& options = {}) {
  detail::dataset_builder builder(options);
  std::set<std::filesystem::path> seen;
  for (const table_input& table : tables) {
    std::error_code unresolved;  // Such as a pipe, or no file at all.
    const auto real = std::filesystem::canonical(table.path(), unresolved);
    if (!unresolved && !seen.insert(real).second)
      throw input_error(table.path().string() + ": the file is given twice");
    detail::read_table(*table.open(options), builder);
  }
  return builder.finish();
}

/// The votes of one table. Use read_data() to get the notes on what was left out.
inline vote_table read_votes(const table_input& table, const read_options& options = {}) {
  prefrank::detail::require(options.by.empty(), "use read_data() to read groups apart");
  dataset data = read_data({table}, options);
  if (data.kind != data_kind::votes)
    throw input_error(data.sources[0] + ": it holds ratings, not votes");
  if (data.groups.size() > 1)
    throw input_error(data.sources[0] + ": it has several questions; read_data() keeps them apart");
  return data.groups.empty() ? vote_table{} : std::move(data.groups.front().votes);
}

}  // namespace prefrank::io
