// Small operations on the text of cells.
#pragma once

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "prefrank/io/parse_number.hpp"

namespace prefrank::io {

[[gnu::noinline]] inline std::string_view without_blanks(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view blank : {" ", "\t", "\r", "\n", "\u00A0", "\uFEFF"}) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

/// Without the blanks at its ends. No-break spaces count as blanks.
inline std::string_view trimmed(std::string_view text) {
  const auto plain = [](char c) { return static_cast<unsigned char>(c - '!') <= '~' - '!'; };
  return text.empty() || (plain(text.front()) && plain(text.back())) ? text : without_blanks(text);
}

/// A no-break space, as pasted from a web page, looks like a space and so must name the same thing.
inline std::string with_plain_spaces(std::string_view name) {
  return boost::replace_all_copy(std::string(name), "\u00A0", " ");
}

inline bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return static_cast<unsigned char>(c) < 0x80; });
}

/// The one spelling of a name: with plain spaces, and in Unicode's composed form (NFC). macOS
/// writes an accent as a character of its own, and most other systems as part of its letter.
inline std::string plain_name(std::string_view name) {
  if (is_ascii(name)) return std::string(name);
  const std::string spaced = with_plain_spaces(name);
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> composed(
      utf8proc_NFC(reinterpret_cast<const utf8proc_uint8_t*>(spaced.c_str())), &std::free);
  return composed ? reinterpret_cast<const char*>(composed.get())
                  : spaced;  // Null unless it is UTF-8.
}

constexpr char lowered(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

/// With A to Z in lower case.
inline std::string lowered(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = lowered(c);
  return result;
}

inline bool equal_but_for_case(std::string_view x, std::string_view y) {
  return std::equal(x.begin(), x.end(), y.begin(), y.end(),
                    [](char p, char q) { return lowered(p) == lowered(q); });
}

/// The form in which headers and labels are compared: "System A" and "system-a" are "system_a".
inline std::string keyword(std::string_view text) {
  std::string result = lowered(plain_name(trimmed(text)));
  for (std::size_t i = 1; i < result.size(); ++i)
    if (result[i] == ' ' || result[i] == '-') result[i] = '_';
  return result;
}

inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

inline bool is_utf8_text(std::string_view text) {
  return text.find('\0') == std::string_view::npos &&
         boost::locale::conv::utf_to_utf<char>(text.data(), text.data() + text.size()) == text;
}

/// A finite number that fills the whole text.
inline std::optional<double> to_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  if (!parse_number(text, value) || !std::isfinite(value)) return std::nullopt;
  return value;
}

/// With control characters written as \xNN, so that a name cannot steer a terminal.
inline std::string printable(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = [&](std::size_t k) { return static_cast<unsigned char>(text[k]); };
    const bool c1_control = byte(i) == 0xC2 && i + 1 < text.size() && byte(i + 1) < 0xA0;
    if (c1_control) ++i;
    if (c1_control || byte(i) < ' ' || byte(i) == 0x7F) {
      result += fmt::format("\\x{:02x}", byte(i));
    } else {
      result += text[i];
    }
  }
  return result;
}

/// For a message: in quotes, and cut if it is long.
inline std::string in_quotes(std::string_view text) {
  const std::string_view head = text.substr(0, 80);
  return "'" + boost::locale::conv::utf_to_utf<char>(head.data(), head.data() + head.size()) +
         (head.size() < text.size() ? "...'" : "'");
}

/// Whether a spreadsheet would take the text for a formula, once any leading apostrophes are gone.
[[gnu::noinline]] inline bool looks_like_formula(std::string_view text) {
  const auto first = text.find_first_not_of('\'');
  return first != std::string_view::npos &&
         std::string_view("=+-@\t\r").find(text[first]) != std::string_view::npos;
}

/// Writers put an apostrophe before such text, and readers take it off again.
inline std::string guarded(std::string_view text) {
  return (looks_like_formula(text) ? "'" : "") + std::string(text);
}

inline std::string_view unguarded(std::string_view text) {
  if (text.empty() || text.front() != '\'') [[likely]]
    return text;
  return looks_like_formula(text) ? text.substr(1) : text;
}

}  // namespace prefrank::io
