// What a test against a baseline is to decide. Its batches and exports carry this in a column, so
// that a ranking of its votes reaches the same verdicts.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "prefrank/core/words.hpp"
#include "prefrank/io/columns.hpp"
#include "prefrank/io/parse_number.hpp"
#include "prefrank/select/against_baseline.hpp"
#include "prefrank/workflow/job.hpp"

namespace prefrank::workflow {

struct baseline_design {
  std::string baseline;
  comparison_design each{};

  static std::string column() { return std::string(io::headers_for(io::role::design).front()); }

  [[nodiscard]] std::string text() const {
    return fmt::format("win_chance={} power={} comparisons={} baseline={}", each.win_chance,
                       each.power, each.comparisons, baseline);
  }

  /// Nothing for no text. Throws input_error for text that text() could not have written.
  static std::optional<baseline_design> from_text(const std::string& text) {
    if (text.empty()) return std::nullopt;
    std::string_view rest = text;
    const auto damaged = [&](const std::string& cause = "") {
      return input_error("the column " + column() + " is damaged: " + io::in_quotes(text) + cause);
    };
    const auto skip = [&](std::string_view key) {
      if (!rest.starts_with(key)) throw damaged();
      rest.remove_prefix(key.size());
    };
    const auto number = [&](std::string_view key) {
      skip(key);
      const std::string_view word = rest.substr(0, rest.find(' '));
      rest.remove_prefix(word.size());
      const auto value = io::to_number(word);
      if (!value || *value < 0 || *value > 1e6) throw damaged();
      return *value;
    };
    const comparison_design each{number("win_chance="), number(" power="),
                                 static_cast<std::size_t>(number(" comparisons="))};
    skip(" baseline=");
    try {
      each.check();
    } catch (const std::invalid_argument& error) {
      throw damaged(std::string("; ") + error.what());
    }
    return baseline_design{std::string(rest), each};
  }

  /// Throws input_error unless the systems fit the design.
  [[nodiscard]] against_baseline<> selector_for(const name_table& systems) const {
    detail::check_baseline(baseline, systems);
    if (systems.size() - 1 > each.comparisons)
      throw input_error(fmt::format(
          "the test was designed for {} systems, and now there are {}; adding one would break its "
          "error rate, so give that system a test of its own",
          each.comparisons + 1, systems.size()));
    return {systems.id(baseline), triangular_rule{each}};
  }
};

/// "new is better, old is undecided (about 300 votes to go)".
inline std::string verdicts_in_words(const std::vector<comparison_result>& verdicts,
                                     const name_table& systems) {
  std::vector<std::string> parts;
  parts.reserve(verdicts.size());
  for (const comparison_result& c : verdicts)
    parts.push_back(
        systems[c.system] + (c.verdict == verdict::no_difference ? " shows " : " is ") +
        word_of(c.verdict) +
        (c.votes_to_go > 0 ? fmt::format(" (about {} votes to go)", c.votes_to_go) : ""));
  return detail::listed(parts);
}

}  // namespace prefrank::workflow
