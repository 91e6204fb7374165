// Lines over two axes, with a legend below.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "prefrank/report/svg.hpp"

namespace prefrank::io {

struct chart_line {
  std::string name{};
  std::size_t colour = 0;  ///< A position in the palette.
  bool dashed = false;
  std::vector<std::array<double, 2>> points{};
};

struct line_chart {
  std::string title{};
  std::string x_label{};
  std::string y_label{};
  axis_scale x_scale = axis_scale::linear;
  axis_scale y_scale = axis_scale::linear;
  std::vector<chart_line> lines{};
};

inline std::string to_svg(const line_chart& chart) {
  constexpr double left = 62;
  constexpr double right = 470;
  constexpr double top = 26;
  constexpr double bottom = 280;
  const std::size_t legend_rows = (chart.lines.size() + 2) / 3;
  svg canvas(right + 20, bottom + 44 + 16 * static_cast<double>(legend_rows), chart.title);
  canvas.title(chart.title);
  axis x(chart.x_scale, left, right);
  axis y(chart.y_scale, bottom, top);
  for (const chart_line& line : chart.lines)
    for (const auto [px, py] : line.points) {
      x.include(px);
      y.include(py);
    }
  draw_x_ticks(canvas, x, top, bottom);
  for (const double tick : y.ticks()) {
    canvas.line({{left, y.pixel(tick)}, {right, y.pixel(tick)}}, "#e4e4e4");
    canvas.text(left - 5, y.pixel(tick) + 4, fmt::format("{:g}", tick), "end");
  }
  canvas.line({{left, top}, {left, bottom}, {right, bottom}}, "#777");
  canvas.text((left + right) / 2, bottom + 29, chart.x_label, "middle");
  canvas.turned_text(12, (top + bottom) / 2, chart.y_label, "middle");
  for (std::size_t k = 0; k < chart.lines.size(); ++k) {
    const chart_line& line = chart.lines[k];
    const std::string_view colour = palette.at(line.colour % palette.size());
    std::vector<std::array<double, 2>> pixels;
    for (const auto [px, py] : line.points)
      if (std::isfinite(px + py)) pixels.push_back({x.pixel(px), y.pixel(py)});
    canvas.line(pixels, colour, 1.7, line.dashed);
    const std::size_t legend_row = k / 3;
    const double lx = 30 + 152 * static_cast<double>(k % 3);
    const double ly = bottom + 46 + 16 * static_cast<double>(legend_row);
    canvas.line({{lx, ly}, {lx + 20, ly}}, colour, 2, line.dashed);
    canvas.text(lx + 25, ly + 4, line.name, "start");
  }
  return canvas.finish();
}

}  // namespace prefrank::io
