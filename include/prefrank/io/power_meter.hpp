// The power of a signal that comes in pieces, with and without its constant offset.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>

namespace prefrank::io::detail {

class power_meter {
 public:
  /// Takes every `stride`-th sample. Sums are about the first, so a constant has no variance.
  void add(std::span<const float> samples, std::size_t stride = 1) {
    if (count_ == 0 && !samples.empty()) origin_ = samples[0];
    double sum = 0;
    double squares = 0;
    for (std::size_t i = 0; i < samples.size(); i += stride) {
      const double x = samples[i] - origin_;
      sum += x;
      squares += x * x;
    }
    sum_ += sum;
    squares_ += squares;
    count_ += (samples.size() + stride - 1) / stride;
  }

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] double power() const { return variance() + std::pow(origin_ + average(sum_), 2); }
  [[nodiscard]] double variance() const {
    return std::max(0.0, average(squares_) - std::pow(average(sum_), 2));
  }

 private:
  [[nodiscard]] double average(double total) const { return total / static_cast<double>(count_); }

  double origin_ = 0;
  double sum_ = 0;
  double squares_ = 0;
  std::size_t count_ = 0;
};

}  // namespace prefrank::io::detail
