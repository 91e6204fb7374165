// Whether a live test can begin, or go on, with this audio.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "prefrank/audio/stimulus_set.hpp"
#include "prefrank/live/database.hpp"
#include "prefrank/live/question_clips.hpp"
#include "prefrank/live/test_settings.hpp"

namespace prefrank::live {

inline clip_hashes hashes_of(const io::stimulus_set& clips) {
  clip_hashes hashes;
  for (const auto& [where, clip] : clips.clips())
    if (where.first < clips.members().systems.size())
      hashes[{clips.members().systems[where.first], clips.members().utterances[where.second]}] =
          clip.hash;
  return hashes;
}

/// Empty if the study has no reference.
inline std::string reference_hash(const io::stimulus_set& clips) {
  std::string all;
  for (const auto& [where, clip] : clips.clips())
    if (where.first == reference_clips) all += clip.hash;
  return all.empty() ? all : io::content_hash(std::as_bytes(std::span(all)));
}

inline void check_same_audio(const std::string& database, const clip_hashes& before,
                             const clip_hashes& now) {
  std::vector<std::string> changes;
  const auto add = [&](const auto& clip, const char* change) {
    changes.push_back(clip.first + '/' + clip.second + change);
  };
  for (const auto& [clip, hash] : before)
    if (!now.contains(clip)) {
      add(clip, " is gone");
    } else if (now.at(clip) != hash) {
      add(clip, " has changed");
    }
  for (const auto& [clip, hash] : now)
    if (!before.contains(clip)) add(clip, " is new");
  if (!changes.empty())
    throw input_error(database + ": its test began on other audio: " + detail::listed(changes) +
                      "; put the audio back, or name a new database");
}

inline void check_pairs(const io::audio_index& audio, const note_sink& notes) {
  const roster& members = audio.members;
  detail::require_test_size(members.systems.size());
  std::vector<std::size_t> makers(members.utterances.size());
  for (const auto& [where, file] : audio.files) ++makers[where.second];
  std::vector<std::string> alone;
  for (system_id s = 0; s < members.systems.size(); ++s)
    if (std::ranges::all_of(members.produced[s], [&](auto u) { return makers[u] == 1; }))
      alone.push_back(members.systems[s]);
  if (!alone.empty())
    throw input_error("these systems share no utterance with another, and so cannot be compared: " +
                      detail::listed(alone) +
                      "; give each system's version of an utterance the same file name");
  if (!audio.empty_folders.empty())
    notes.push_back(
        {"left_out", "left out, with no audio: " + detail::listed(audio.empty_folders)});
}

/// The test's audio, with the study's reference and gold pairs among its files. `place(key)` starts
/// a message about a key of the study file.
inline io::audio_index read_test_audio(const std::filesystem::path& path,
                                       const test_settings& settings,
                                       const std::function<std::string(const std::string&)>& place,
                                       const note_sink& notes) {
  const study_description& study = settings.study;
  io::read_options read;
  for (const std::string& system : settings.excluded) read.exclude.emplace_back("system", system);
  const io::audio_index whole =
      study.reference.empty() ? io::audio_index{} : io::read_audio_index(path, {}, {});
  const auto reference = whole.members.systems.find(study.reference);
  if (!study.reference.empty() && !reference)
    throw input_error(place("reference") + "the audio has no system " +
                      io::in_quotes(study.reference) + " to serve as the reference");
  if (reference) read.exclude.emplace_back("system", study.reference);
  io::audio_index audio = io::read_audio_index(path, read, notes);
  check_pairs(audio, notes);
  workflow::detail::check_baseline(settings.selecting.baseline, audio.members.systems,
                                   place("baseline"));

  std::vector<std::string> no_reference;
  std::vector<std::string> no_text;
  for (utterance_id u = 0; u < audio.members.utterances.size(); ++u) {
    const std::string& name = audio.members.utterances[u];
    if (!study.sentences.empty() && !study.sentences.contains(name)) no_text.push_back(name);
    if (!reference) continue;
    if (const auto file = whole.files.find({*reference, whole.members.utterances.id(name)});
        file != whole.files.end()) {
      audio.files[{reference_clips, u}] = file->second;
    } else {
      no_reference.push_back(name);
    }
  }
  if (!no_reference.empty())
    throw input_error(
        place("reference") +
        "the reference has no clip named like these utterances: " + detail::listed(no_reference));
  if (!no_text.empty())
    throw input_error(place("sentences") +
                      "these utterances have no text: " + detail::listed(no_text));
  for (std::size_t k = 0; k < study.gold.size(); ++k) {
    audio.files[gold_key(k, gold_part::better)] = study.gold[k].better;
    audio.files[gold_key(k, gold_part::worse)] = study.gold[k].worse;
    if (reference) audio.files[gold_key(k, gold_part::reference)] = study.gold[k].reference;
  }
  return audio;
}

}  // namespace prefrank::live
