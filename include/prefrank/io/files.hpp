// Writing files without losing any.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <string_view>
#include <system_error>

#include "prefrank/core/error.hpp"

namespace prefrank::io {

/// `write(stream)` fills a temporary file, which then takes the path. So a reader sees the old
/// content or the new, and never a part.
template <class Write>
void write_atomically(const std::filesystem::path& path, Write write) {
  const std::string temporary = path.string() + ".part" + std::to_string(getpid());
  std::ofstream out(temporary, std::ios::binary);
  if (out) write(out);
  out.close();
  std::error_code error(out ? 0 : std::max(errno, 1), std::generic_category());
  if (!error) std::filesystem::rename(temporary, path, error);
  if (!error) return;
  const std::string cause = error.message();
  std::filesystem::remove(temporary, error);
  throw input_error(path.string() + ": cannot be written: " + cause);
}

inline bool same_content(const std::filesystem::path& x, const std::filesystem::path& y) {
  std::ifstream first(x, std::ios::binary);
  std::ifstream second(y, std::ios::binary);
  using bytes = std::istreambuf_iterator<char>;
  return first && second && std::equal(bytes(first), bytes(), bytes(second), bytes());
}

}  // namespace prefrank::io
