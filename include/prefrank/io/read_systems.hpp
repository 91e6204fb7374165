// Reads a list of systems, one name a line.
#pragma once

#include <string>
#include <vector>

#include "prefrank/core/name_table.hpp"
#include "prefrank/core/note.hpp"
#include "prefrank/io/columns.hpp"
#include "prefrank/io/csv_file.hpp"

namespace prefrank::io {

/// Sorted, so that the order of the lines changes nothing. A line of "system", "systems" or "name"
/// is a header, and so is all above it.
inline name_table read_systems(const std::string& path, const read_options& options,
                               const note_sink& notes) {
  csv_file file(path);
  file.read_as_list();
  name_table systems;
  std::vector<std::size_t> lines;
  for (table_row row; file.next(row);) {
    const std::string_view cell = row.cells[0];  // A spreadsheet may pad it with semicolons.
    const std::string name =
        plain_name(unguarded(trimmed(cell.substr(0, cell.find_last_not_of(';') + 1))));
    if (name.starts_with('#') || name.starts_with("```") || name.starts_with("sep=")) continue;
    if (!is_utf8_text(name)) file.fail(row.line, not_text);
    if (name.find_first_of(";\t") != std::string::npos ||
        std::any_of(row.cells.begin() + 1, row.cells.end(), [](auto c) { return !c.empty(); }))
      file.fail(row.line,
                "expected one name a line, and this has several cells; put a name with a comma in "
                "double quotes");
    if (is_one_of(keyword(name), {"system", "systems", "name"})) {
      notes.push_back(
          {"header", fmt::format("{}: took line {} for the header", file.name(), row.line)});
      systems = {};
      lines.clear();
    } else if (systems.find(name)) {
      file.fail(row.line, in_quotes(name) + " is listed twice");
    } else if (!name.empty() && !options.excludes_system(name)) {
      systems.add(name);
      lines.push_back(row.line);
    }
  }
  if (lines.size() > 2 && lines[1] > lines[0] + 1 && lines[2] == lines[1] + 1 &&
      systems[0].find(' ') != std::string::npos)
    file.fail(
        lines[0],
        in_quotes(systems[0]) +
            " could be a title or a system; start it with #, or remove the empty line below it");
  if (systems.size() < 2) file.fail("a test needs at least 2 systems, with one name a line");
  std::vector<std::string> names(systems.begin(), systems.end());
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace prefrank::io
