// Reads a list of systems, one name a line.
#pragma once

#include <string>
#include <vector>

#include "prefrank/core/name_table.hpp"
#include "prefrank/io/columns.hpp"

namespace prefrank::io {

/// Sorted, so that the order of the lines changes nothing. A first line of "system", "systems" or
/// "name" is taken for a header.
inline name_table read_systems(const std::string& path, const read_options& options,
                               std::vector<std::string>& notes) {
  csv_file file(path);
  file.read_as_list();
  name_table systems;
  bool first = true;
  for (csv_row row; file.next(row); first = false) {
    // A spreadsheet pads its rows with separators.
    const std::string_view cell = row.cells[0];
    const auto name = unguarded(trimmed(cell.substr(0, cell.find_last_not_of(",;") + 1)));
    if (!is_utf8_text(name)) file.fail(row.line, csv_file::not_text);
    if (first && is_one_of(keyword(name), {"system", "systems", "name"})) {
      notes.push_back(file.name() + ": took " + in_quotes(name) + " for a header");
    } else if (first && keyword(name.substr(0, name.find_first_of(",;\t"))) == "system") {
      file.fail(row.line, "expected one name a line, and this is a table's header");
    } else if (systems.find(name)) {
      file.fail(row.line, in_quotes(name) + " is listed twice");
    } else if (!name.empty() && !options.excludes_system(name)) {
      systems.add(name);
    }
  }
  if (systems.size() < 2) file.fail("a test needs at least 2 systems, with one name a line");
  std::vector<std::string> names(systems.begin(), systems.end());
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace prefrank::io
