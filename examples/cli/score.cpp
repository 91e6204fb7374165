#include <prefrank/speech/chances.hpp>
#include <prefrank/speech/head_options.hpp>
#include <prefrank/speech/model_file.hpp>
#include <prefrank/speech/score_files.hpp>

#include "judging.hpp"
#include "output.hpp"

namespace cli {

void score(const score_options& options) {
  const auto model = prefrank::load_model(options.model, use_device(options).make_network);
  results output{{{"clips", {{"file", "score", "sd"}}}}};
  std::vector<std::filesystem::path> paths;
  notes problems;
  for (const std::string& place : options.files) {
    std::error_code unknown;
    const auto found = std::filesystem::is_directory(place, unknown)
                           ? prefrank::io::audio_files_in(place)
                           : std::vector<std::filesystem::path>{place};
    if (const std::size_t others = std::filesystem::is_directory(place, unknown)
                                       ? prefrank::io::visible_files_in(place).size() - found.size()
                                       : 0)
      output.notes.push_back(place + ": skipped " + prefrank::detail::counted(others, "file") +
                             " with no audio extension; name one to score it");
    if (found.empty()) problems.push_back(place + ": the folder holds no audio files");
    paths.insert(paths.end(), found.begin(), found.end());
  }

  const auto scores =
      score_files(*model, paths, output.notes, with_progress(0, "scoring").progress);
  const bool has_sd =
      prefrank::options_from<prefrank::head_options>(model->configuration(), "head").uncertainty;
  for (std::size_t k = 0; k < paths.size(); ++k) {
    const auto& [found, problem] = scores[k];
    if (!problem.empty()) {
      problems.push_back(problem);
      continue;
    }
    output.tables[0].second.rows.push_back(
        {paths[k].string(), double{found.score},
         has_sd ? std::sqrt(double{found.variance}) : prefrank::math::not_a_number});
  }
  print(output, options.format);
  fail_for_clips(problems);
}

void compare(const score_options& options) {
  const auto model = prefrank::load_model(options.model, use_device(options).make_network);
  results output{{{"pairs", {}}}};
  notes problems;
  const auto alone = [&](const std::filesystem::path& path) {  // So the order cannot matter.
    const prefrank::file_score scored = score_files(*model, {&path, 1}, output.notes).at(0);
    if (!scored.problem.empty()) problems.push_back(scored.problem);
    return scored.found;
  };
  const auto a = alone(options.files.at(0));
  const auto b = alone(options.files.at(1));
  fail_for_clips(problems);
  const prefrank::outcome_chances chances = chances_of(a, b, model->tie_margin());
  output.tables[0].second.add({{"file_a", options.files[0]},
                               {"file_b", options.files[1]},
                               {"winner", std::string(chances.likeliest())},
                               {"p_a", chances.a},
                               {"p_tie", chances.tie},
                               {"p_b", chances.b},
                               {"score_a", double{a.score}},
                               {"score_b", double{b.score}}});
  print(output, options.format);
}

}  // namespace cli
