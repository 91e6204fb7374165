// What the header of an audio file tells about damage, beyond what libsndfile reports.
#pragma once

#include <sndfile.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace prefrank::io::detail {

/// An MPEG frame after any padding, a tag, or another format under the wrong name.
inline bool may_start_audio(std::string_view head) {
  head.remove_prefix(std::min(head.find_first_not_of('\0'), head.size()));
  for (const char* const mark : {"\xFF", "ID3", "RIFF", "fLaC", "OggS", "FORM"})
    if (head.starts_with(mark)) return true;
  return false;
}

/// The length is in an optional first frame, after any ID3 tag. Without it, decoders guess.
inline bool mp3_states_length(const std::filesystem::path& path, std::string_view head) {
  std::streamoff start = 0;
  if (head.starts_with("ID3") && head.size() >= 10) {
    for (const char digit : head.substr(6, 4)) start = start * 128 + (digit & 0x7F);
    start += 10;
  }
  std::string frame(64, '\0');
  std::ifstream(path, std::ios::binary).seekg(start).read(frame.data(), std::ssize(frame));
  return frame.find("Xing") != std::string::npos || frame.find("Info") != std::string::npos;
}

/// libsndfile shortens a cut WAV, AIFF or Ogg file to what is there, and says so only in its log.
/// Programs that write to a pipe leave a size near 2^31 or 2^32, which is no promise.
inline bool log_shows_a_cut(SNDFILE* file, const SF_INFO& info) {
  std::array<char, 4096> text{};
  sf_command(file, SFC_GET_LOG_INFO, text.data(), text.size() - 1);
  const std::string_view log = text.data();
  for (const std::string_view chunk : {"\ndata : ", " SSND : "})
    if (const std::size_t at = log.find(chunk); at != std::string_view::npos) {
      char* rest = nullptr;
      const auto size = std::strtoull(&text.at(at + chunk.size()), &rest, 10);
      if (std::string_view(rest).starts_with(" (should be") && size < 0x7F000000U) return true;
    }
  return (info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_OGG &&
         (info.frames == SF_COUNT_MAX || log.find("lacks an end-of") != std::string_view::npos);
}

}  // namespace prefrank::io::detail
