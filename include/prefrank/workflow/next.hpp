// The next batch of trials, for a crowd platform. It keeps no state: the earlier batches are its
// input.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "prefrank/audio/stage.hpp"
#include "prefrank/io/history.hpp"
#include "prefrank/workflow/inputs.hpp"
#include "prefrank/workflow/selector_choice.hpp"

namespace prefrank::workflow {

struct next_options {
  std::size_t count = 1;  ///< Trials for each group.
  selector_choice selector{};
  selector_options selecting{};
  prior_input prior{};
  std::optional<std::size_t> budget{};  ///< The most votes for the whole test.
  std::optional<double> expire_to{};    ///< Give up the pending trials with ids up to this.
  std::filesystem::path stage{};        ///< Where to copy the clips under blind names, if anywhere.
  std::uint64_t seed = test_options{}.seed;
};

namespace detail {

inline void check_systems(const io::data_group& group, const roster& members,
                          const note_sink& notes) {
  const auto strangers = group.votes.systems.missing_from(members.systems);
  if (strangers.empty()) return;
  if (strangers.size() == group.votes.systems.size())
    throw input_error("the votes name none of the test's systems; they have " + listed(strangers));
  notes.push_back(
      {"left_out", "left out the votes of systems that are not in the test: " + listed(strangers)});
}

/// "open", "wait" or "done", and a sentence that says why.
inline std::pair<std::string, message> batch_status(listening_test<any_selector>& test, bool full) {
  const std::string pending = counted(test.state().out(), "trial");
  const auto verdicts = test.selector().verdicts(test.state());
  const std::string so_far =
      verdicts.empty() ? "" : ". So far, " + verdicts_in_words(verdicts, test.systems());
  if (full) return {"open", pending + " out, this batch included" + so_far};
  if (test.status() != test_status::waiting) return {"done", state_of(test)};
  return {"wait", "no more can be chosen until some of the " + pending + " out are answered; " +
                      option_named("expire_to", "ID") + " gives up old ones" + so_far};
}

/// The design of the earlier batches, if they carry one, and otherwise that of the options. A test
/// that changed its design on the way would keep no promise.
inline std::optional<baseline_design> design_of(const io::dataset& data,
                                                const next_options& options, std::size_t systems) {
  const std::string text = data.design();
  auto earlier = baseline_design::from_text(text);
  auto wanted = options.selecting.design(systems);
  if (!earlier) return wanted;
  if (wanted) wanted->each.comparisons = earlier->each.comparisons;
  const bool usual = options.selector.is(selector_kind::adaptive) && !options.selecting.precision &&
                     options.selecting.aim == selector_options{}.aim;
  if (wanted ? wanted->text() != earlier->text() : !usual)
    throw input_error("the earlier batches have the design " + io::in_quotes(text) +
                      ", which cannot change during a test; give the same options, or none");
  return earlier;
}

/// Utterances that only the votes name are never asked, but their effects must be allowed for.
inline roster with_utterances_of(const vote_table& votes, roster members) {
  for (const std::string& name : votes.utterances) members.utterances.add(name);
  return members;
}

/// Lays out trials as rows of a votes table.
class batch_table {
 public:
  batch_table(const io::dataset& data, const io::audio_index& audio,
              const std::filesystem::path& stage, std::string design, const note_sink& notes)
      : audio_(&audio),
        design_(std::move(design)),
        grouped_(!data.by.empty()),
        id_(io::fresh_trial_id(data)) {
    if (!stage.empty()) stage_.emplace(audio, stage, notes);
    if (grouped_) table_.columns.push_back(data.by);
    table_.columns.insert(table_.columns.end(), {"trial", "system_a", "system_b", "winner"});
    if (!audio.files.empty())
      table_.columns.insert(table_.columns.end(), {"utterance", "file_a", "file_b"});
    if (!design_.empty()) table_.columns.push_back(baseline_design::column());
  }

