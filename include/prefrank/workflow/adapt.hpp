// Adapts a judge to pairs, votes or ratings. See docs/default_judge.md.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "prefrank/io/read_pairs.hpp"
#include "prefrank/speech/adapt/adapt.hpp"
#include "prefrank/speech/checkpoint.hpp"
#include "prefrank/workflow/device.hpp"
#include "prefrank/workflow/inputs.hpp"

namespace prefrank::workflow {

struct adapt_options {
  std::filesystem::path out{};  ///< The adapted model's file. With none, nothing is written.
  std::uint64_t seed = adaptation_options{}.seed;
  bool collapses = adaptation_options{}.collapses;
  job_control control{};
};

/// Its table is "validation".
struct adapt_result : job_result {
  adaptation found{};
};

namespace detail {

inline note verdict_on(const adaptation& found) {
  if (found.tried.empty())
    return {"not_adapted",
            "too few pairs can be held out to show a gain, so the scores are as they were"};
  if (!found.gains())
    return {"not_adapted", "the held-out pairs show no clear gain, so the scores are as they were"};
  if (!found.helps())
    return {"not_adapted",
            fmt::format("the held-out pairs show a gain, but random votes could too (p = {:.2g}), "
                        "so the scores are as they were; more clips would tell",
                        found.p_coin)};
  return {"adapted",
          fmt::format(
              "the scores are adapted: on held-out pairs, agreement went from {:.1f}% to {:.1f}%",
              100 * found.tried[0].accuracy, 100 * found.tried[found.best].accuracy)};
}

/// read(notes) gives the preferences.
template <class Read>
adapt_result run_adaptation(network& model, const adapt_options& options, const Read& read) {
  if (!options.out.empty()) check_model_path(options.out);
  const thread_limit threads(options.control.threads);
  adapt_result output;
  const clip_preferences data = read(output.notes);
  const adaptation& found = output.found = prefrank::adapt(
      model, data, {options.seed, options.collapses, options.control.stage("encoding").progress},
      output.notes);
  io::result_table table{{"penalty", "loss", "accuracy", "chosen"}};
  for (std::size_t k = 0; const penalty_result& one : found.tried) {
    table.rows.push_back({k == 0 ? "unadapted" : fmt::format("{:.0e}", one.penalty), one.loss,
                          one.accuracy, k == (found.helps() ? found.best : 0)});
    ++k;
  }
  output.tables = {{"validation", std::move(table)}};
  output.fields = {{"adapted", found.helps()},
                   {"clips", data.files.size()},
                   {"p_gain", found.p_gain},
                   {"p_coin", found.p_coin}};
  output.notes.push_back(verdict_on(found));
  if (options.out.empty()) return output;
  set_model_aside(options.out, output.notes);
  save_model(options.out, model);
  output.notes.push_back({"saved", "wrote " + options.out.string()});
  return output;
}

}  // namespace detail

/// To a table that names its clips: one of pairs, or of ratings with a column of files.
inline adapt_result adapt(network& model, const io::table_input& table,
                          const io::read_options& read, const adapt_options& options = {}) {
  return detail::run_adaptation(model, options, [&](std::vector<note>& notes) {
    using namespace io::detail;
    const auto file = table.open(read);
    if (find_pairs_header(*file, read))
      return preferences_of(pairs_after_header(*file, table.path(), read, notes), options.seed);
    if (!find_rated_clips_header(*file, read))
      fail_without_header(*file,
                          "the columns of pairs (file_a, file_b, winner) or of rated clips (file, "
                          "score). Votes and ratings of systems need " +
                              option_named("audio"),
                          read);
    return preferences_of(rated_clips_after_header(*file, table.path(), read, notes), options.seed);
  });
}

/// To the votes or ratings of a listening test.
inline adapt_result adapt(network& model, const io::dataset& data, const io::audio_index& audio,
                          const adapt_options& options = {}) {
  return detail::run_adaptation(model, options, [&](std::vector<note>& notes) {
    const auto groups = detail::usable_groups(data, notes);
    detail::require_one_question(groups);
    detail::require(groups.size() == 1, "adapting to a listening test takes one group");
    if (data.kind == io::data_kind::votes)
      return preferences_of(groups[0].data.votes, audio, options.seed);
    return preferences_of(rated_clips_of(groups[0].data.ratings, audio), options.seed);
  });
}

}  // namespace prefrank::workflow
