// The headphone check of Woods et al. (2017). Of three tones, one is 6 dB quieter, and another is
// inverted in one ear. From loudspeakers that one partly cancels, and so seems the quietest.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "prefrank/audio/stimulus.hpp"

namespace prefrank::live {

struct headphone_tones {
  static constexpr int count = 3;
  static constexpr double seconds = 4;  ///< Each tone lasts one, with half of one between.

  int quiet = 1;  ///< Both count from 1.
  int inverted = 2;

  /// `level` is the root mean square of the two louder tones.
  [[nodiscard]] io::stimulus sound(double level) const {
    constexpr int rate = 16000;
    constexpr double hertz = 200;
    constexpr double ramp = 0.1;  // Seconds.
    const double peak = std::min(std::numbers::sqrt2 * level, 0.5);
    io::stimulus clip{rate, {2, std::vector<float>(static_cast<std::size_t>(seconds * rate))}};
    for (int tone = 1; tone <= count; ++tone)
      for (int i = 0; i < rate; ++i) {
        const double time = static_cast<double>(i) / rate;
        const double fade = std::pow(
            std::sin(std::numbers::pi / 2 * std::min({time / ramp, (1 - time) / ramp, 1.0})), 2);
        const auto x = static_cast<float>((tone == quiet ? 0.5 : 1) * peak * fade *
                                          std::sin(2 * std::numbers::pi * hertz * time));
        const auto at =
            static_cast<std::size_t>((tone - 1) * rate * 3 / 2) + static_cast<std::size_t>(i);
        clip.channels[0][at] = x;
        clip.channels[1][at] = tone == inverted ? -x : x;
      }
    return clip;
  }
};

}  // namespace prefrank::live
