// Which ratings are compared with which.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "prefrank/aggregate/vote_graph.hpp"
#include "prefrank/core/distributions.hpp"
#include "prefrank/core/note.hpp"
#include "prefrank/core/phrases.hpp"
#include "prefrank/core/rating_blocks.hpp"

namespace prefrank {

namespace detail {

inline std::size_t unpaired_ratings(const rating_blocks& grouped) {
  std::size_t unpaired = 0;
  for (const auto& block : grouped.blocks()) unpaired += block.size() == 1 ? block[0].size() : 0;
  return unpaired;
}

/// A clip that is played again was not drawn again, so it counts once.
inline double clips_in(const rating_cell& cell) {
  std::vector<utterance_id> heard(cell.size());
  for (std::size_t k = 0; k < cell.size(); ++k) heard[k] = cell[k].utterance;
  std::ranges::sort(heard);
  const auto repeats = std::ranges::unique(
      heard, [](utterance_id a, utterance_id b) { return a == b && a != unknown; });
  return static_cast<double>(heard.size() - repeats.size());
}

/// Whether the listeners shared their ratings among the systems less evenly than random draws
/// would, by Pearson's test of all listeners, or of any one. A listener's leniency then favours a
/// system.
PREFRANK_ON_USE
bool rated_unevenly(const rating_blocks& by_listener, std::size_t systems) {
  constexpr double level = 1e-3;
  std::vector<double> share(systems);
  std::vector<double> clips;  // By cell.
  for (const auto& block : by_listener.blocks())
    for (const rating_cell& cell : block) share[cell.system] += clips.emplace_back(clips_in(cell));
  const double total = std::reduce(share.begin(), share.end());
  for (double& s : share) s /= total;
  const auto choices =
      static_cast<double>(std::ranges::count_if(share, [](double s) { return s > 0; }));
  const auto listeners = static_cast<double>(by_listener.blocks().size());
  if (listeners < 2 || choices < 2) return false;
  double all = 0;
  double largest = 0;
  for (std::size_t next = 0; const auto& block : by_listener.blocks()) {
    double count = 0;
    double squares = 0;
    for (const rating_cell& cell : block) {
      const double heard = clips[next++];
      count += heard;
      squares += heard * heard / share[cell.system];
    }
    all += squares / count - count;
    largest = std::max(largest, squares / count - count);
  }
  return chi_squared_tail(std::max(all, 0.0), (listeners - 1) * (choices - 1)) < level ||
         chi_squared_tail(largest, choices - 1) < level / listeners;
}

/// Whether most systems have enough listeners who also rated another: five, or half of their own.
inline bool listeners_join_systems(const rating_blocks& by_listener, std::size_t systems) {
  std::vector<std::size_t> all(systems);
  std::vector<std::size_t> joining(systems);
  for (const auto& block : by_listener.blocks())
    for (const rating_cell& cell : block) {
      ++all[cell.system];
      if (block.size() > 1) ++joining[cell.system];
    }
  std::size_t joined = 0;
  for (std::size_t i = 0; i < systems; ++i)
    if (joining[i] >= 5 || 2 * joining[i] >= all[i]) ++joined;
  return 2 * joined > systems;
}

struct paired_ratings {
  pairing how;
  rating_blocks grouped;
  bool uneven = false;  // See rated_unevenly().

  paired_ratings(const rating_table& ratings, pairing chosen)
      : how(chosen), grouped(ratings, how) {}

  /// The number of comparisons that single ratings are in.
  [[nodiscard]] std::size_t partners() const {
    std::size_t count = 0;
    for (const auto& block : grouped.blocks())
      for (const rating_cell& cell : block) count += cell.size() * (block.size() - 1);
    return count;
  }
  [[nodiscard]] std::size_t components(const name_table& systems) const {
    return connected_groups(tally_of(implied_votes(systems, grouped))).count;
  }
};

/// Ratings are compared within utterances, unless most have no partner there; or within listeners,
/// if those rated unevenly. They are compared within both where that keeps half of the comparisons.
PREFRANK_ON_USE
paired_ratings paired(const rating_table& ratings) {
  using enum pairing;
  const std::size_t n = ratings.systems.size();
  paired_ratings wide(ratings, ratings.across_utterances ? across_all : within_utterance);
  if (wide.how != across_all && 2 * unpaired_ratings(wide.grouped) > ratings.rows.size())
    wide = {ratings, across_all};
  if (std::ranges::any_of(ratings.rows, [](const rating& r) { return r.listener == unknown; }))
    return wide;

  paired_ratings close(ratings,
                       wide.how == across_all ? within_listener : within_listener_and_utterance);
  const auto serves = [&](const paired_ratings& instead_of) {
    return 2 * close.partners() >= instead_of.partners() &&
           close.components(ratings.systems) == instead_of.components(ratings.systems);
  };
  if (serves(wide)) return close;
  paired_ratings by_listener(ratings, within_listener);
  wide.uneven = by_listener.uneven = close.uneven = rated_unevenly(by_listener.grouped, n);
  if (!wide.uneven || !listeners_join_systems(by_listener.grouped, n)) return wide;
  return serves(by_listener) ? std::move(close) : std::move(by_listener);
}

constexpr const char* pairing_in_words(pairing how) {
  constexpr std::array words{
      "within each utterance, across listeners", "within each listener and utterance",
      "within each listener, across utterances", "across all listeners and utterances"};
  return words.at(static_cast<std::size_t>(how));
}

inline void note_pairing(const paired_ratings& found, const note_sink& notes) {
  const bool named = std::ranges::any_of(found.grouped.ratings(),
                                         [](const rating& r) { return r.utterance != unknown; });
  pairing said = found.how;
  if (!named) said = shares_listener(said) ? pairing::within_listener : pairing::across_all;
  notes.push_back({"pairing", std::string("ratings are paired ") + pairing_in_words(said)});
  if (found.uneven && shares_listener(found.how))
    notes.push_back({"uneven_listeners",
                     "listeners did not rate all systems equally often, so a harsh listener lowers "
                     "some means more than others. The scores and tests are free of that"});
  if (found.uneven && !shares_listener(found.how))
    notes.push_back({"separate_listeners",
                     "each system has its own listeners. The tests hold only if they were assigned "
                     "at random: a harsher panel cannot be told from a worse system"});
  if (const std::size_t unpaired = unpaired_ratings(found.grouped); unpaired > 0)
    notes.push_back({"unpaired_ratings",
                     counted(unpaired, "rating") +
                         " had no other system to pair with, and count only toward the means"});
}

}  // namespace detail

/// The votes that ratings imply, with nothing drawn.
PREFRANK_ON_USE
vote_table implied_votes(const rating_table& ratings) {
  return detail::implied_votes(ratings.systems, detail::paired(ratings).grouped);
}

}  // namespace prefrank
