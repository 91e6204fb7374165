// A clip mixed to mono, at its own rate, whose samples have all been checked and counted.
//
// The checks take one pass. A short clip is kept from that pass; a long one is decoded again, so
// memory is bounded, and no caller works on a clip that later turns out to be damaged.
#pragma once

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>
#include <span>
#include <vector>

#include "prefrank/io/power_meter.hpp"
#include "prefrank/io/sound_extent.hpp"
#include "prefrank/io/sound_file.hpp"

namespace prefrank::io::detail {

class mono_clip {
 public:
  static constexpr std::size_t most_kept = 1U << 22U;

  /// Trimming leaves out silence of 50 ms or more at the ends. The level is still the whole clip's.
  explicit mono_clip(const std::filesystem::path& path, bool trim = false)
      : path_(path), file_(path) {
    const std::size_t channels = file_.channels();
    sound_extent extent;
    std::vector<power_meter> meters(channels > 1 ? channels : 0);
    for (auto block = file_.next(); !block.empty(); block = file_.next()) {
      check_samples(block);
      for (std::size_t c = 0; c < meters.size(); ++c) meters[c].add(block.subspan(c), channels);
      const auto mono = mix_in_place(block, channels);
      level_.add(mono);
      if (trim) extent.add(mono);
      if (level_.count() <= most_kept) kept_.insert(kept_.end(), mono.begin(), mono.end());
    }
    if (level_.count() == 0) fail("is empty: it has a header and no samples");
    range_ = trim ? extent.range(rate() / 20) : std::pair{std::size_t{0}, level_.count()};
    // Unrelated channels give their mix 1 / channels^2 of their summed power, and like ones more.
    double unrelated = 0;
    for (const power_meter& meter : meters) unrelated += meter.variance();
    if (level_.variance() * static_cast<double>(channels * channels) < 0.1 * unrelated)
      fail("its channels cancel in a mono mix; invert one of them, or keep only one");
  }

  [[nodiscard]] int rate() const { return file_.rate(); }
  [[nodiscard]] std::size_t size() const { return range_.second - range_.first; }
  [[nodiscard]] const power_meter& level() const { return level_; }
  [[noreturn]] void fail(std::string_view cause) const { file_.fail(cause); }

  /// Calls take(samples) on consecutive small pieces.
  template <class Take>
  void for_each_block(Take take) const {
    const auto [first, end] = range_;
    if (kept_.size() == level_.count()) {
      constexpr std::size_t step = 8192;
      for (std::size_t at = first; at < end; at += step)
        take(std::span(kept_).subspan(at, std::min(step, end - at)));
      return;
    }
    sound_file again(path_);
    std::size_t seen = 0;
    for (auto block = again.next(); !block.empty() && seen <= level_.count();
         block = again.next()) {
      check_samples(block);
      const auto mono = mix_in_place(block, again.channels());
      const std::size_t from = std::max(first, seen);
      const std::size_t to = std::min(end, seen + mono.size());
      if (from < to) take(mono.subspan(from - seen, to - from));
      seen += mono.size();
    }
    if (seen != level_.count()) fail("changed while it was being read");
  }

 private:
  /// Full scale is 1, but some programs write floats on the scale of 32-bit integers.
  void check_samples(std::span<const float> block) const {
    for (const float x : block)
      if (!(std::abs(x) <= 0x1p31F))
        fail(std::isfinite(x) ? fmt::format("is corrupt: it has a sample of {:g}", x)
                              : "has samples that are not finite (NaN or infinity)");
  }

  static std::span<const float> mix_in_place(std::span<float> block, std::size_t channels) {
    const std::size_t frames = block.size() / channels;
    for (std::size_t i = 0; channels > 1 && i < frames; ++i) {
      const auto frame = block.subspan(i * channels, channels);
      block[i] = std::accumulate(frame.begin(), frame.end(), 0.0F) / static_cast<float>(channels);
    }
    return block.first(frames);
  }

  std::filesystem::path path_;
  sound_file file_;
  power_meter level_;
  std::pair<std::size_t, std::size_t> range_;
  std::vector<float> kept_;
};

}  // namespace prefrank::io::detail
