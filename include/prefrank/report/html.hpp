// Self-contained HTML pages. All text goes through escaped(), and a page allows no script.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "prefrank/core/note.hpp"
#include "prefrank/io/result_table.hpp"

namespace prefrank::io {

/// Safe in an element's content and in a quoted attribute.
inline std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : printable(text)) {
    if (std::string_view("<>&\"'").find(c) == std::string_view::npos) {
      safe += c;
    } else {
      safe += fmt::format("&#{};", static_cast<int>(c));
    }
  }
  return safe;
}

inline std::string element(std::string_view tag, std::string_view text) {
  return fmt::format("<{0}>{1}</{0}>\n", tag, escaped(text));
}

inline std::string html_list(const std::vector<std::string>& items) {
  std::string html = "<ul>";
  for (const std::string& item : items) html += element("li", item);
  return html + "</ul>\n";
}

inline std::string html_notes(const std::vector<note>& notes, const speller& spell) {
  std::vector<std::string> texts;
  texts.reserve(notes.size());
  for (const note& n : notes) texts.push_back(n.text.str(spell));
  return html_list(texts);
}

/// `markup(row)`, if given, fills a last column. It is ours, never a user's text.
inline std::string html_table(const result_table& table,
                              const std::function<std::string(std::size_t)>& markup = {}) {
  const std::vector<bool> words = word_columns(table);
  const auto tag = [&](std::string_view name, std::size_t k, std::string_view text) {
    return fmt::format("<{0}{1}>{2}</{0}>", name, words[k] ? " class=text" : "", escaped(text));
  };
  std::string html =
      table.caption.empty() ? "" : "<p class=caption>" + escaped(table.caption) + "</p>";
  html += "<div class=scroll><table><tr>";
  for (std::size_t k = 0; k < table.columns.size(); ++k) html += tag("th", k, heading(table, k));
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    html += "</tr>\n<tr>";
    for (std::size_t k = 0; k < words.size(); ++k) html += tag("td", k, display(table, row, k));
    if (markup) html += "<td>" + markup(row) + "</td>";
  }
  return html + "</tr></table></div>\n";
}

/// Charts side by side, as far as the window allows.
inline std::string html_row(std::string_view charts) {
  return fmt::format("<div class=row>{}</div>\n", charts);
}

inline std::string html_page(std::string_view title, std::string_view body) {
  constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 1240px;
       margin: 2em auto; padding: 0 1em }
h2 { margin-top: 1.6em; border-bottom: 1px solid #ddd }
p, li { max-width: 60em; overflow-wrap: anywhere }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 2px 10px; text-align: right; border-bottom: 1px solid #eee; white-space: nowrap }
.text { text-align: left }
.answer { font-size: 1.2em }
.caption { color: #555; font-size: 0.9em; margin: 1.5em 0 -0.8em }
.scroll { overflow-x: auto; margin: 1em 0 }
.row { display: flex; flex-wrap: wrap; gap: 12px; align-items: flex-start }
svg { max-width: 100%; height: auto }
</style>
)";
  return fmt::format("{}{}</head><body>\n{}{}</body></html>\n", head, element("title", title),
                     element("h1", title), body);
}

}  // namespace prefrank::io
