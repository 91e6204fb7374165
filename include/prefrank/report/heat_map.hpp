// A square table of systems against systems, as colours.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "prefrank/report/svg.hpp"

namespace prefrank::io {

struct heat_map {
  std::string title{};
  std::vector<std::string> names{};
  std::function<double(std::size_t, std::size_t)> value{};  ///< Of (row, column); NaN for none.
  double low = 0;
  double high = 1;
  bool diverging = false;  ///< Red below the middle and blue above it, in place of white to blue.
  double side = 440;       ///< The largest size of the square, in pixels.
  bool numbered = false;   ///< Write each value in its cell, as a whole number.
};

/// From 0, or from -1 if it diverges, to 1.
inline double heat_level(const heat_map& map, double value) {
  const double t =
      map.high > map.low ? std::clamp((value - map.low) / (map.high - map.low), 0.0, 1.0) : 1;
  return map.diverging ? 2 * t - 1 : t;
}

inline std::string heat_colour(const heat_map& map, double value) {
  if (std::isnan(value)) return "#d9d9d9";
  const double t = heat_level(map, value);
  const auto channel = [&](double red, double blue) {
    return std::lround(255 + std::abs(t) * ((t < 0 ? red : blue) - 255));
  };
  return fmt::format("#{:02x}{:02x}{:02x}", channel(178, 8), channel(24, 81), channel(43, 156));
}

inline std::string to_svg(const heat_map& map) {
  const auto n = static_cast<double>(map.names.size());
  const double cell = std::min(map.side / n, 40.0);
  const bool labelled = cell >= 10;
  const double margin = labelled ? label_width(map.names) : 4;
  const double top = 20 + margin;
  const double legend = top + n * cell + 8;
  svg canvas(std::max(margin + n * cell + 6, 7.5 * static_cast<double>(map.title.size())),
             legend + 30, map.title);
  canvas.title(map.title);
  for (std::size_t row = 0; row < map.names.size(); ++row) {
    const double offset = cell * static_cast<double>(row);
    if (labelled) {
      canvas.text(margin - 4, top + offset + cell / 2 + 4, short_label(map.names[row]), "end");
      canvas.turned_text(margin + offset + cell / 2 + 4, top - 4, short_label(map.names[row]),
                         "start");
    }
    for (std::size_t column = 0; column < map.names.size(); ++column) {
      const double value = row == column ? math::not_a_number : map.value(row, column);
      canvas.box(margin + cell * static_cast<double>(column), top + offset, cell, cell,
                 heat_colour(map, value),
                 std::isnan(value)
                     ? ""
                     : fmt::format("{} against {}: {:.4g}", short_label(map.names[row]),
                                   short_label(map.names[column]), value));
      if (!map.numbered || std::isnan(value)) continue;
      const std::string number = fmt::format("{:.0f}", value);
      const double size =
          std::min(11.0, 1.6 * cell / static_cast<double>(std::max<std::size_t>(number.size(), 3)));
      canvas.text(margin + cell * (static_cast<double>(column) + 0.5),
                  top + offset + cell / 2 + 0.35 * size, number, "middle",
                  fmt::format(R"(font-size="{:.1f}" fill="{}")", size,
                              std::abs(heat_level(map, value)) > 0.6 ? "#fff" : "#222"));
    }
  }
  const double bar = std::min(n * cell, 200.0);
  for (int k = 0; k < 20; ++k)
    canvas.box(margin + bar * k / 20, legend, bar / 20 + 0.3, 8,
               heat_colour(map, map.low + (map.high - map.low) * k / 19));
  canvas.text(margin, legend + 20, fmt::format("{:.4g}", map.low), "start");
  canvas.text(margin + bar, legend + 20, fmt::format("{:.4g}", map.high), "end");
  return canvas.finish();
}

}  // namespace prefrank::io
