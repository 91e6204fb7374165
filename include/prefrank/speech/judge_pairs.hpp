// A model's chances for the pairs of a list. Each clip is scored once.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "prefrank/io/pair_list.hpp"
#include "prefrank/speech/chances.hpp"
#include "prefrank/speech/evaluation.hpp"
#include "prefrank/speech/score_files.hpp"

namespace prefrank {

/// The pairs for which keep(pair) holds, and only their files.
template <class Keep>
pair_list pairs_where(const pair_list& list, Keep keep) {
  pair_list part{.groups = list.groups};
  std::vector<std::uint32_t> position(list.files.size(), unknown);
  for (clip_pair pair : list.pairs) {
    if (!keep(pair)) continue;
    for (std::uint32_t* clip : {&pair.a, &pair.b}) {
      if (position.at(*clip) == unknown) {
        position[*clip] = static_cast<std::uint32_t>(part.files.size());
        part.files.push_back(list.files[*clip]);
        if (!list.sources.empty()) part.sources.push_back(list.sources[*clip]);
      }
      *clip = position[*clip];
    }
    part.pairs.push_back(pair);
  }
  return part;
}

inline pair_list pairs_in(const pair_list& list, split part) {
  return pairs_where(list, [&](const clip_pair& pair) { return pair.part == part; });
}

inline judged_pair judge_pair(const clip_pair& pair, clip_score<float> a, clip_score<float> b,
                              double tie_margin) {
  const outcome_chances chances = chances_of(a, b, tie_margin);
  return {chances.a, chances.tie, chances.b, pair.result, pair.margin};
}

struct judged_list {
  std::vector<std::vector<judged_pair>> groups{};  ///< One for each of the list's, or just one.
  std::vector<std::string> problems{};             ///< Of clips, whose pairs are left out.
};

inline judged_list judge_pairs(const network& model, const pair_list& list,
                               std::vector<std::string>& notes,
                               const progress_callback& progress = {}) {
  const std::vector<file_score> scores = score_files(model, list.files, notes, progress);
  judged_list result;
  result.groups.resize(std::max<std::size_t>(list.groups.size(), 1));
  for (const file_score& score : scores)
    if (!score.problem.empty()) result.problems.push_back(score.problem);
  const double margin = model.tie_margin();
  for (const clip_pair& pair : list.pairs)
    if (scores[pair.a].problem.empty() && scores[pair.b].problem.empty())
      result.groups.at(pair.group)
          .push_back(judge_pair(pair, scores[pair.a].found, scores[pair.b].found, margin));
  return result;
}

}  // namespace prefrank
