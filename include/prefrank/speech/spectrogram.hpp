// The power of overlapping Hann windows in triangular bands, evenly spaced in mels. White noise of
// unit power gives about 1 in every band, at any sampling rate.
//
// The transform is a matrix product, so it runs on any back end. The window is symmetric, so the
// cosines need only a frame's even part and the sines its odd part, which halves the work.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "prefrank/nn/packing.hpp"

namespace prefrank {

/// The bands end at this share of the Nyquist frequency. Resamplers differ above it, and a clip must
/// score the same after any of them.
inline constexpr double heard_share = 0.91;

struct spectrogram_shape {
  int rate = 16000;
  nn::idx window = 512;  ///< Samples, an even number.
  nn::idx hop = 256;
  nn::idx bands = 64;
};

template <nn::backend B>
class spectrogram {
 public:
  using T = nn::scalar_of<B>;
  using idx = nn::idx;

  explicit spectrogram(const spectrogram_shape& shape)
      : shape_(shape), basis_(nn::uploaded<B>(basis())), filters_(nn::uploaded<B>(filters())) {
    nn::require_shape(shape.window % 2 == 0 && 2 * shape.bands <= shape.window && shape.hop > 0,
                      "spectrogram", "the window must be even, with a bin for each band");
  }

  [[nodiscard]] const spectrogram_shape& shape() const { return shape_; }

  /// [samples, 1] gives [frames, bands]. No gradient passes.
  nn::sequence<B> operator()(const nn::sequence<B>& waveforms) const {
    nn::require_shape(waveforms.frames.cols() == 1, "spectrogram", "a waveform has one column");
    const nn::packing<B> frames = waveforms.clips.windowed(shape_.window, shape_.hop);
    const nn::tensor<B> power(frames.rows(), shape_.bands);
    nn::in_blocks<B>(frames.rows(), 2 * shape_.window, [&](idx first, idx count) {
      transform(waveforms, frames.groups(), first, count, power.data() + first * shape_.bands);
    });
    return {power, frames};
  }

  /// Public only because CUDA allows no kernel in a private function.
  void transform(const nn::sequence<B>& waveforms, nn::row_groups frames, idx first, idx count,
                 T* out) const {
    const idx half = shape_.window / 2;
    const idx hop = shape_.hop;
    const idx size = count * half;
    const nn::buffer<B> space(4 * size);
    T* const parts = space.data();  // Even, then odd. Later, the power.
    T* const waves = parts + 2 * size;
    const T* const samples = waveforms.frames.data();
    const nn::row_groups clips = waveforms.clips.groups();
    B::for_each_row(count, half, [=] PREFRANK_KERNEL(nn::lanes_of<B> lanes, idx r) {
      const idx clip = frames.group_of(first + r);
      const T* const centre =
          samples + clips.start(clip) + (first + r - frames.start(clip)) * hop + half;
      lanes.each(half, [&](idx k) {
        parts[r * half + k] = centre[k] + centre[-k];
        parts[size + r * half + k] = centre[k] - centre[-k];
      });
    });
    B::multiply({count, half, half, {parts, half, false, size},
                 {basis_.data(), half, false, half * half}, {waves}, half, size, 2, true});
    B::for_each(1, size, [=] PREFRANK_KERNEL(idx, idx i) {
      parts[i] = waves[i] * waves[i] + waves[size + i] * waves[size + i];
    });
    B::multiply({count, shape_.bands, half, {parts, half}, {filters_.data(), shape_.bands}, {out}});
  }

 private:
  /// [cosine or sine, distance from the centre, bin]. The bin at half the rate is left out.
  [[nodiscard]] std::vector<double> basis() const {
    const idx half = shape_.window / 2;
    std::vector<double> cosine(shape_.window);
    std::vector<double> sine(shape_.window);
    for (idx k = 0; k < shape_.window; ++k) {
      const double angle = std::numbers::pi * static_cast<double>(k) / static_cast<double>(half);
      cosine[k] = std::cos(angle);
      sine[k] = std::sin(angle);
    }
    const double scale = 1 / std::sqrt(0.375 * static_cast<double>(shape_.window));
    std::vector<double> table(2 * half * half);
    for (idx k = 0; k < half; ++k) {
      const double taper = scale * (1 + cosine[k]) / (k == 0 ? 4 : 2);  // The centre counts twice.
      for (idx bin = 0; bin < half; ++bin) {
        table[k * half + bin] = taper * cosine[k * bin % shape_.window];
        table[(half + k) * half + bin] = taper * sine[k * bin % shape_.window];
      }
    }
    return table;
  }

  /// [bin, band]. Each triangle reaches from the centre below it to the one above, and centres are
  /// at least a bin apart. The first is at 0 Hz, since rumble counts. A band's weights sum to 1.
  [[nodiscard]] std::vector<double> filters() const {
    const idx half = shape_.window / 2;
    const double top = std::log1p(heard_share * shape_.rate / 1400.0);
    const auto centre = [&](idx band) {  // In bins.
      const auto k = static_cast<double>(band);
      const double hertz = 700 * std::expm1(top * k / static_cast<double>(shape_.bands));
      return band < 0 ? k : std::max(k, hertz * static_cast<double>(shape_.window) / shape_.rate);
    };
    std::vector<double> table(half * shape_.bands);
    for (idx band = 0; band < shape_.bands; ++band) {
      const double peak = centre(band);
      const double below = peak - centre(band - 1);
      const double above = centre(band + 1) - peak;
      double total = 0;
      for (idx bin = 0; bin < half; ++bin) {
        const double away = static_cast<double>(bin) - peak;
        total += table[bin * shape_.bands + band] =
            std::max(0.0, 1 - std::max(-away / below, away / above));
      }
      for (idx bin = 0; bin < half; ++bin) table[bin * shape_.bands + band] /= total;
    }
    return table;
  }

  spectrogram_shape shape_;
  nn::buffer<B> basis_;
  nn::buffer<B> filters_;
};

}  // namespace prefrank
