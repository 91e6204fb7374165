// A table of results, written for people, for spreadsheets or for programs.
#pragma once

#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "prefrank/io/text.hpp"

namespace prefrank::io {

/// Nothing, text, a whole number, a real number or a truth value.
using table_cell = std::variant<std::monostate, std::string, std::size_t, double, bool>;

struct result_table {
  std::vector<std::string> columns{};
  std::vector<std::vector<table_cell>> rows{};
  int decimals = 3;                           ///< For people. Files keep every digit.
  std::string caption{};                      ///< For a paper or a page.
  std::vector<std::string> figure_columns{};  ///< Those whose text is figures, such as "3.5 ± 0.1".

  /// The first row names the columns, and later rows repeat them.
  void add(std::vector<std::pair<std::string, table_cell>> row) {
    columns.clear();
    rows.emplace_back();
    for (auto& [name, value] : row) {
      columns.push_back(std::move(name));
      rows.back().push_back(std::move(value));
    }
  }

  /// Adds the rows of a table with the same columns.
  void append(const result_table& more) {
    if (columns.empty()) columns = more.columns;
    rows.insert(rows.end(), more.rows.begin(), more.rows.end());
  }
};

/// A cell as people read it.
inline std::string display(const table_cell& value, int decimals) {
  if (const auto* text = std::get_if<std::string>(&value)) return printable(*text);
  if (const auto* whole = std::get_if<std::size_t>(&value)) return std::to_string(*whole);
  if (const auto* truth = std::get_if<bool>(&value)) return *truth ? "yes" : "no";
  const auto* real = std::get_if<double>(&value);
  if (real == nullptr || std::isnan(*real)) return "-";
  return fmt::format("{:.{}f}", std::abs(*real) < 0.5 * std::pow(10.0, -decimals) ? 0 : *real,
                     decimals);
}

/// "0.031", or "<0.001".
inline std::string display_p(double p) { return p < 0.001 ? "<0.001" : display(p, 3); }

inline std::string display(const result_table& table, std::size_t row, std::size_t column) {
  const table_cell& value = table.rows[row][column];
  const auto* const real = std::get_if<double>(&value);
  return real != nullptr && table.columns[column] == "p_holm" ? display_p(*real)
                                                              : display(value, table.decimals);
}

/// A column's name as people read it.
inline std::string heading(const result_table& table, std::size_t column) {
  std::string name = table.columns[column];
  std::ranges::replace(name, '_', ' ');
  return name;
}

/// By column: whether it holds words, which stand to the left. Figures stand to the right.
inline std::vector<bool> word_columns(const result_table& table) {
  std::vector<bool> words;
  words.reserve(table.columns.size());
  for (std::size_t k = 0; k < table.columns.size(); ++k)
    words.push_back(std::ranges::count(table.figure_columns, table.columns[k]) == 0 &&
                    std::ranges::any_of(table.rows, [k](const auto& row) {
                      return std::holds_alternative<std::string>(row[k]);
                    }));
  return words;
}

/// Aligned columns.
inline std::string to_text(const result_table& table) {
  std::vector<std::vector<std::string>> lines{table.columns};
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    lines.emplace_back();
    for (std::size_t k = 0; k < table.rows[row].size(); ++k)
      lines.back().push_back(display(table, row, k));
  }
  const std::vector<bool> left = word_columns(table);
  std::vector<std::size_t> width(table.columns.size());
  for (const auto& line : lines)
    for (std::size_t k = 0; k < line.size(); ++k) width[k] = std::max(width[k], line[k].size());
  std::string text;
  for (const auto& line : lines) {
    for (std::size_t k = 0; k < line.size(); ++k) {
      text += left[k] ? fmt::format("{:<{}}  ", line[k], width[k])
                      : fmt::format("{:>{}}  ", line[k], width[k]);
    }
    text.erase(text.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

/// Text is guarded against being run as a formula. A number that is not finite is left blank.
inline std::string csv_cell(const table_cell& value) {
  if (const auto* text = std::get_if<std::string>(&value)) {
    std::string safe = guarded(*text);
    if (safe.find_first_of(",;\"\r\n\t") == std::string::npos) return safe;
    std::string quoted(2 * safe.size() + 2, '\0');
    quoted.resize(csv_write(quoted.data(), quoted.size(), safe.data(), safe.size()));
    return quoted;
  }
  if (const auto* whole = std::get_if<std::size_t>(&value)) return std::to_string(*whole);
  if (const auto* truth = std::get_if<bool>(&value)) return *truth ? "true" : "false";
  const auto* real = std::get_if<double>(&value);
  return real != nullptr && std::isfinite(*real) ? fmt::format("{}", *real) : "";
}

template <class Cells>
std::string csv_line(const Cells& values) {
  std::string text;
  for (std::size_t k = 0; k < values.size(); ++k)
    text.append(k > 0 ? "," : "").append(csv_cell(values[k]));
  return text + '\n';
}

inline std::string to_csv(const result_table& table) {
  std::string text = csv_line(table.columns);
  for (const auto& row : table.rows) text += csv_line(row);
  return text;
}

}  // namespace prefrank::io
