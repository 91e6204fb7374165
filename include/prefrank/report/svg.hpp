// A small SVG canvas, and the axes that charts share.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "prefrank/core/math.hpp"
#include "prefrank/report/html.hpp"

namespace prefrank::io {

/// Okabe and Ito's colours, which stay apart under colour blindness.
inline constexpr std::array<std::string_view, 6> palette{"#0072b2", "#e69f00", "#009e73",
                                                         "#cc79a7", "#56b4e9", "#d55e00"};

class svg {
 public:
  /// It needs no style sheet, so it can stand alone as a file. The description is for readers who
  /// cannot see it.
  svg(double width, double height, std::string_view description)
      : text_(fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{2}" )"
                          R"(width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}" )"
                          R"(font-family="Helvetica, Arial, sans-serif" font-size="11">)",
                          width, height, escaped(description))) {
    box(0, 0, width, height, "#fff");
  }

  void title(std::string_view words) {
    text(4, 14, words, "start", R"(font-weight="bold" font-size="12")");
  }

  /// `style` is markup of ours, never a user's text.
  void text(double x, double y, std::string_view content, std::string_view anchor,
            std::string_view style = "") {
    text_ += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" {}>{}</text>)", x, y,
                         anchor, style, escaped(content));
  }

  /// Text that reads upwards.
  void turned_text(double x, double y, std::string_view content, std::string_view anchor) {
    text(x, y, content, anchor, fmt::format(R"x(transform="rotate(-90 {:.1f} {:.1f})")x", x, y));
  }

  void line(const std::vector<std::array<double, 2>>& points, std::string_view colour,
            double width = 1, bool dashed = false) {
    text_ += R"(<polyline fill="none" points=")";
    for (const auto [x, y] : points) text_ += fmt::format("{:.1f},{:.1f} ", x, y);
    text_ += fmt::format(R"(" stroke="{}" stroke-width="{}"{}/>)", colour, width,
                         dashed ? R"( stroke-dasharray="4 3")" : "");
  }

  /// The tip shows under the pointer.
  void box(double x, double y, double width, double height, std::string_view colour,
           std::string_view tip = "") {
    text_ += fmt::format(
        R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}">{}</rect>)", x, y,
        width, height, colour, tip.empty() ? "" : element("title", tip));
  }

  [[nodiscard]] std::string finish() const { return text_ + "</svg>\n"; }

 private:
  std::string text_;
};

/// A name cut to fit a chart's margin.
inline std::string short_label(std::string_view name, std::size_t most_letters = 26) {
  std::size_t end = 0;
  for (std::size_t letters = 0; end < name.size(); ++end)
    if ((static_cast<unsigned char>(name[end]) & 0xC0U) != 0x80U && ++letters > most_letters) break;
  return std::string(name.substr(0, end)) + (end < name.size() ? "\u2026" : "");
}

/// The room that such labels need, in Helvetica and its look-alikes, or a little more.
inline double label_width(const std::vector<std::string>& names, std::size_t most_letters = 26) {
  double widest = 0;
  for (const std::string& name : names) {
    double width = 0;
    for (const char c : short_label(name, most_letters)) {
      const bool broad = (c >= 'A' && c <= 'Z') ||
                         std::string_view("mw%&#@^_{}+=<>~").find(c) != std::string_view::npos;
      width += broad ? 9 : 6.2;
    }
    widest = std::max(widest, width);
  }
  return 10 + widest;
}

/// In a paper's figure, names are cut only at this length.
inline constexpr std::size_t longest_row_label = 60;

enum class axis_scale : std::uint8_t {
  linear,
  logarithmic,
  near_one  ///< Logarithmic in 1 - x, for correlations.
};

/// Maps the range of the values that it has seen onto pixels.
class axis {
 public:
  axis(axis_scale scale, double first_pixel, double last_pixel)
      : scale_(scale), first_(first_pixel), last_(last_pixel) {}

  void include(double value) {
    if (!std::isfinite(warp(value))) return;
    low_ = std::min(low_, warp(value));
    high_ = std::max(high_, warp(value));
  }

  /// Values beyond the range, infinite ones too, land on its ends.
  [[nodiscard]] double pixel(double value) const {
    return first_ + std::clamp(share(value), 0.0, 1.0) * (last_ - first_);
  }

  [[nodiscard]] std::vector<double> ticks() const {
    std::vector<double> all;
    if (!(high_ >= low_)) return all;
    if (scale_ == axis_scale::linear) {
      const double rough = span() / 7;
      double step = std::pow(10, std::floor(std::log10(rough)));
      for (const double factor : {2.0, 2.5, 2.0}) step *= step < rough ? factor : 1;
      for (int k = -1; k < 9; ++k) all.push_back((std::floor(low_ / step) + k) * step + 0.0);
    } else {
      for (int power = -4; power < 9; ++power)
        for (const double lead : {1, 2, 5}) {
          const double value = lead * std::pow(10, power);
          if (scale_ == axis_scale::logarithmic || value <= 1)
            all.push_back(scale_ == axis_scale::near_one ? 1 - value : value);
        }
    }
    std::erase_if(all, [&](double value) { return std::abs(share(value) - 0.5) > 0.5; });
    return all;
  }

 private:
  [[nodiscard]] double warp(double value) const {
    if (scale_ == axis_scale::linear) return value;
    return scale_ == axis_scale::logarithmic ? std::log(value)
                                             : -std::log(std::max(1 - value, 1e-4));
  }
  [[nodiscard]] double span() const { return high_ - low_ > 1e-9 ? 1.08 * (high_ - low_) : 1; }
  [[nodiscard]] double share(double value) const {
    return 0.5 + (warp(value) - (low_ + high_) / 2) / span();
  }

  axis_scale scale_;
  double first_;
  double last_;
  double low_ = math::infinity;
  double high_ = -math::infinity;
};

inline void draw_x_ticks(svg& canvas, const axis& x, double top, double bottom) {
  for (const double tick : x.ticks()) {
    canvas.line({{x.pixel(tick), top}, {x.pixel(tick), bottom}}, "#e4e4e4");
    canvas.text(x.pixel(tick), bottom + 14, fmt::format("{:g}", tick), "middle");
  }
}

}  // namespace prefrank::io
