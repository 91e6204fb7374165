// Pairs of clips with a preference: what a judge is trained and tested on.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "prefrank/core/math.hpp"
#include "prefrank/core/vote.hpp"

namespace prefrank {

enum class split : std::uint8_t { unassigned, train, validation, test };

/// As a table spells it. An unassigned pair has a blank.
constexpr std::string_view name_of(split part) {
  constexpr std::array<std::string_view, 4> names{"", "train", "validation", "test"};
  return names.at(static_cast<std::size_t>(part));
}

struct clip_pair {
  std::uint32_t a = 0;  ///< Positions in the list's files.
  std::uint32_t b = 0;
  outcome result = outcome::tie;
  double margin = math::not_a_number;  ///< How far apart they are, such as in dB. Never negative.
  split part = split::unassigned;
  std::uint32_t group = 0;  ///< A position in the list's groups, if it has any.
};

/// What a clip was mixed from. A path is empty where that is not known.
struct mix_sources {
  std::filesystem::path speech{};
  std::filesystem::path noise{};
  friend bool operator==(const mix_sources&, const mix_sources&) = default;
};

struct pair_list {
  std::vector<std::filesystem::path> files{};
  std::vector<clip_pair> pairs{};
  std::vector<mix_sources> sources{};  ///< One for each file, or none at all.
  std::vector<std::string> groups{};   ///< Such as "matched" and "non-matched". May be empty.
};

}  // namespace prefrank
