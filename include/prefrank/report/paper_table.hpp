// Result tables and paragraphs as LaTeX and as Markdown. Users' text stays text in both.
#pragma once

#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "prefrank/io/result_table.hpp"

namespace prefrank::io {

inline std::string latex_text(std::string_view text) {
  std::string safe;
  for (const char c : printable(text)) {
    if (std::string_view("&%$#_{}").find(c) != std::string_view::npos) {
      safe += {'\\', c};
    } else if (std::string_view("<>|").find(c) != std::string_view::npos) {
      safe += {'$', c, '$'};
    } else if (c == '\\') {
      safe += "\\textbackslash{}";
    } else if (c == '~' || c == '^') {
      safe += {'\\', c, '{', '}'};
    } else if (c == '"') {
      safe += "\\texttt{\"}";
    } else if (!safe.empty() && std::string_view("-`',").find(c) != std::string_view::npos &&
               (safe.back() == c || c == '`')) {
      safe += {'{', '}', c};  // Two of these would be set as one other sign.
    } else {
      safe += c;
    }
  }
  for (const auto& [sign, command] : {std::pair{"\u00B1", "$\\pm$"},
                                      {"\u2212", "$-$"},
                                      {"\u221E", "$\\infty$"},
                                      {"\u2013", "--"}})
    boost::replace_all(safe, sign, command);
  return safe;
}

inline std::string markdown_text(std::string_view text) {
  std::string safe;
  for (const char c : printable(text)) {
    if (std::string_view("\\`*_[]<>|&~$#").find(c) != std::string_view::npos) safe += '\\';
    safe += c;
  }
  return safe;
}

/// It needs no package, and uses the rules of booktabs where that is loaded.
inline std::string to_latex(const result_table& table) {
  const std::size_t width = table.columns.size();
  const auto line = [&](const auto& cell) {
    std::string text;
    for (std::size_t k = 0; k < width; ++k) text += (k > 0 ? " & " : "") + latex_text(cell(k));
    // After the end of the line before, these two would be read as its options.
    return (text.starts_with('[') || text.starts_with('*') ? "{}" : "") + text + " \\\\\n";
  };
  std::string text = "\\begin{table}[htbp]\n\\centering\\small\\setlength{\\tabcolsep}{4pt}\n";
  for (const char* rule : {"toprule", "midrule", "bottomrule"})
    text += fmt::format(R"(\providecommand{{\{}}}{{\hline}})", rule);
  if (!table.caption.empty()) text += "\n\\caption{" + latex_text(table.caption) + "}\\smallskip";
  text += "\n\\begin{tabular}{";
  for (const bool words : word_columns(table)) text += words ? 'l' : 'r';
  text += "}\n\\toprule\n" + line([&](std::size_t k) { return heading(table, k); }) + "\\midrule\n";
  for (std::size_t row = 0; row < table.rows.size(); ++row)
    text += line([&](std::size_t k) { return display(table, row, k); });
  return text + "\\bottomrule\n\\end{tabular}\n\\end{table}\n";
}

inline std::string to_markdown(const result_table& table) {
  const std::vector<bool> words = word_columns(table);
  const auto line = [&](const auto& cell) {
    std::string text = "|";
    for (std::size_t k = 0; k < table.columns.size(); ++k) text += ' ' + cell(k) + " |";
    return text + '\n';
  };
  std::string text = table.caption.empty() ? "" : markdown_text(table.caption) + "\n\n";
  text += line([&](std::size_t k) { return markdown_text(heading(table, k)); });
  text += line([&](std::size_t k) { return std::string(words[k] ? ":--" : "--:"); });
  for (std::size_t row = 0; row < table.rows.size(); ++row)
    text += line([&](std::size_t k) {
      return words[k] ? markdown_text(display(table, row, k)) : display(table, row, k);
    });
  return text;
}

}  // namespace prefrank::io
