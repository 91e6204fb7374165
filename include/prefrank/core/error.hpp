// What prefrank throws. A bad option is a std::invalid_argument, thrown at construction.
#pragma once

#include <stdexcept>

namespace prefrank {

/// Data that cannot be used as it stands. Readers put the file and line in the message.
struct input_error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A fit that did not reach its optimum. Such a fit is never returned.
struct convergence_error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// No usable GPU, too little memory on it, or a call to it that failed.
struct device_error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

namespace detail {
constexpr void require(bool holds, const char* message) {
  if (!holds) throw std::invalid_argument(message);
}
}  // namespace detail

}  // namespace prefrank
