// What a listener's page is told to do next, or why its request is refused.
#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>

#include "prefrank/live/study/description.hpp"

namespace prefrank::live {

/// A request that is not granted, with its HTTP status.
struct refusal : std::runtime_error {
  int status;
  refusal(int code, const std::string& cause) : std::runtime_error(cause), status(code) {}
};

struct visitor {
  std::string name{};
  std::array<std::string, 2>
      platform_ids{};  ///< Of the study and of the session, if the link has them.
  bool ready = true;   ///< If not, the page has yet to show its instructions.
};

enum class step : std::uint8_t { consent, survey, instructions, trial, wait, done };
constexpr auto words_for(step /*any*/) {
  return std::array{"consent", "survey", "instructions", "trial", "wait", "done"};
}

/// A check is part of the test, so that a listener cannot tell it from a trial.
enum class stage : std::uint8_t { headphones, practice, test };
constexpr auto words_for(stage /*any*/) { return std::array{"headphones", "practice", "test"}; }

struct turn {
  step state = step::wait;
  std::string token{};  ///< This and the next four are for a trial.
  stage part = stage::test;
  std::size_t done = 0;
  std::size_t total = 0;
  std::string sentence{};
  ending ended = ending::completed;  ///< This and the next two are for the end.
  std::string code{};
  std::string link{};
};

}  // namespace prefrank::live
