// Systems, utterances, listeners and trials are numbered from zero.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace prefrank {

using system_id = std::uint32_t;
using utterance_id = std::uint32_t;
using listener_id = std::uint32_t;
using trial_id = std::uint32_t;

/// An id that is not known. Two unknown listeners are not the same person.
inline constexpr std::uint32_t unknown = std::numeric_limits<std::uint32_t>::max();

struct system_pair {
  system_id a = 0;
  system_id b = 0;
  friend constexpr bool operator==(system_pair, system_pair) = default;
};

constexpr std::size_t pair_count(std::size_t systems) { return systems * (systems - 1) / 2; }

/// The position of an unordered pair in 01, 02, 12, 03, ... A new system only appends.
constexpr std::size_t pair_index(system_id a, system_id b) {
  const system_id swap = (a ^ b) & (0U - static_cast<system_id>(a < b));  // With no branch.
  return pair_count(a ^ swap) + (b ^ swap);
}

}  // namespace prefrank