  void add(const std::string& group, const trial& t) {
    const roster& members = audio_->members;
    auto& cells = table_.rows.emplace_back();
    if (grouped_) cells.emplace_back(group);
    cells.insert(cells.end(), {id_, members.systems[t.a], members.systems[t.b], io::table_cell{}});
    if (!audio_->files.empty())
      cells.insert(cells.end(), {members.utterances[t.utterance], file(t.a, t.utterance, 'a'),
                                 file(t.b, t.utterance, 'b')});
    if (!design_.empty()) cells.emplace_back(design_);
    ++id_;
  }

  io::result_table finish() {
    if (stage_) stage_->write();
    return std::move(table_);
  }

 private:
  std::string file(system_id system, utterance_id utterance, char side) {
    const auto& clip = audio_->files.at({system, utterance});
    return (stage_ ? stage_->add(clip, id_, side) : clip).string();
  }

  const io::audio_index* audio_;
  std::string design_;
  bool grouped_;
  std::size_t id_;
  std::optional<io::clip_stage> stage_;
  io::result_table table_;
};

}  // namespace detail

/// `data` has the votes so far and the pending trials. `audio` may have systems and no files. The
/// tables are "trials" and, against a baseline, "verdicts". The fields are "status" and
/// "test_status".
inline job_result next(const io::dataset& data, const io::audio_index& audio,
                       const next_options& options) {
  using namespace detail;
  check_selector_options({options.selector}, options.selecting);
  if (data.kind != io::data_kind::votes)
    throw input_error("next takes votes; ratings can serve as its " + option_named("prior"));
  const roster& members = audio.members;
  require_test_size(members.systems.size());
  job_result output{.notes = data.notes};
  const auto earlier = options.prior.load(members.systems, output.notes);
  const auto design = design_of(data, options, members.systems.size());
  const any_selector select =
      design
          ? any_selector::of(design->selector_for(members.systems))
          : options.selector.make(options.selecting, members.systems,
                                  earlier ? earlier->aligned_to(members.systems) : aligned_prior{});

  batch_table batch(data, audio, options.stage, design ? design->text() : "", output.notes);
  io::result_table verdicts;
  std::set<std::string> statuses;
  std::set<std::string> reasons;
  const auto ask_for = [&](const io::data_group& group) {
    check_systems(group, members, output.notes);
    const roster heard = with_utterances_of(group.votes, members);
    listening_test test{heard, select, {options.budget.value_or(no_budget), options.seed}};
    test.resume(io::log_of(group, heard, options.expire_to, options.seed));
    for (const comparison_result& c : test.selector().verdicts(test.state())) {
      named_cells cells = labelled_group{group, data.by}.row();
      cells.insert(cells.end(), {{"name", members.systems[c.system]},
                                 {"verdict", word_of(c.verdict)},
                                 {"votes", c.votes},
                                 {"votes_to_go", c.votes_to_go}});
      verdicts.add(std::move(cells));
    }
    std::size_t count = 0;
    for (; count < options.count; ++count) {
      const auto asked = test.ask();
      if (!asked) break;
      batch.add(group.name, *asked);
    }
    const auto [status, reason] = batch_status(test, count == options.count);
    statuses.insert(status);
    reasons.emplace(to_string(count == options.count ? test_status::running : test.status()));
    labelled_group{group, data.by}
        .into(output.notes)
        .push_back({"status", status + ": " + reason +
                                  fmt::format(" ({}, {} so far)", counted(count, "new trial"),
                                              counted(test.state().votes(), "vote"))});
  };
  for (const io::data_group& group : data.groups) ask_for(group);
  if (data.groups.empty()) ask_for({});
  if (design) output.tables.emplace_back("verdicts", std::move(verdicts));
  output.tables.emplace_back("trials", batch.finish());
  output.fields = {{"status", statuses.contains("open") ? "open" : *statuses.rbegin()},
                   {"test_status", listed({reasons.begin(), reasons.end()})}};
  return output;
}

}  // namespace prefrank::workflow
