// The result of a law test.
#pragma once

#include <string_view>

namespace prefrank {

/// True when every law held. Otherwise `broken` states the first that did not.
struct law_report {
  std::string_view broken{};

  constexpr explicit operator bool() const { return broken.empty(); }

  constexpr void expect(bool holds, std::string_view law) {
    if (!holds && broken.empty()) broken = law;
  }
};

}  // namespace prefrank
