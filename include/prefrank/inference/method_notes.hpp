// Notes on how the intervals were made.
#pragma once

#include <string>
#include <vector>

#include "prefrank/inference/score_errors.hpp"
#include "prefrank/inference/structure_notes.hpp"

namespace prefrank::detail {

inline void note_method(const name_table& systems, const evidence& data, const score_errors& errors,
                        const note_sink& notes) {
  std::string sources;
  if (data.has_effect(0)) sources = counted(data.count(0), "listener");
  if (data.has_effect(1))
    sources += (sources.empty() ? "" : " and ") + counted(data.count(1), "utterance");
  if (sources.empty()) {
    notes.push_back({"independent_votes", "95% intervals take each answer as independent"});
  } else {
    notes.push_back({"clustered_votes", "95% intervals allow for differences among " + sources +
                                            "; that widens them about " +
                                            rounded(std::sqrt(errors.design_effect()), 2) +
                                            " times"});
  }
  if (data.count(0) == 1)
    notes.push_back(
        {"one_listener", "only one listener is named, so the intervals say nothing about others"});
  if (data.count(1) == 1)
    notes.push_back({"one_utterance",
                     "only one utterance is named, so the intervals say nothing about others"});
  std::vector<system_id> thin;
  for (system_id i = 0; i < data.support.size(); ++i)
    if (data.support[i].second && data.support[i].first <= 2) thin.push_back(i);
  if (!thin.empty())
    notes.push_back(
        {"few_clusters",
         "heard by only one or two listeners, or on only one or two utterances, and so taken to "
         "vary among those as the other systems do: " +
             names_of(thin, systems)});
  if (errors.biased())
    notes.push_back({"adaptive_design",
                     "clear pairs have fewer votes than close ones, as under adaptive selection. "
                     "That stretches "
                     "the scores, so the intervals reach further toward the middle (" +
                         option_named("design", "fixed") + " turns this off)"});
  if (const auto error = errors.sampling_error())
    notes.push_back(
        {"sampled_errors",
         "with this many systems, standard errors are found by sampling, to within about " +
             rounded(100 * *error, 1) + "%"});
}

}  // namespace prefrank::detail
