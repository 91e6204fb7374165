// What a checkpoint keeps of its data.
#pragma once

#include <bit>
#include <cstdint>
#include <string>

#include "prefrank/core/random.hpp"

namespace prefrank {

/// Follows the values that it is given, in order. It tells data apart, and is no defence against
/// forgery.
class fingerprint {
 public:
  template <class... Numbers>
  void add(Numbers... values) {
    ((state_ = random_engine{state_, std::bit_cast<std::uint64_t>(static_cast<double>(values))}()),
     ...);
  }
  [[nodiscard]] std::string text() const { return std::to_string(state_) + ' '; }

 private:
  std::uint64_t state_ = 0;
};

}  // namespace prefrank
