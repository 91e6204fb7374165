// Copies the clips of trials to names that reveal no system: 17_a.wav and 17_b.wav for trial 17.
#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "prefrank/io/audio_index.hpp"
#include "prefrank/io/files.hpp"

namespace prefrank::io {

class clip_stage {
 public:
  /// Where the clips' extensions differ they could tell the systems apart, and are left off.
  clip_stage(const audio_index& audio, const std::filesystem::path& source,
             const std::filesystem::path& folder, std::vector<std::string>& notes)
      : folder_(std::filesystem::absolute(folder).lexically_normal()) {
    const auto within = std::filesystem::relative(folder_, source);
    if (!within.empty() && *within.begin() != "..")
      throw input_error(folder.string() +
                        ": staged clips inside the audio folder would pass for a system");
    std::set<std::string> extensions;
    for (const auto& [key, file] : audio.files)
      extensions.insert(lowered(file.extension().string()));
    if (extensions.size() == 1) {
      extension_ = *extensions.begin();
    } else {
      notes.emplace_back(
          "the clips are in several formats, so staged names have no extension; convert them to "
          "one format for a fully blind test");
    }
  }

  /// The clip's staged path. Throws if another clip already has it.
  std::filesystem::path add(const std::filesystem::path& clip, std::size_t trial, char side) {
    auto target = folder_ / fmt::format("{}_{}{}", trial, side, extension_);
    if (!std::filesystem::exists(target)) {
      copies_.emplace_back(clip, target);
    } else if (!same_content(clip, target)) {
      throw input_error(target.string() + ": it already holds another clip; pass the earlier " +
                        "batches as files, so that trial ids stay fresh, or use another folder");
    }
    return target;
  }

  /// Makes the copies. They take the bytes alone, and none of the originals' dates or permissions.
  void write() const {
    std::filesystem::create_directories(folder_);
    for (const auto& [clip, target] : copies_) {
      std::ifstream in(clip, std::ios::binary);
      if (in.peek() == std::ifstream::traits_type::eof())
        throw input_error(clip.string() + ": the clip is empty or cannot be read");
      write_atomically(target, [&](std::ostream& out) { out << in.rdbuf(); }, durability::cached);
    }
  }

 private:
  std::filesystem::path folder_;
  std::string extension_;
  std::vector<std::pair<std::filesystem::path, std::filesystem::path>> copies_;
};

}  // namespace prefrank::io
