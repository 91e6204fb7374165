// A run's curves, as a table and as a page.
#pragma once

#include <string>

#include "prefrank/io/html.hpp"
#include "prefrank/io/line_chart.hpp"
#include "prefrank/speech/training.hpp"

namespace prefrank {

inline io::result_table history_table(const training_run& run) {
  io::result_table table{.decimals = 4};
  for (const training_point& p : run.history)
    table.add({{"step", static_cast<std::size_t>(p.step)},
               {"training_loss", p.training_loss},
               {"validation_loss", p.validation.loss},
               {"validation_accuracy", p.validation.accuracy},
               {"kept", p.step == run.best().step}});
  return table;
}

inline std::string training_report(const training_run& run, const std::string& model_name) {
  io::line_chart losses{"Loss of the pairs", "step", "cross-entropy"};
  losses.lines = {{"training", 0}, {"validation", 1}};
  io::line_chart accuracy{"Accuracy", "step", "% of decided pairs"};
  accuracy.lines = {{"validation", 1}};
  for (const training_point& p : run.history) {
    const auto step = static_cast<double>(p.step);
    losses.lines[0].points.push_back({step, p.training_loss});
    losses.lines[1].points.push_back({step, p.validation.loss});
    accuracy.lines[0].points.push_back({step, 100 * p.validation.accuracy});
  }
  return io::html_page(
      "Training of " + model_name,
      io::html_row(io::to_svg(losses) + io::to_svg(accuracy)) + io::html_table(history_table(run)));
}

}  // namespace prefrank
