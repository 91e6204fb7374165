// A comparator is where votes come from.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "prefrank/core/roster.hpp"
#include "prefrank/core/vote_table.hpp"

namespace prefrank {

/// Anything callable with a trial that returns an outcome or an answer. It may return them in an
/// optional, where nullopt says that this pair has no votes left.
template <class C>
concept comparator = requires(C& listeners, const trial& asked) {
  { listeners(asked) } -> std::convertible_to<std::optional<answer>>;
};

/// A comparator that a simulation can run many times, and whose truth is known.
template <class S>
concept vote_source = comparator<S> && requires(const S& source, std::uint64_t seed) {
  /// The systems, and what can be asked about them.
  { source.participants() } -> std::convertible_to<roster>;
  /// All the votes there are, or their expectation. An aggregator turns them into the truth.
  { source.population() } -> std::convertible_to<vote_table>;
  /// A copy that starts afresh.
  { source.with_seed(seed) } -> std::same_as<std::remove_cvref_t<S>>;
};

}  // namespace prefrank
