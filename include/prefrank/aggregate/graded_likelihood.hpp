// The likelihood of graded votes, over x = (scores, thresholds, position effect).
#pragma once

#include <array>
#include <span>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "prefrank/aggregate/dense.hpp"
#include "prefrank/aggregate/grade_scale.hpp"
#include "prefrank/aggregate/newton.hpp"

namespace prefrank::detail {

/// Equal votes as one row. Without `grades`, only signs are kept, and a tie is half of each.
inline std::vector<vote> merged_votes(const vote_table& votes, bool grades) {
  std::vector<vote> merged;
  std::unordered_map<std::size_t, std::size_t> row_of;
  const auto add = [&](const vote& v, outcome result, double count) {
    if (count == 0) return;
    const std::size_t sides = v.a * votes.systems.size() + v.b;
    const std::size_t key = sides * 256 + static_cast<std::uint8_t>(result);
    const std::size_t row = row_of.try_emplace(key, merged.size()).first->second;
    if (row == merged.size()) merged.push_back({.a = v.a, .b = v.b, .result = result, .count = 0});
    merged[row].count += count;
  };
  for (const vote& v : votes.rows) {
    votes.check(v);
    if (grades) {
      add(v, v.result, v.count);
    } else {
      add(v, outcome::a, v.count * share_of_a(v.result));
      add(v, outcome::b, v.count * (1 - share_of_a(v.result)));
    }
  }
  return merged;
}

template <link_function Link>
class graded_likelihood {
 public:
  graded_likelihood(Link link, grade_scale scale, std::size_t systems, bool position)
      : link_(std::move(link)),
        scale_(std::move(scale)),
        n_(as_index(systems)),
        position_(position) {}

  [[nodiscard]] const grade_scale& scale() const { return scale_; }
  [[nodiscard]] Eigen::Index size() const {
    return n_ + as_index(scale_.thresholds()) + (position_ ? 1 : 0);
  }
  [[nodiscard]] std::span<const double> thresholds(const Eigen::VectorXd& x) const {
    return {x.data() + n_, scale_.thresholds()};
  }

  /// Equal scores, and thresholds spread evenly up to 2.
  [[nodiscard]] Eigen::VectorXd start() const {
    Eigen::VectorXd x = Eigen::VectorXd::Zero(size());
    const Eigen::Index count = as_index(scale_.thresholds());
    for (Eigen::Index k = 0; k < count; ++k)
      x[n_ + k] = 2 * (static_cast<double>(k) + 0.5) / static_cast<double>(count);
    return x;
  }

  /// One vote, seen from the side that it favours.
  [[nodiscard]] band_terms band(const vote& v, const Eigen::VectorXd& x) const {
    const double gap = x[v.a] - x[v.b] + (position_ ? x[size() - 1] : 0);
    return scale_.terms(link_, std::abs(grade_of(v.result)), side(v) * gap, thresholds(x));
  }

  static double side(const vote& v) { return grade_of(v.result) < 0 ? -1 : 1; }

  /// Returns the value, and fills in the gradient and minus the Hessian.
  double evaluate(std::span<const vote> votes, const Eigen::VectorXd& x, Eigen::VectorXd& gradient,
                  Eigen::MatrixXd& curvature) const {
    gradient.setZero(size());
    curvature.setZero(size(), size());
    double value = 0;
    for (const vote& v : votes) {
      const band_terms t = band(v, x);
      value += v.count * t.value;
      // Each parameter that the vote touches, with how far it moves the band's two ends.
      const auto [upper, lower] = scale_.ends(std::abs(grade_of(v.result)));
      const double s = side(v);
      const std::array<std::tuple<Eigen::Index, double, double>, 5> moves{
          {{v.a, s, s},
           {v.b, -s, -s},
           {size() - 1, position_ ? s : 0, position_ ? s : 0},
           {n_ + as_index(upper.threshold), upper.sign, 0},
           {n_ + as_index(lower.threshold), 0, lower.sign}}};
      for (const auto& [i, up, down] : moves) {
        if (up == 0 && down == 0) continue;
        gradient[i] += v.count * (up * t.slope[0] + down * t.slope[1]);
        const double by_upper = v.count * (up * t.curvature[0][0] + down * t.curvature[1][0]);
        const double by_lower = v.count * (up * t.curvature[0][1] + down * t.curvature[1][1]);
        for (const auto& [j, other_up, other_down] : moves)
          if (other_up != 0 || other_down != 0)
            curvature(i, j) -= by_upper * other_up + by_lower * other_down;
      }
    }
    return value;
  }

 private:
  Link link_;
  grade_scale scale_;
  Eigen::Index n_;
  bool position_;
};

}  // namespace prefrank::detail
