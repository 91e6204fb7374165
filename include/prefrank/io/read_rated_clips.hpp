// Reads a ratings table that has a `file` column, as each clip's mean score.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "prefrank/io/layouts/clip_rows.hpp"

namespace prefrank::io {

/// A file that was rated under two conditions counts as two clips.
struct rated_clip {
  std::uint32_t file = 0;  ///< A position in the files.
  std::uint32_t condition = 0;
  double mean = 0;
};

struct rated_clips {
  std::vector<std::filesystem::path> files{};
  std::vector<std::string> utterances{};  ///< One for each file.
  std::vector<rated_clip> clips{};
};

namespace detail {

inline bool find_rated_clips_header(row_source& file, const read_options& options) {
  return file.find_header(
      [&](auto& h) { return has_columns(h, {role::file, role::score}, options); });
}

/// From a source whose header has been found. `path` is the table's.
inline rated_clips rated_clips_after_header(row_source& file, const std::filesystem::path& path,
                                            const read_options& options, const note_sink& notes) {
  table_cursor cursor(
      file, {role::file, role::score, role::utterance, role::system, role::listener, role::flagged},
      options);
  require_excluded_columns(cursor);
  file_namer namer(path);
  rated_clips rated;
  name_table conditions;
  scale_check scale;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::pair<double, double>> totals;
  while (cursor.next()) {
    std::error_code unreadable;
    if (is_flagged(cursor)) {
      cursor.leave_out("marked as flagged");
    } else if (is_missing(cursor.cell(role::score))) {
      cursor.leave_out("with no score");
    } else if (is_missing(cursor.cell(role::file))) {
      cursor.leave_out("with no file");
    } else if (!is_regular_file(namer.path(cursor, cursor.column(role::file)), unreadable)) {
      cursor.leave_out("naming a file that does not exist");
    } else {
      const std::uint32_t id = namer.id_of(cursor, role::file, rated.files);
      const std::string utterance = cursor.has(role::utterance)
                                        ? plain_name(cursor.cell(role::utterance))
                                        : rated.files[id].string();
      if (utterance.empty()) cursor.fail("the utterance is blank");
      if (id == rated.utterances.size()) rated.utterances.push_back(utterance);
      if (rated.utterances[id] != utterance)
        cursor.fail("an earlier row gives this file the utterance " +
                    in_quotes(rated.utterances[id]));
      auto& [sum, count] = totals[{conditions.add(cursor.group()), id}];
      const double score = cursor.number(cursor.column(role::score));
      scale.add(score, cursor, cursor.column(role::score));
      sum += score;
      count += 1;
    }
  }
  if (!options.any_score) scale.refuse_outliers();
  finish_table(file, cursor, totals.empty() ? "there are no rated clips" : "", notes);
  if (!cursor.has(role::utterance))
    notes.push_back({"no_utterances", file.name() +
                                          ": with no utterance column, no pair is matched, and a "
                                          "sentence may be in two splits; name the column with " +
                                          option_named("utterance")});
  for (const auto& [key, total] : totals)
    rated.clips.push_back({key.second, key.first, total.first / total.second});
  return rated;
}

}  // namespace detail

/// Conditions are the groups of the options' `by`. Rows with no score or no audio are left out.
/// With no utterance column, each file is its own utterance. Throws input_error.
inline rated_clips read_rated_clips(const table_input& table, const read_options& options,
                                    const note_sink& notes) {
  const auto source = table.open(options);
  if (!detail::find_rated_clips_header(*source, options))
    detail::fail_without_header(*source, "the columns of rated clips (file, score)", options);
  return detail::rated_clips_after_header(*source, table.path(), options, notes);
}

}  // namespace prefrank::io
