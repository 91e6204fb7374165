// A hash that tells contents apart, as fast as memory can be read. It is no defence against
// forgery.
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <cinttypes>
#include <cstdio>
#include <span>
#include <string>

namespace prefrank::io {

/// XXH3's 128 bits, in hexadecimal.
inline std::string content_hash(std::span<const std::byte> bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  std::array<char, 33> text{};
  std::snprintf(text.data(), text.size(), "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
  return text.data();
}

}  // namespace prefrank::io
