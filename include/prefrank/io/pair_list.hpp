// Pairs of clips with a preference: what a judge is trained and tested on.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <set>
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

/// How many of so many to hold out for validation: about 15%, and at least one.
constexpr std::size_t held_out_of(std::size_t count) {
  return std::max<std::size_t>(1, (15 * count + 50) / 100);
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

/// The pairs for which keep(pair) holds, and only their files.
template <class Keep>
pair_list pairs_where(const pair_list& list, Keep keep) {
  pair_list part{.groups = list.groups};
  std::vector<std::uint32_t> position(list.files.size(), unknown);
  for (clip_pair pair : list.pairs) {
    if (!keep(pair)) continue;
    for (std::uint32_t* clip : {&pair.a, &pair.b}) {
      if (position.at(*clip) == unknown) {
        position[*clip] = static_cast<std::uint32_t>(part.files.size());
        part.files.push_back(list.files[*clip]);
        if (!list.sources.empty()) part.sources.push_back(list.sources[*clip]);
      }
      *clip = position[*clip];
    }
    part.pairs.push_back(pair);
  }
  return part;
}

inline pair_list pairs_in(const pair_list& list, split part) {
  return pairs_where(list, [&](const clip_pair& pair) { return pair.part == part; });
}

/// How many recordings of speech or noise are mixed into both lists.
inline std::size_t shared_sources(const pair_list& first, const pair_list& second) {
  std::set<std::filesystem::path> unmet;
  for (const mix_sources& from : first.sources) unmet.insert({from.speech, from.noise});
  unmet.erase("");
  std::size_t shared = 0;
  for (const mix_sources& from : second.sources)
    shared += unmet.erase(from.speech) + unmet.erase(from.noise);
  return shared;
}

}  // namespace prefrank
