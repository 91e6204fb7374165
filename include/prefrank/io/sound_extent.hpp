// Where a signal's sound begins and ends, found in one pass before its peak is known.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace prefrank::io::detail {

class sound_extent {
 public:
  void add(std::span<const float> samples) {
    for (const float x : samples) {
      auto& [first, end] = by_level_[level_of(x)];
      if (end == 0) first = count_;
      end = ++count_;
    }
  }

  /// From the first to past the last sample that is within 60 dB of the peak. A stretch of under
  /// `least` samples at either end is kept.
  [[nodiscard]] std::pair<std::size_t, std::size_t> range(std::size_t least) const {
    std::size_t peak = by_level_.size() - 1;
    while (peak > 0 && by_level_[peak].second == 0) --peak;
    std::size_t first = count_;
    std::size_t end = 0;
    for (std::size_t level = peak - std::min(peak, 10 * levels_in_octave); level <= peak; ++level) {
      if (by_level_[level].second == 0) continue;
      first = std::min(first, by_level_[level].first);
      end = std::max(end, by_level_[level].second);
    }
    return {first < least ? 0 : first, count_ - end < least ? count_ : end};
  }

 private:
  static constexpr std::size_t levels_in_octave = 8;

  /// The exponent and the first 3 bits of the fraction.
  static std::size_t level_of(float x) { return std::bit_cast<std::uint32_t>(std::abs(x)) >> 20U; }

  std::vector<std::pair<std::size_t, std::size_t>> by_level_{256 * levels_in_octave};
  std::size_t count_ = 0;
};

}  // namespace prefrank::io::detail
