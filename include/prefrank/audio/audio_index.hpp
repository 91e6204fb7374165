// Which file holds each system's version of each utterance.
#pragma once

#include <algorithm>
#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "prefrank/core/roster.hpp"
#include "prefrank/io/folders.hpp"
#include "prefrank/io/read_data.hpp"

namespace prefrank::io {

/// Systems are numbered in the order of their names.
struct audio_index {
  roster members;
  std::map<std::pair<system_id, utterance_id>, std::filesystem::path> files;  ///< Absolute.
  std::vector<std::string> empty_folders{};  ///< Beside the systems' folders, with no audio.
  std::filesystem::path source{};            ///< The folder or the table that it was read from.
};

namespace detail {

namespace fs = std::filesystem;
using clip_paths = std::map<std::pair<std::string, std::string>, fs::path>;

/// Returns the cause if the clip cannot be added.
inline std::string add_clip(clip_paths& clips, std::string_view system, std::string_view utterance,
                            const fs::path& file) {
  if (!is_utf8_text(system) || !is_utf8_text(utterance)) return "a name is not UTF-8 text";
  if (system.empty() || utterance.empty()) return "the system or the utterance is blank";
  if (!fs::is_regular_file(file)) return "there is no file " + file.string();
  const fs::path full = fs::absolute(file).lexically_normal();
  const auto known = clips.try_emplace({plain_name(system), plain_name(utterance)}, full).first;
  if (known->second == full) return "";
  return fmt::format("system {} has two files for utterance {}: {} and {}", in_quotes(system),
                     in_quotes(utterance), known->second.string(), full.string());
}

inline clip_paths clips_in_folder(const fs::path& folder, const note_sink& notes) {
  clip_paths clips;
  std::vector<std::string> skipped;
  for (const fs::path& file : visible_files_in(folder)) {
    const fs::path relative = file.lexically_relative(folder);
    if (!relative.has_parent_path() || !has_audio_extension(file)) {
      skipped.push_back(relative.string());
      continue;
    }
    const fs::path system = *relative.begin();
    const std::string utterance = relative.lexically_relative(system).replace_extension().string();
    if (const auto cause = add_clip(clips, system.string(), utterance, file); !cause.empty())
      throw input_error(file.string() + ": " + cause);
  }
  if (!skipped.empty())
    notes.push_back(
        {"skipped_files",
         folder.string() + ": skipped, as not audio in a system's folder: " + listed(skipped, 5)});
  return clips;
}

inline clip_paths clips_in_table(const fs::path& path, const note_sink& notes) {
  const read_options options;
  const std::initializer_list<role> roles{role::system, role::utterance, role::file};
  const auto source = table_input(path).open();
  row_source& file = *source;
  if (!file.find_header([&](const header_row& h) { return has_columns(h, roles, options); }))
    fail_without_header(file, "the columns system, utterance and file", options);
  table_cursor cursor(file, roles, options);
  const fs::path folder = folder_of_table(path);
  clip_paths clips;
  while (cursor.next()) {
    if (cursor.cell(role::file).empty()) {
      cursor.leave_out("with no file");
    } else if (const auto cause =
                   add_clip(clips, cursor.cell(role::system), cursor.cell(role::utterance),
                            path_in_table(folder, cursor.cell(role::file)));
               !cause.empty()) {
      cursor.fail(cause);
    }
  }
  cursor.add_notes(notes);
  return clips;
}

}  // namespace detail

/// From a folder of system/utterance.ext, or a table of system, utterance and file.
inline audio_index read_audio_index(const std::filesystem::path& path, const read_options& options,
                                    const note_sink& notes) {
  auto clips = std::filesystem::is_directory(path) ? detail::clips_in_folder(path, notes)
                                                   : detail::clips_in_table(path, notes);
  for (const auto& rule : options.exclude)
    if (const auto named =
            [&](const auto& clip) { return options.same_value(rule.second, clip.first.first); };
        keyword(rule.first) == "system" && std::erase_if(clips, named) == 0)
      notes.push_back({"nothing_excluded", path.string() + ": found no audio of " +
                                               in_quotes(rule.second) + " to exclude"});
  audio_index index{.members = {}, .files = {}, .source = path};
  for (const auto& [names, file] : clips) {
    const system_id system = index.members.systems.add(names.first);
    const utterance_id utterance = index.members.utterances.add(names.second);
    index.members.produced.resize(system + 1);
    index.members.produced[system].push_back(utterance);
    index.files[{system, utterance}] = file;
  }
  if (std::filesystem::is_directory(path))
    for (const auto& entry : std::filesystem::directory_iterator(path))
      if (const std::string name = plain_name(entry.path().filename().string());
          entry.is_directory() && !is_hidden(name) && !index.members.systems.find(name) &&
          !options.excludes_system(name))
        index.empty_folders.push_back(name);
  if (index.members.systems.size() < 2)
    throw input_error(path.string() + ": found audio for fewer than 2 systems; expected a folder " +
                      "of system/utterance.wav, or a table of system, utterance and file");
  const std::size_t gaps =
      index.members.systems.size() * index.members.utterances.size() - clips.size();
  if (gaps > 0)
    notes.push_back(
        {"missing_clips", fmt::format("{}: {} missing, as not every system has every utterance",
                                      path.string(), detail::counted(gaps, "clip"))});
  return index;
}

}  // namespace prefrank::io
