// Clips of any lengths, one after another with no padding. No operation lets one clip see another.
#pragma once

#include <algorithm>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include "prefrank/nn/tensor.hpp"

namespace prefrank::nn {

template <backend B>
class packing {
 public:
  explicit packing(const std::vector<idx>& lengths) {
    std::vector<int> starts{0};
    for (const idx length : lengths) {
      require_shape(length > 0 && length <= std::numeric_limits<int>::max() - starts.back(),
                    "packing", "each clip needs a row, and all fewer than 2^31");
      starts.push_back(starts.back() + static_cast<int>(length));
    }
    device_starts_ = buffer<B, int>(starts);
    starts_ = std::make_shared<const std::vector<int>>(std::move(starts));
  }

  [[nodiscard]] idx clips() const { return std::ssize(*starts_) - 1; }
  [[nodiscard]] idx rows() const { return starts_->back(); }
  [[nodiscard]] idx start(idx clip) const { return (*starts_)[clip]; }
  [[nodiscard]] idx length(idx clip) const { return start(clip + 1) - start(clip); }

  [[nodiscard]] idx longest() const {
    idx most = 0;
    for (idx clip = 0; clip < clips(); ++clip) most = std::max(most, length(clip));
    return most;
  }

  /// For kernels, which need the packing to stay alive.
  [[nodiscard]] row_groups groups() const { return {clips(), rows(), device_starts_.data()}; }

  /// The packing after windows of `span` rows, `stride` apart, that lie wholly inside each clip.
  [[nodiscard]] packing windowed(idx span, idx stride) const {
    if (span == 1 && stride == 1) return *this;
    std::vector<idx> lengths(clips());
    for (idx c = 0; c < clips(); ++c) {
      require_shape(length(c) >= span, "packing", "a clip is shorter than one window");
      lengths[c] = (length(c) - span) / stride + 1;
    }
    return packing(lengths);
  }

 private:
  std::shared_ptr<const std::vector<int>> starts_;
  buffer<B, int> device_starts_;
};

/// One row for each frame of each clip.
template <backend B>
struct sequence {
  tensor<B> frames;
  packing<B> clips;

  sequence(tensor<B> all_frames, packing<B> layout)
      : frames(std::move(all_frames)), clips(std::move(layout)) {
    require_shape(frames.rows() == clips.rows(), "sequence", "the clips must fill the rows");
  }

  /// Other values for the same frames.
  [[nodiscard]] sequence with(tensor<B> other) const { return {std::move(other), clips}; }
};

}  // namespace prefrank::nn
