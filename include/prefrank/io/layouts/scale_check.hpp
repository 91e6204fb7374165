// Finds a rating that lies far outside the scale of the others, such as a typing error or a code
// for "missing". One such number can move a mean without limit.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "prefrank/io/table_cursor.hpp"

namespace prefrank::io::detail {

struct rating_scale {
  double low;
  double high;
  bool only_whole;  // Other measures, such as error rates, also lie mostly in this range.

  [[nodiscard]] bool holds(double score) const {
    return score >= low && score <= high && (!only_whole || score == std::floor(score));
  }
  /// Beyond the next larger scale that could be meant: 8 is too far for 1 to 5, and 7 is not.
  [[nodiscard]] bool is_far(double score) const {
    return std::abs(score - (low + high) / 2) >= 1.25 * (high - low);
  }
};

inline constexpr std::array usual_scales{rating_scale{1, 5, false}, rating_scale{0, 10, true},
                                         rating_scale{0, 100, false}};

class scale_check {
 public:
  void add(double score, const table_cursor& cursor, std::size_t column) {
    ++count_;
    for (std::size_t k = 0; k < usual_scales.size(); ++k) {
      if (usual_scales.at(k).holds(score)) ++held_.at(k);
      if (usual_scales.at(k).is_far(score) && first_far_.at(k).empty())
        first_far_.at(k) = cursor.here(cursor.describe(column));
    }
  }

  void add(const scale_check& more) {
    count_ += more.count_;
    for (std::size_t k = 0; k < held_.size(); ++k) held_.at(k) += more.held_.at(k);
  }

  /// The first of usual_scales that holds nine in ten of these ratings.
  [[nodiscard]] std::optional<std::size_t> scale() const {
    for (std::size_t k = 0; count_ >= 10 && k < held_.size(); ++k)
      if (10 * held_.at(k) >= 9 * count_) return k;
    return std::nullopt;
  }

  /// Throws if one of ours is far outside the scale of `others`.
  void refuse_outliers(const scale_check& others, const message& advice) const {
    const auto k = others.scale();
    if (!k || first_far_.at(*k).empty()) return;
    throw input_error(first_far_.at(*k) +
                      fmt::format(" is far outside the other ratings' scale of {} to {}; ",
                                  usual_scales.at(*k).low, usual_scales.at(*k).high) +
                      advice + ", or if it is right, pass " + option_named("any_score"));
  }
  void refuse_outliers() const { refuse_outliers(*this, "correct it, or leave it blank"); }

 private:
  std::size_t count_ = 0;
  std::array<std::size_t, usual_scales.size()> held_{};
  std::array<message, usual_scales.size()> first_far_{};
};

}  // namespace prefrank::io::detail
