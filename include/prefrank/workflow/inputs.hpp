// What the jobs on votes and ratings do with their input before they start.
#pragma once

#include <fmt/ranges.h>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "prefrank/io/read_prior.hpp"
#include "prefrank/workflow/job.hpp"

namespace prefrank::workflow {

/// No prior, its scores, or a table of them.
class prior_input {
 public:
  prior_input() = default;
  prior_input(prior scores) : held_(std::move(scores)) {}
  template <std::convertible_to<io::table_input> Table>
  prior_input(const Table& table) : held_(io::table_input(table)) {}

  [[nodiscard]] bool empty() const { return std::holds_alternative<std::monostate>(held_); }

  /// Notes the names that do not match. Throws input_error if none does.
  [[nodiscard]] std::optional<prior> load(const name_table& systems, const note_sink& notes) const {
    if (empty()) return std::nullopt;
    const auto* const table = std::get_if<io::table_input>(&held_);
    prior earlier = table != nullptr ? io::read_prior(*table, notes) : std::get<prior>(held_);
    const bool is_file = table != nullptr && !table->path().empty();
    io::match_prior(earlier, is_file ? table->path().string() : "the prior", systems, notes);
    return earlier;
  }

  [[nodiscard]] std::optional<prior> load(const io::dataset& data, const note_sink& notes) const {
    if (empty()) return std::nullopt;
    name_table all;
    for (const io::data_group& group : data.groups)
      for (const std::string& name : group.systems()) all.add(name);
    return load(all, notes);
  }

 private:
  std::variant<std::monostate, prior, io::table_input> held_;
};

namespace detail {

/// One group of a dataset. Where groups are kept apart, its rows and notes start with its name.
struct labelled_group {
  const io::data_group& data;
  std::string by;

  [[nodiscard]] named_cells row() const {
    return by.empty() ? named_cells{} : named_cells{{"group", data.name}};
  }
  [[nodiscard]] std::string prefix() const {
    return by.empty() ? "" : by + " " + io::in_quotes(data.name) + ": ";
  }
  [[nodiscard]] note_sink into(std::vector<note>& notes) const {
    return [&notes, start = prefix()](const note& n) { notes.push_back({n.code, start + n.text}); };
  }
};

/// The groups that have votes or ratings. Adds the dataset's notes, and throws if there is none.
inline std::vector<labelled_group> usable_groups(const io::dataset& data,
                                                 std::vector<note>& notes) {
  notes.insert(notes.end(), data.notes.begin(), data.notes.end());
  std::size_t pending = 0;
  std::vector<labelled_group> usable;
  for (const io::data_group& group : data.groups) {
    pending += group.out.size();
    if (!group.empty()) usable.push_back({group, data.by});
  }
  if (pending > 0)
    notes.push_back({"pending_trials", "left out " + counted(pending, "trial") + " still out"});
  if (usable.empty())
    throw input_error(fmt::format("{}{}there are no votes or ratings",
                                  fmt::join(data.sources, ", "), data.sources.empty() ? "" : ": ") +
                      as_afterword(notes));
  for (const io::data_group& group : data.groups)
    if (group.empty())
      labelled_group{group, data.by}.into(notes).push_back({"empty_group", "there are no votes"});
  return usable;
}

/// For a job that learns from the answers to one question of a study.
inline void require_one_question(const std::vector<labelled_group>& groups) {
  if (groups.size() > 1 && groups[0].by == "question")
    throw input_error("the votes answer several questions; leave out the others, as with " +
                      option_named("exclude", "question=" + groups.back().data.name));
}

}  // namespace detail

}  // namespace prefrank::workflow
