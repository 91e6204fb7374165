// Writing files without losing any.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <string_view>
#include <system_error>
#include <tuple>

#include "prefrank/core/error.hpp"

namespace prefrank::io {

/// Whether a file must outlast a power cut, which takes a wait for the disk.
enum class durability : std::uint8_t { synced, cached };

namespace detail {

[[noreturn]] inline void fail_to_write(const std::filesystem::path& path, std::string_view cause) {
  throw input_error(path.string().append(": cannot be written: ").append(cause));
}

/// Waits until a file or a folder is on the disk. Some file systems cannot, which is no error.
inline std::error_code sync_to_disk(const std::filesystem::path& path) {
  const int handle = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const bool done = handle >= 0 && (fsync(handle) == 0 || errno == EINVAL || errno == ENOTSUP);
  const std::error_code error(done ? 0 : errno, std::generic_category());
  if (handle >= 0) close(handle);
  return error;
}

inline std::filesystem::path temporary_beside(const std::filesystem::path& path) {
  static std::atomic<unsigned> count = 0;
  return path.string() + ".part" + std::to_string(getpid()) + "-" + std::to_string(count++);
}

}  // namespace detail

/// `fill(temporary)` writes a file, which then takes the path. So a reader sees the old content or
/// the new, and never a part. If `fill` throws, nothing is left behind.
template <class Fill>
void replace_atomically(const std::filesystem::path& path, durability wanted, Fill fill) {
  const std::filesystem::path temporary = detail::temporary_beside(path);
  std::error_code error;
  try {
    fill(temporary);
    if (wanted == durability::synced) error = detail::sync_to_disk(temporary);
    if (!error) std::filesystem::rename(temporary, path, error);
    if (error) detail::fail_to_write(path, error.message());
  } catch (...) {
    std::filesystem::remove(temporary, error);
    throw;
  }
  // The file is whole and in place, so a folder that cannot be synced is not worth a failure.
  if (wanted == durability::synced)
    std::ignore = detail::sync_to_disk(std::filesystem::absolute(path).parent_path());
}

/// The same, for `write(stream)`.
template <class Write>
void write_atomically(const std::filesystem::path& path, Write write,
                      durability wanted = durability::synced) {
  replace_atomically(path, wanted, [&](const std::filesystem::path& temporary) {
    std::ofstream out(temporary, std::ios::binary);
    if (out) write(out);
    out.close();
    if (!out) detail::fail_to_write(path, std::generic_category().message(std::max(errno, 1)));
  });
}

/// Moves a file to the first free name of NAME.1, NAME.2 and so on.
inline std::filesystem::path set_aside(const std::filesystem::path& path) {
  for (int number = 1;; ++number)
    if (std::filesystem::path free = path.string() + '.' + std::to_string(number);
        !std::filesystem::exists(free)) {
      std::filesystem::rename(path, free);
      return free;
    }
}

inline bool same_content(const std::filesystem::path& x, const std::filesystem::path& y) {
  std::ifstream first(x, std::ios::binary);
  std::ifstream second(y, std::ios::binary);
  using bytes = std::istreambuf_iterator<char>;
  return first && second && std::equal(bytes(first), bytes(), bytes(second), bytes());
}

}  // namespace prefrank::io
