// One stacked bar for each pair: the shares of votes for the left system, for neither, and for the
// right one. The two colours differ in lightness too, so they survive printing in grey.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "prefrank/report/svg.hpp"

namespace prefrank::io {

struct preference_bars {
  std::vector<std::string> left{};
  std::vector<std::string> right{};
  std::vector<std::array<double, 3>> votes{};  ///< For the left, for neither, for the right.
};

inline std::string to_svg(const preference_bars& chart) {
  constexpr double step = 26;
  constexpr double thickness = 20;
  constexpr double width = 300;
  constexpr double room_for_number = 26;
  const std::array<std::string_view, 3> colours{palette[0], "#d9d9d9", palette[1]};
  const bool ties = std::ranges::any_of(chart.votes, [](const auto& v) { return v[1] > 0; });
  const double top = ties ? 24 : 6;
  const double left = label_width(chart.left, longest_row_label) + 2;
  const double bottom = top + step * static_cast<double>(chart.votes.size());
  svg canvas(left + width + label_width(chart.right, longest_row_label) + 4, bottom + 38,
             "Shares of votes for each pair");
  if (ties) {
    canvas.box(left + width / 2 - 45, 6, 11, 11, colours[1]);
    canvas.text(left + width / 2 - 29, 15.5, "No preference", "start");
  }
  for (int share = 0; share <= 100; share += 25) {
    const double x = left + width * share / 100;
    canvas.line({{x, share == 50 ? top : bottom}, {x, bottom + 4}}, "#222");
    canvas.text(x, bottom + 16, std::to_string(share), "middle");
  }
  canvas.line({{left, bottom}, {left + width, bottom}}, "#222");
  canvas.text(left + width / 2, bottom + 32, "Share of votes (%)", "middle");
  for (std::size_t row = 0; row < chart.votes.size(); ++row) {
    const double y = top + step * static_cast<double>(row) + (step - thickness) / 2;
    const double text_y = y + thickness / 2 + 4;
    canvas.text(left - 6, text_y, short_label(chart.left[row], longest_row_label), "end");
    canvas.text(left + width + 6, text_y, short_label(chart.right[row], longest_row_label),
                "start");
    const auto& votes = chart.votes[row];
    double x = left;
    for (std::size_t k = 0; k < 3; ++k) {
      const double share = votes.at(k) / (votes[0] + votes[1] + votes[2]);
      canvas.box(x, y, width * share, thickness, colours.at(k));
      if (width * share >= room_for_number)
        canvas.text(x + width * share / 2, text_y, fmt::format("{:.1f}", 100 * share), "middle",
                    k == 0 ? R"(fill="#fff")" : "");
      x += width * share;
    }
  }
  return canvas.finish();
}

}  // namespace prefrank::io
