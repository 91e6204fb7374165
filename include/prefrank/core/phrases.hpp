// Pieces of the sentences in notes and errors.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace prefrank::detail {

/// "1 row", "3 rows".
inline std::string counted(std::size_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

/// With so many decimals, whatever the locale.
inline std::string rounded(double value, int decimals) {
  std::array<char, 400> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value,
                                     std::chars_format::fixed, decimals)
                           .ptr};
}

/// "a, b, c and 4 more".
inline std::string listed(const std::vector<std::string>& items, std::size_t most = 12) {
  std::string text;
  for (std::size_t i = 0; i < std::min(items.size(), most); ++i)
    text.append(i > 0 ? ", " : "").append(items[i]);
  if (items.size() > most) text += " and " + std::to_string(items.size() - most) + " more";
  return text;
}

}  // namespace prefrank::detail
