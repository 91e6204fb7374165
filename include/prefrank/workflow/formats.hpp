// A job's result as text, for each kind of reader.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "prefrank/report/json.hpp"
#include "prefrank/report/paper_table.hpp"
#include "prefrank/workflow/job.hpp"

namespace prefrank::workflow {

/// Only `json` holds the fields and the notes, and `csv` holds only the last table.
inline std::string render(const job_result& result, output_format format,
                          const speller& spell = {}) {
  using enum output_format;
  if (result.tables.empty()) return "";
  if (format == csv) return io::to_csv(result.tables.back().second);
  if (format == json) {
    io::json document;
    for (const auto& [name, rows] : result.tables) document[name] = io::to_json(rows);
    for (const auto& [name, value] : result.fields) document[name] = io::to_json(value);
    document["notes"] = io::json::array();
    for (const note& remark : result.notes) document["notes"].push_back(remark.text.str(spell));
    return document.dump(2, ' ', false, io::json::error_handler_t::replace) + '\n';
  }
  std::string text;
  const auto add = [&](const std::string& part) {
    text.append(text.empty() ? "" : "\n").append(part);
  };
  for (const auto& [name, rows] : result.tables) {
    if (format == table) add(io::to_text(rows));
    if (format == markdown) add(io::to_markdown(rows));
    if (format == latex) add(io::to_latex(rows));
  }
  for (const std::string& paragraph : result.paragraphs)
    add((format == latex ? io::latex_text(paragraph) : io::markdown_text(paragraph)) + '\n');
  return text;
}

}  // namespace prefrank::workflow
