// What a listener hears and reads for one question, and the random draws of all but the trials.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "prefrank/audio/stimulus_set.hpp"
#include "prefrank/live/headphones.hpp"
#include "prefrank/live/ledger.hpp"

namespace prefrank::live {

/// Stand where a system's id would, in the keys of clips that are never compared.
inline constexpr system_id reference_clips = unknown;
inline constexpr system_id gold_clips = unknown - 1;

enum class gold_part : std::uint8_t { better, worse, reference };

constexpr io::stimulus_set::key gold_key(std::size_t pair, gold_part part) {
  return {gold_clips, static_cast<utterance_id>(3 * pair + static_cast<std::size_t>(part))};
}

struct clip_choice {
  io::stimulus_set::key clip{};
  std::optional<std::uint64_t> noise_seed{};
  std::optional<headphone_tones> tones{};  ///< In place of the clip.
};

inline id_names names_of(const io::stimulus_set& clips) {
  return {clips.members().systems, clips.members().utterances};
}

/// By the name in its address: "reference", "a", "b" or "tones". It is empty for a question that
/// the study no longer has.
inline std::map<std::string, clip_choice> clips_of(const entry& asked,
                                                   const study_description& study) {
  const trial& about = asked.about;
  if (asked.kind == entry_kind::tones)
    return {
        {"tones", {.tones = headphone_tones{grade_of(asked.result), static_cast<int>(about.a)}}}};
  std::map<std::string, clip_choice> clips{{"a", {{about.a, about.utterance}}},
                                           {"b", {{about.b, about.utterance}}},
                                           {"reference", {{reference_clips, about.utterance}}}};
  const char* const right = asked.result == outcome::a ? "a" : "b";
  const char* const wrong = asked.result == outcome::a ? "b" : "a";
  if (asked.kind == entry_kind::check)
    clips[wrong].noise_seed = static_cast<std::uint64_t>(asked.time);
  if (asked.kind == entry_kind::gold) {
    if (about.utterance >= study.gold.size()) return {};
    clips[right].clip = gold_key(about.utterance, gold_part::better);
    clips[wrong].clip = gold_key(about.utterance, gold_part::worse);
    clips["reference"].clip = gold_key(about.utterance, gold_part::reference);
  }
  if (study.reference.empty()) clips.erase("reference");
  return clips;
}

inline double listening_seconds(const entry& asked, const study_description& study,
                                const io::stimulus_set& all) {
  double seconds = 0;
  for (const auto& [name, chosen] : clips_of(asked, study))
    seconds += chosen.tones ? headphone_tones::seconds : all.clips().at(chosen.clip).seconds;
  return seconds;
}

inline std::string sentence_of(const entry& asked, const study_description& study,
                               const roster& members) {
  if (asked.kind == entry_kind::tones) return "";
  if (asked.kind == entry_kind::gold) return study.gold.at(asked.about.utterance).sentence;
  const auto found = study.sentences.find(members.utterances[asked.about.utterance]);
  return found == study.sentences.end() ? "" : found->second;
}

inline entry drawn_tones(random_engine& random) {
  const std::size_t quiet = random.below(headphone_tones::count);
  const std::size_t inverted =
      (quiet + 1 + random.below(headphone_tones::count - 1)) % headphone_tones::count;
  return {.kind = entry_kind::tones,
          .about = {.a = static_cast<system_id>(inverted + 1)},
          .result = graded(static_cast<int>(quiet + 1))};
}

/// One of the owner's gold pairs, in turn; or with none, a clip against itself in noise.
inline entry drawn_check(const study_description& study, const roster& members, std::size_t turn,
                         random_engine& random) {
  const outcome side = random.coin() ? outcome::a : outcome::b;
  if (!study.gold.empty())
    return {.kind = entry_kind::gold,
            .about = {.utterance = static_cast<utterance_id>(turn % study.gold.size())},
            .result = side};
  const auto system = static_cast<system_id>(random.below(members.produced.size()));
  const auto& own = members.produced[system];
  return {.kind = entry_kind::check,
          .about = {0, system, system, own[random.below(own.size())]},
          .result = side};
}

/// Any pair of the test. Every system shares an utterance with another, so one is found.
inline entry drawn_practice(const io::stimulus_set& clips, random_engine& random) {
  const auto& all = clips.members().produced;
  while (true) {
    const auto a = static_cast<system_id>(random.below(all.size()));
    const auto b = static_cast<system_id>(random.below(all.size()));
    const utterance_id u = all[a][random.below(all[a].size())];
    if (a != b && clips.clips().contains({b, u}))
      return {.kind = entry_kind::practice, .about = {0, a, b, u}};
  }
}

}  // namespace prefrank::live
