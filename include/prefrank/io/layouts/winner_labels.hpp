// Reads the winner column, which holds either sides (a, left, model_a, ...) or systems' names.
//
// With systems named A and B, "A" in the row "B,A,A" can be read both ways. Such rows wait until
// the end of the file, where the other rows show which form it uses.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "prefrank/core/vote.hpp"
#include "prefrank/io/table_cursor.hpp"

namespace prefrank::io::detail {

/// The label that our own tables use.
inline std::string label_of(outcome result) {
  return std::array{"b", "tie", "a"}.at(static_cast<std::size_t>(2 * share_of_a(result)));
}

class winner_labels {
 public:
  struct reading {
    outcome result;  // Taken as a side, where that is possible.
    bool ambiguous = false;
  };

  winner_labels(const table_cursor& cursor, const read_options& options) : form_(options.winners) {
    const auto add = [&](const auto& labels, outcome result) {
      for (const auto& label : labels)
        if (words_.add(keyword(label)) == meanings_.size()) meanings_.push_back(result);
    };
    add(options.a_labels, outcome::a);
    add(options.b_labels, outcome::b);
    add(options.tie_labels, outcome::tie);
    using list = std::initializer_list<std::string_view>;
    const auto header = [&](role r) {
      return cursor.has(r) ? std::string_view(cursor.header()[cursor.column(r)])
                           : headers_for(r).front();
    };
    if (const known_layout* const layout = cursor.layout();
        layout != nullptr && !layout->a_b_tie.empty()) {
      for (std::size_t k = 0; const outcome result : {outcome::a, outcome::b, outcome::tie})
        add(list{layout->a_b_tie.at(k++)}, result);
      prefer(winner_form::sides);
    }
    is_share_ = keyword(header(role::winner)).ends_with("is_a_selected");
    if (is_share_) {
      add(list{"1", "1.0", "true", "yes"}, outcome::a);
      add(list{"0", "0.0", "false", "no"}, outcome::b);
      add(list{"0.5"}, outcome::tie);
    }
    if (is_share_ || !options.a_labels.empty()) prefer(winner_form::sides);
    add(list{"a", "left", "model_a", header(role::system_a)}, outcome::a);
    add(list{"b", "right", "model_b", header(role::system_b)}, outcome::b);
    add(list{"tie", "draw", "equal", "same", "no preference", "tie (bothbad)", "both_bad"},
        outcome::tie);
  }

  /// A soft outcome: a's share of the vote, where the column holds that and it is no plain label.
  std::optional<double> soft_share(const table_cursor& cursor) {
    if (!is_share_ || side(cursor.cell(role::winner))) return std::nullopt;
    const double share = cursor.number(cursor.column(role::winner));
    if (share < 0 || share > 1)
      cursor.fail(cursor.describe(cursor.column(role::winner)) + " is not a share from 0 to 1");
    return share;
  }

  reading read(const table_cursor& cursor) {
    const std::string_view label = cursor.cell(role::winner);
    const std::optional<outcome> as_side = side(label);
    if (as_side && (form_ == winner_form::sides || *as_side == outcome::tie)) return {*as_side};
    std::optional<outcome> as_name;
    if (form_ != winner_form::sides) as_name = name(cursor, label);
    if (as_name && (form_ == winner_form::names || !as_side)) {
      names_seen_ = true;
      return {*as_name};
    }
    if (!as_side || form_ == winner_form::names)
      cursor.fail(cursor.describe(cursor.column(role::winner)) +
                  " is not a, b, tie or one of the row's systems; give its meaning with " +
                  option_named("a_label") + ", " + option_named("b_label") + " or " +
                  option_named("tie_label") + ", or drop such rows with " +
                  option_named("exclude"));
    if (!as_name) sides_seen_ = true;
    if (!as_name || as_name == as_side) return {*as_side};
    if (doubt_.empty())
      doubt_ = fmt::format("{}, line {}: the winner {} could be a side or a system's name",
                           cursor.file_name(), cursor.line(), in_quotes(label));
    ours_ = ours_ && (label == "a" || label == "b");
    return {*as_side, true};
  }

  /// After the last row: whether the ambiguous labels were names, and so need flipping.
  [[nodiscard]] bool ambiguous_are_names() const {
    if (doubt_.empty()) return false;
    if (names_seen_ != sides_seen_) return names_seen_;
    if (ours_ && !names_seen_) return false;
    throw input_error(doubt_ + "; pass " + option_named("winners", "sides") + " or " +
                      option_named("winners", "names"));
  }

 private:
  void prefer(winner_form form) {
    if (form_ == winner_form::detect) form_ = form;
  }

  /// Remembers each spelling, so that few labels are ever normalised.
  std::optional<outcome> side(std::string_view label) {
    const std::uint32_t id = spellings_.add(label);
    if (id == spelled_.size()) {
      const auto word = words_.find(keyword(label));
      spelled_.push_back(word ? std::optional{meanings_[*word]} : std::nullopt);
    }
    return spelled_[id];
  }

  static std::optional<outcome> name(const table_cursor& cursor, std::string_view label) {
    if (cursor.options().same_value(label, cursor.cell(role::system_a))) return outcome::a;
    if (cursor.options().same_value(label, cursor.cell(role::system_b))) return outcome::b;
    return std::nullopt;
  }

  winner_form form_;
  bool is_share_ = false;
  name_table words_;
  std::vector<outcome> meanings_;
  name_table spellings_;
  std::vector<std::optional<outcome>> spelled_;
  bool names_seen_ = false;
  bool sides_seen_ = false;
  bool ours_ = true;  // Every ambiguous label was exactly "a" or "b", which our layout defines.
  std::string doubt_;
};

}  // namespace prefrank::io::detail
