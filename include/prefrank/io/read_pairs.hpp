// Reads and writes tables of pairs: file_a, file_b, winner. docs/pairs.md describes the layout.
#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "prefrank/io/files.hpp"
#include "prefrank/io/layouts/clip_rows.hpp"
#include "prefrank/io/pair_list.hpp"
#include "prefrank/io/result_table.hpp"

namespace prefrank::io {
namespace detail {

inline split read_split(const table_cursor& cursor, std::size_t column) {
  const std::string word = keyword(cursor.cell(column));
  if (is_missing(word)) return split::unassigned;
  if (is_one_of(word, {"train", "training"})) return split::train;
  if (is_one_of(word, {"validation", "val", "valid", "dev"})) return split::validation;
  if (is_one_of(word, {"test", "testing"})) return split::test;
  cursor.fail(cursor.describe(column) + " is not train, validation or test");
}

inline void read_pair_rows(table_cursor& cursor, file_namer namer, pair_list& list) {
  const auto optional = [&](std::string_view name) {
    const auto found = find_column(cursor.header(), name);
    return found ? cursor.claim(*found) : table_cursor::absent;
  };
  const std::size_t margin = optional("margin");
  const std::size_t part = optional("split");
  const std::size_t group = optional(cursor.options().by.empty() ? "kind" : cursor.options().by);
  const std::array speech{optional("speech_a"), optional("speech_b")};
  const std::array noise{optional("noise_a"), optional("noise_b")};
  const auto add_sources = [&](std::uint32_t file, std::size_t side) {
    const mix_sources named{namer.path(cursor, speech.at(side)),
                            namer.path(cursor, noise.at(side))};
    if (named == mix_sources{}) return;
    list.sources.resize(list.files.size());
    if (list.sources[file] != mix_sources{} && list.sources[file] != named)
      cursor.fail("an earlier row gives other sources for " + list.files[file].string());
    list.sources[file] = named;
  };
  winner_labels labels(cursor, cursor.options());
  name_table groups;
  std::vector<std::size_t> ambiguous;
  while (cursor.next()) {
    if (is_flagged(cursor)) {
      cursor.leave_out("marked as flagged");
    } else if (cursor.cell(role::winner).empty()) {
      cursor.leave_out("with no winner");
    } else if (const auto first = namer.path(cursor, cursor.column(role::system_a));
               !first.empty() && first == namer.path(cursor, cursor.column(role::system_b))) {
      cursor.leave_out("comparing a clip with itself");
    } else {
      const auto [result, in_doubt] = labels.read(cursor);
      if (in_doubt) ambiguous.push_back(list.pairs.size());
      list.pairs.push_back(
          {namer.id_of(cursor, role::system_a, list.files),
           namer.id_of(cursor, role::system_b, list.files), result,
           is_missing(cursor.cell(margin)) ? math::not_a_number : std::abs(cursor.number(margin)),
           read_split(cursor, part), groups.add(cursor.cell(group))});
      add_sources(list.pairs.back().a, 0);
      add_sources(list.pairs.back().b, 1);
    }
  }
  if (labels.ambiguous_are_names())
    for (const std::size_t i : ambiguous) list.pairs[i].result = flipped(list.pairs[i].result);
  if (!list.sources.empty()) list.sources.resize(list.files.size());
  if (group != table_cursor::absent) list.groups.assign(groups.begin(), groups.end());
}

inline read_options with_file_columns(read_options options) {
  options.columns.try_emplace(role::system_a, "file_a");
  options.columns.try_emplace(role::system_b, "file_b");
  return options;
}

inline bool find_pairs_header(row_source& file, const read_options& options) {
  return file.find_header([&](const header_row& header) {
    return has_columns(header, {role::system_a, role::system_b, role::winner},
                       with_file_columns(options));
  });
}

/// From a source whose header has been found. `path` is the table's.
inline pair_list pairs_after_header(row_source& file, const std::filesystem::path& path,
                                    const read_options& given, const note_sink& notes) {
  const read_options options = with_file_columns(given);
  table_cursor cursor(file, {role::system_a, role::system_b, role::winner, role::flagged}, options);
  require_excluded_columns(cursor);
  pair_list list;
  read_pair_rows(cursor, file_namer(path), list);
  finish_table(file, cursor, list.pairs.empty() ? "there are no pairs" : "", notes);
  return list;
}

}  // namespace detail

/// Paths come back absolute, and no file is opened. The options' system_a and system_b name other
/// columns for the files. Groups come from the column `by`, or else `kind`. Throws input_error.
inline pair_list read_pairs(const table_input& table, const read_options& given,
                            const note_sink& notes) {
  const auto source = table.open(given);
  row_source& file = *source;
  if (!detail::find_pairs_header(file, given))
    detail::fail_without_header(file,
                                "the columns of pairs (file_a, file_b, winner). " +
                                    option_named("file_a") + ", " + option_named("file_b") +
                                    " and " + option_named("winner") +
                                    " name other columns, and votes need " + option_named("audio"),
                                given);
  return detail::pairs_after_header(file, table.path(), given, notes);
}

/// Atomically, with paths relative to the table. Groups go in the column `kind`.
inline void write_pairs(const std::filesystem::path& path, const pair_list& list) {
  path_cells cell(path);
  result_table table{{"file_a", "file_b", "winner", "margin", "split"}};
  if (!list.groups.empty()) table.columns.emplace_back("kind");
  if (!list.sources.empty())
    table.columns.insert(table.columns.end(), {"speech_a", "noise_a", "speech_b", "noise_b"});
  for (const clip_pair& pair : list.pairs) {
    auto& row = table.rows.emplace_back();
    row = {cell(list.files.at(pair.a)), cell(list.files.at(pair.b)), detail::label_of(pair.result),
           pair.margin, std::string(name_of(pair.part))};
    if (!list.groups.empty()) row.emplace_back(list.groups.at(pair.group));
    if (list.sources.empty()) continue;
    for (const std::uint32_t file : {pair.a, pair.b})
      row.insert(row.end(), {cell(list.sources.at(file).speech), cell(list.sources[file].noise)});
  }
  write_whole(path, {to_csv(table)});
}

}  // namespace prefrank::io
