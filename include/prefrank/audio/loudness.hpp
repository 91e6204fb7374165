// How loud a clip sounds, by ITU-R BS.1770 through libebur128. Unlike the root mean square, it
// leaves out pauses, and weighs frequencies as the ear does.
#pragma once

#include <ebur128.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "prefrank/audio/stimulus.hpp"

namespace prefrank::io {

/// As an amplitude: 20 log10 of it is in LUFS. One channel counts as heard in both ears.
inline double loudness_of(const stimulus& clip) {
  const auto destroy = [](ebur128_state* state) { ebur128_destroy(&state); };
  const std::size_t channels = clip.channels.size();
  const std::unique_ptr<ebur128_state, decltype(destroy)> meter(
      ebur128_init(static_cast<unsigned>(channels), static_cast<unsigned long>(clip.rate),
                   EBUR128_MODE_I),
      destroy);
  if (!meter) throw clip_error("a clip's sample rate is one at which loudness cannot be measured");
  if (channels == 1) ebur128_set_channel(meter.get(), 0, EBUR128_DUAL_MONO);

  // The meter ignores sound below -70 LUFS, and needs 0.4 s. So the clip is scaled, and repeated.
  const double level = clip.level();
  const std::size_t length = clip.channels[0].size();
  const std::size_t frames = std::max(length, static_cast<std::size_t>(clip.rate / 2));
  std::vector<float> samples(frames * channels);
  for (std::size_t c = 0; c < channels; ++c)
    for (std::size_t i = 0, from = 0; i < frames; ++i, from = from + 1 < length ? from + 1 : 0)
      samples[i * channels + c] = static_cast<float>(clip.channels[c][from] / level);
  double lufs = 0;
  if (ebur128_add_frames_float(meter.get(), samples.data(), frames) != EBUR128_SUCCESS ||
      ebur128_loudness_global(meter.get(), &lufs) != EBUR128_SUCCESS)
    throw std::bad_alloc();
  return std::isfinite(lufs) ? level * std::pow(10, lufs / 20) : level;
}

}  // namespace prefrank::io
