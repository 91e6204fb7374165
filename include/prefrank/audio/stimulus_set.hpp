// The clips of a blind test. All are served at the highest of their rates and channel counts, in
// one format, so that only the sound can tell the systems apart. They are read when they are
// wanted, and any thread may ask.
#pragma once

#include <algorithm>
#include <cmath>
#include <fstream>
#include <map>
#include <numbers>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include "prefrank/audio/audio_index.hpp"
#include "prefrank/audio/loudness.hpp"
#include "prefrank/audio/stimulus.hpp"
#include "prefrank/core/parallel.hpp"
#include "prefrank/io/content_hash.hpp"

namespace prefrank::io {

class stimulus_set {
 public:
  using key = std::pair<system_id, utterance_id>;

  struct facts {
    std::filesystem::path file;
    std::string hash{};  ///< Of the file's bytes.
    double seconds = 0;
    double level = 0;  ///< Its loudness_of().
    double peak = 0;
    int rate = 0;
    std::size_t channels = 0;
  };

  /// Reads every clip. Throws input_error, which names those that cannot be played. With
  /// `match_levels`, each is served at the median loudness. Files whose system is not on the
  /// roster, such as references, are served alike.
  stimulus_set(const audio_index& audio, bool match_levels, const parallel_options& parallel = {})
      : members_(audio.members), match_levels_(match_levels) {
    std::vector<facts*> all;
    all.reserve(audio.files.size());
    for (const auto& [where, file] : audio.files) all.push_back(&(clips_[where] = {file}));
    std::vector<std::string> problems(all.size());
    parallel_for(all.size(), parallel, [&](std::size_t k) {
      try {
        *all[k] = inspect(all[k]->file);
      } catch (const clip_error& error) {
        problems[k] = error.what();
      }
    });
    if (std::erase(problems, ""); !problems.empty())
      throw input_error(detail::counted(problems.size(), "clip") +
                        " cannot be played: " + detail::listed(problems, most_named));
    std::vector<std::pair<double, key>> levels;
    levels.reserve(clips_.size());
    for (const auto& [where, clip] : clips_)
      if (where.first < members_.systems.size()) levels.emplace_back(clip.level, where);
    std::tie(usual_level_, typical_) = lower_median(levels);
    for (const facts* clip : all) {
      rate_ = std::max(rate_, clip->rate);
      channels_ = std::max(channels_, clip->channels);
      highest_peak_ = std::max(highest_peak_, clip->peak * own_gain(*clip));
    }
  }

  [[nodiscard]] const roster& members() const { return members_; }
  [[nodiscard]] const std::map<key, facts>& clips() const { return clips_; }
  [[nodiscard]] key typical() const { return typical_; }  ///< A clip of the median level.

  /// With a seed, the clip is drowned in noise. Throws clip_error if its file has changed.
  [[nodiscard]] std::string wav(key where, std::optional<std::uint64_t> noise_seed = {}) const {
    const facts& known = clips_.at(where);
    stimulus clip = read_stimulus(known.file);
    if (hash_of(known.file) != known.hash)
      throw clip_error(known.file.string() + ": it has changed since the test began");
    if (noise_seed) clip.drown(random_engine{*noise_seed});
    clip.convert(rate_, channels_);
    return clip.wav(own_gain(known) / highest_peak_);
  }

  /// The root mean square at which a usual clip is served, roughly.
  [[nodiscard]] double served_level() const {
    return usual_level_ / highest_peak_ / std::numbers::sqrt2;
  }

  /// Names the clips that are missing, and those that are much louder or quieter than the rest.
  void add_notes(const note_sink& notes) const {
    std::vector<std::string> missing;
    std::vector<std::string> loud;
    std::vector<std::string> quiet;
    for (utterance_id u = 0; u < members_.utterances.size(); ++u) {
      std::vector<std::pair<double, key>> levels;
      for (system_id s = 0; s < members_.systems.size(); ++s) {
        if (const auto clip = clips_.find({s, u}); clip != clips_.end()) {
          levels.emplace_back(clip->second.level, clip->first);
        } else if (missing.size() <= most_named) {
          missing.push_back(missing.size() < most_named ? name_of({s, u}) : "...");
        }
      }
      const double usual =
          std::clamp(lower_median(levels).first, usual_level_ / 2, 2 * usual_level_);
      for (const auto& [level, where] : levels)
        if (const double decibels = 20 * std::log10(level / usual);
            std::abs(decibels) > 6 && !match_levels_)
          (decibels > 0 ? loud : quiet)
              .push_back(fmt::format("{} ({:+.0f} dB)", name_of(where), decibels));
    }
    if (!missing.empty())
      notes.push_back({"missing_clips",
                       "missing, and so never asked: " + detail::listed(missing, most_named + 1)});
    const auto name_odd = [&](const char* code, const std::string& how,
                              const std::vector<std::string>& odd) {
      if (!odd.empty())
        notes.push_back({code, "much " + how + " than the other clips, which can sway listeners (" +
                                   option_named("match_levels") +
                                   " evens them out): " + detail::listed(odd, most_named)});
    };
    name_odd("loud_clips", "louder", loud);
    name_odd("quiet_clips", "quieter", quiet);
    if (highest_peak_ > 1)
      notes.push_back({"lowered_clips",
                       fmt::format("every clip is lowered by {:.1f} dB, so that none overloads",
                                   20 * std::log10(highest_peak_))});
  }

  [[nodiscard]] std::string name_of(key where) const {
    return members_.systems[where.first] + '/' + members_.utterances[where.second];
  }

 private:
  static constexpr std::size_t most_named = 50;

  static std::string hash_of(const std::filesystem::path& file) {
    std::ostringstream bytes;
    bytes << std::ifstream(file, std::ios::binary).rdbuf();
    return content_hash(std::as_bytes(std::span(bytes.view())));
  }

  static facts inspect(const std::filesystem::path& file) {
    const stimulus clip = read_stimulus(file);
    return {file,        hash_of(file), clip.seconds(),      loudness_of(clip),
            clip.peak(), clip.rate,     clip.channels.size()};
  }

  static std::pair<double, key> lower_median(std::vector<std::pair<double, key>> levels) {
    std::ranges::sort(levels);
    return levels.at((levels.size() - 1) / 2);
  }

  [[nodiscard]] double own_gain(const facts& clip) const {
    return match_levels_ ? usual_level_ / clip.level : 1;
  }

  roster members_;
  bool match_levels_;
  std::map<key, facts> clips_;
  key typical_;
  double usual_level_ = 0;
  double highest_peak_ = 1;
  int rate_ = 0;
  std::size_t channels_ = 0;
};

}  // namespace prefrank::io
