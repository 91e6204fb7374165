// Saves a report or a figure. Only a page that is still as prefrank wrote it may be replaced: its
// last line holds a checksum of the rest. Anything else at the path is set aside.
#pragma once

#include <fmt/format.h>

#include <boost/crc.hpp>
#include <filesystem>
#include <optional>
#include <string>

#include "prefrank/core/note.hpp"
#include "prefrank/io/files.hpp"
#include "prefrank/io/text.hpp"

namespace prefrank::io {

namespace detail {

inline std::string signature_of(std::string_view page) {
  boost::crc_32_type checksum;
  checksum.process_bytes(page.data(), page.size());
  return fmt::format("<!-- prefrank {:08x} -->\n", checksum.checksum());
}

inline bool is_our_page(const std::filesystem::path& path) {
  const std::string page = read_whole(path);
  const std::size_t size = signature_of("").size();
  return page.size() >= size &&
         page.ends_with(signature_of(std::string_view(page).substr(0, page.size() - size)));
}

}  // namespace detail

/// Throws, before any long work, if a report, or a figure, could not be written there.
inline void check_report_path(const std::filesystem::path& path, bool figure = false) {
  const std::filesystem::path full = std::filesystem::absolute(path);
  const std::string extension = lowered(full.extension().string());
  if (figure && extension != ".svg")
    throw input_error(path.string() + ": a plot's name must end in .svg");
  if (!figure && !is_one_of(extension, {".html", ".htm"}))
    throw input_error(path.string() + ": a report's name must end in .html");
  if (!std::filesystem::is_directory(full.parent_path()))
    throw input_error(path.string() + ": its folder does not exist");
  if (std::filesystem::exists(full) && !std::filesystem::is_regular_file(full))
    throw input_error(path.string() + ": it is not a file");
}

/// A note gives the new name of a page that is set aside. With `keep_earlier`, ours is too.
inline void write_report(const std::filesystem::path& path, std::string_view page,
                         const note_sink& notes, bool keep_earlier = false) {
  std::optional<std::filesystem::path> earlier;
  if (std::filesystem::exists(path) && (keep_earlier || !detail::is_our_page(path)))
    earlier = set_aside(path);
  try {
    write_whole(path, {page, detail::signature_of(page)});
  } catch (...) {
    if (earlier) std::filesystem::rename(*earlier, path);
    throw;
  }
  if (earlier)
    notes.push_back({"set_aside", "the earlier " + path.string() + " is now " + earlier->string()});
}

}  // namespace prefrank::io
