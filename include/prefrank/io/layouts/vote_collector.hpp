// Gathers one group's votes over all files: drops duplicates, and tracks the trials still out.
#pragma once

#include <array>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "prefrank/io/dataset.hpp"

namespace prefrank::io::detail {

struct vote_row {
  vote cast;
  std::uint32_t trial = unknown;
  std::size_t line = 0;
};

class vote_collector {
 public:
  explicit vote_collector(data_group& group) : group_(&group) {}

  /// Returns false for a duplicate. Throws for a second, different vote in its place.
  bool add(const vote_row& row, const row_source& file) {
    auto& rows = group_->votes.rows;
    if (row.trial == unknown) {
      add_plain(row.cast);
      return true;
    }
    if (row.cast.listener != unknown) {
      const auto [earlier, fresh] =
          first_vote_.try_emplace(std::uint64_t{row.trial} << 32U | row.cast.listener, rows.size());
      if (!fresh && rows[earlier->second] == row.cast) return false;
      if (!fresh)
        file.fail(row.line, "listener " + in_quotes(group_->votes.listeners[row.cast.listener]) +
                                " already has a different vote for trial " +
                                in_quotes(group_->trials[row.trial]) +
                                "; remove one of them, or pass " + option_named("trial", "none") +
                                " if trial ids are reused");
    }
    group_->trial_of.resize(rows.size(), unknown);
    group_->trial_of.push_back(row.trial);
    rows.push_back(row.cast);
    return true;
  }

  /// The row's votes for a, for neither and for b. Its first part stands for its trial.
  bool add_split(vote_row row, const std::array<double, 3>& parts, const row_source& file) {
    const double count = row.cast.count;
    for (std::size_t k = 0; const outcome result : {outcome::a, outcome::tie, outcome::b}) {
      row.cast.result = result;
      row.cast.count = count * parts.at(k++);
      if (row.cast.count == 0) continue;
      if (!add(row, file)) return false;
      row.trial = unknown;
    }
    return true;
  }

  void add_out(const vote_row& row) {
    group_->out.emplace_back(row.trial, row.cast);
    posted_.try_emplace(row.trial, row.cast);
  }

  /// What a trial asked, if a row has posted it with no winner.
  [[nodiscard]] const vote* posted(std::uint32_t trial) const {
    const auto found = posted_.find(trial);
    return found == posted_.end() ? nullptr : &found->second;
  }

  /// Keeps as out only the trials that no other row answers.
  void finish(const name_table& left_out, const note_sink& notes) {
    add_merged_rows();
    std::set<std::tuple<std::uint32_t, std::size_t, listener_id>> seen;
    std::vector<std::size_t> first_pair(group_->trials.size(), no_pair);
    std::size_t repeats = 0;
    std::size_t contradictions = 0;
    for (std::size_t row = 0; row < group_->trial_of.size(); ++row) {
      const vote& v = group_->votes.rows[row];
      const std::uint32_t trial = group_->trial_of[row];
      const std::size_t pair = pair_index(v.a, v.b);
      if (trial == unknown) continue;
      if (v.listener == unknown && std::exchange(first_pair[trial], pair) == pair) ++repeats;
      const vote* const asked = posted(trial);
      if (asked == nullptr) continue;
      if (asked->listener == unknown && pair_index(asked->a, asked->b) != pair) ++contradictions;
      for (const listener_id listener : {v.listener, unknown}) seen.emplace(trial, pair, listener);
    }
    if (repeats > 0)
      notes.push_back({"repeated_trials", "kept " + counted(repeats, "vote") +
                                              " repeating a trial with no listener named; check "
                                              "that no results were given twice"});
    if (contradictions > 0)
      notes.push_back({"contradicting_trials",
                       "kept " + counted(contradictions, "vote") +
                           " naming other systems than the same trial's row with no winner"});
    std::erase_if(group_->out, [&](const auto& entry) {
      const auto& [trial, v] = entry;
      return left_out.find(group_->trials[trial]) ||
             !seen.emplace(trial, pair_index(v.a, v.b), v.listener).second;
    });
  }

 private:
  static constexpr std::size_t no_pair = ~std::size_t{0};
  static std::size_t slot_of(const vote& v) {
    return 6 * pair_index(v.a, v.b) + 3 * static_cast<std::size_t>(v.a > v.b) +
           static_cast<std::size_t>(grade_of(v.result) + 1);
  }

  /// Equal votes with no listener or utterance share a row, so memory follows pairs, not votes.
  void add_plain(const vote& v) {
    const int grade = grade_of(v.result);
    if (v.listener != unknown || v.utterance != unknown || grade * grade > 1 ||
        group_->votes.systems.size() > 512) {
      group_->votes.rows.push_back(v);
      return;
    }
    if (slot_of(v) >= merged_.size()) merged_.resize(6 * pair_count(group_->votes.systems.size()));
    merged_[slot_of(v)] += v.count;
  }

  void add_merged_rows() {
    for (system_id high = 1; 6 * pair_count(high) < merged_.size(); ++high)
      for (system_id low = 0; low < high; ++low)
        for (const auto [a, b] : {system_pair{low, high}, system_pair{high, low}})
          for (const outcome result : {outcome::a, outcome::b, outcome::tie})
            if (const double count = merged_[slot_of({a, b, result})]; count > 0)
              group_->votes.rows.push_back({.a = a, .b = b, .result = result, .count = count});
  }

  data_group* group_;
  std::vector<double> merged_;                                 // Counts, by slot_of().
  std::unordered_map<std::uint64_t, std::size_t> first_vote_;  // By (trial, listener).
  std::unordered_map<std::uint32_t, vote> posted_;
};

}  // namespace prefrank::io::detail
