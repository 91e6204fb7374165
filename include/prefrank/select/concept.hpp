// A selector reads the state of a test and names the next pair. It never asks anyone itself.
#pragma once

#include <concepts>
#include <cstdint>

#include "prefrank/select/test_state.hpp"

namespace prefrank {

enum class pick_kind : std::uint8_t { pair, wait, done, ran_out };

/// How the test draws a trial's utterance.
enum class utterance_draw : std::uint8_t {
  by_pair,   ///< The pair hears each of its utterances once before any comes again.
  by_system  ///< One that the two systems have been heard on least, against any opponent.
};

struct pick {
  pick_kind kind = pick_kind::pair;
  system_id a = 0;
  system_id b = 0;
  utterance_draw utterances = utterance_draw::by_pair;

  /// The order does not matter: the test draws the sides.
  static constexpr pick pair(system_id a, system_id b,
                             utterance_draw draw = utterance_draw::by_pair) {
    return {pick_kind::pair, a, b, draw};
  }
  /// Nothing to ask until a trial that is out comes back.
  static constexpr pick wait() { return {pick_kind::wait}; }
  /// The selector's own aim is met.
  static constexpr pick done() { return {pick_kind::done}; }
  /// The aim is not met, but no pair that it needs can be asked.
  static constexpr pick ran_out() { return {pick_kind::ran_out}; }

  friend constexpr bool operator==(const pick&, const pick&) = default;
};

/// `next` may keep a cache between calls, provided that the state alone decides its answer. One
/// selector object serves one test.
template <class S>
concept selector = std::copy_constructible<S> && requires(S& select, const test_state& state) {
  { select.next(state) } -> std::same_as<pick>;
};

}  // namespace prefrank
