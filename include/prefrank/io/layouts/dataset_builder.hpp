// The groups of a dataset while its files are being read.
#pragma once

#include <algorithm>
#include <deque>
#include <string>
#include <utility>

#include "prefrank/io/layouts/scale_check.hpp"
#include "prefrank/io/layouts/vote_collector.hpp"

namespace prefrank::io::detail {

class dataset_builder {
 public:
  struct part {
    data_group& data;
    vote_collector collector;
    system_namer namer{};
    scale_check scale{};
  };

  explicit dataset_builder(const read_options& options)
      : options_(options), rating_options_(options), result_{.by = options.by} {
    const auto utterance = options.columns.find(role::utterance);
    across_utterances_ = utterance != options.columns.end() && utterance->second == "none";
    if (across_utterances_) rating_options_.columns.erase(role::utterance);
  }

  [[nodiscard]] const read_options& options() const { return options_; }
  /// Ratings that are compared across utterances still name them, for their intervals.
  [[nodiscard]] const read_options& rating_options() const { return rating_options_; }
  std::vector<note>& notes() { return result_.notes; }

  void expect(data_kind kind, const row_source& file) {
    if (!result_.sources.empty() && kind != result_.kind)
      file.fail("votes and ratings cannot be read together");
    result_.kind = kind;
  }

  /// The group of the cursor's row.
  part& group_of(const table_cursor& cursor) {
    if (options_.by.empty() && !parts_.empty()) return parts_.front();
    const std::string_view name = cursor.group();
    const std::uint32_t id = name.empty() ? names_.add(name) : cursor.id_of(name, names_);
    if (id == parts_.size()) {
      data_group& data = result_.groups.emplace_back(data_group{std::string(name)});
      data.ratings.across_utterances = across_utterances_;
      parts_.push_back({data, vote_collector{data}});
    }
    return parts_[id];
  }

  /// A live study's export has several questions on one trial, which must never be pooled.
  void keep_questions_apart(const header_row& header) {
    if (!options_.by.empty() || !find_column(header, "question") || !find_column(header, "steers"))
      return;
    if (!parts_.empty())
      throw input_error("only some of the tables have several questions; rank them apart");
    result_.by = options_.by = "question";
  }

  void leave_out_trial(std::string_view id) { add_optional(result_.trials_left_out, id); }

  void end_file(const table_cursor& cursor) {
    cursor.add_notes(result_.notes);
    const auto& missing = cursor.missing_columns();
    if (result_.sources.empty()) never_seen_ = missing;
    std::erase_if(never_seen_, [&](const std::string& name) {
      return std::count(missing.begin(), missing.end(), name) == 0;
    });
    result_.sources.push_back(cursor.file_name());
  }

  dataset finish() {
    if (!never_seen_.empty())
      throw input_error(result_.sources.back() + ": there is no column " +
                        in_quotes(never_seen_[0]) + " to exclude by");
    for (part& p : parts_) {
      p.collector.finish(result_.trials_left_out, result_.notes);
      // One number for each system is a summary or a prediction, which may be on any scale.
      if (!options_.any_score && p.data.ratings.rows.size() > p.data.ratings.systems.size())
        p.scale.refuse_outliers();
    }
    std::sort(result_.groups.begin(), result_.groups.end(),
              [](const data_group& x, const data_group& y) { return x.name < y.name; });
    return std::move(result_);
  }

 private:
  read_options options_;
  read_options rating_options_;
  bool across_utterances_ = false;
  dataset result_;
  name_table names_;
  std::deque<part> parts_;
  std::vector<std::string> never_seen_;  // Columns to exclude by that no file has.
};

}  // namespace prefrank::io::detail
