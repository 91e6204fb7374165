// One estimate and its interval for each name. An unbounded end runs to the edge, dashed.
#pragma once

#include <string>
#include <vector>

#include "prefrank/report/svg.hpp"

namespace prefrank::io {

struct interval_chart {
  std::string axis_label{};
  std::vector<std::string> names{};
  std::vector<std::array<double, 3>> values{};  ///< Lower end, estimate, upper end.
  bool marks_zero = false;                      ///< Where zero means no difference.
};

inline std::string to_svg(const interval_chart& chart) {
  constexpr double top = 6;
  constexpr double step = 17;
  constexpr double width = 320;
  const double left = label_width(chart.names, longest_row_label) + 4;
  const double bottom = top + step * static_cast<double>(chart.names.size());
  svg canvas(left + width + 16, bottom + 38, chart.axis_label);
  axis x(axis_scale::linear, left, left + width);
  for (const auto& three : chart.values)
    for (const double value : three) x.include(value);
  if (chart.marks_zero) x.include(0);
  draw_x_ticks(canvas, x, top, bottom);
  if (chart.marks_zero) canvas.line({{x.pixel(0), top}, {x.pixel(0), bottom}}, "#777");
  canvas.line({{left, bottom}, {left + width, bottom}}, "#222");
  canvas.text(left + width / 2, bottom + 31, chart.axis_label, "middle");
  for (std::size_t k = 0; k < chart.names.size(); ++k) {
    const double y = top + step * (static_cast<double>(k) + 0.5);
    const auto [lower, estimate, upper] = chart.values[k];
    canvas.text(left - 6, y + 4, short_label(chart.names[k], longest_row_label), "end");
    for (const double end : {lower, upper}) {
      canvas.line({{x.pixel(estimate), y}, {x.pixel(end), y}}, palette[0], 1.5, std::isinf(end));
      if (std::isfinite(end))
        canvas.line({{x.pixel(end), y - 3.5}, {x.pixel(end), y + 3.5}}, palette[0], 1.5);
    }
    canvas.box(x.pixel(estimate) - 2.5, y - 2.5, 5, 5, "#222",
               fmt::format("{}: {:.3f}", chart.names[k], estimate));
  }
  return canvas.finish();
}

}  // namespace prefrank::io
