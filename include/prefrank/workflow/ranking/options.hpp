// What a ranking can be asked for.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "prefrank/aggregate/assess.hpp"
#include "prefrank/workflow/inputs.hpp"
#include "prefrank/workflow/scoring_model.hpp"

namespace prefrank::workflow {

/// `preferences` is stacked bars. `means`, of ratings or grades, and `scores` are intervals.
enum class plot_kind : std::uint8_t { preferences, means, scores };
constexpr auto words_for(plot_kind /*any*/) { return std::array{"preferences", "means", "scores"}; }

/// `half`: a tie is half a win, and a grade counts by its sign. `model`: thresholds are fitted.
enum class tie_rule : std::uint8_t { half, model };
constexpr auto words_for(tie_rule /*any*/) { return std::array{"half", "model"}; }

struct rank_options {
  scoring_model model{};
  prior_input prior{};
  /// If not given: `model` for votes with grades, where that has a fit, and otherwise `half`.
  std::optional<tie_rule> ties{};
  bool position = false;  ///< Fit the advantage of playing first.
  bool intervals = true;
  bool cluster = true;  ///< This and the next four are those of assess_options.
  bool fixed_design = false;
  std::size_t bootstrap = 0;
  std::string baseline{};
  std::uint64_t seed = assess_options{}.seed;
  bool pairs = false;            ///< Add the table of all pairs.
  bool preferences = false;      ///< Show the record of every pair, however many there are.
  std::filesystem::path plot{};  ///< Where to write a figure, if anywhere.
  std::optional<workflow::plot_kind> plot_kind{};  ///< If not given, the usual one for such data.
  std::filesystem::path report{};                  ///< Where to write a page, if anywhere.
  job_control control{};
};

}  // namespace prefrank::workflow
