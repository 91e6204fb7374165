// A pattern such as "{system}/{utterance}.wav", which takes a file's name or a heading apart.
//
// A part in braces stands for any text with no slash, and so does *. The rest must be there as it
// is, in any letter case. Folders in front make no difference. Where a name could be split in two
// ways, a part marked as in {utterance+} takes all that it can; with no such part, that is an
// error.
#pragma once

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "prefrank/core/error.hpp"
#include "prefrank/io/text.hpp"

namespace prefrank::io::detail {

class name_pattern {
 public:
  using values = std::vector<std::string>;  // One for each of names().

  /// Throws input_error for a pattern that is not well formed.
  explicit name_pattern(std::string_view text) {
    const auto need = [&](bool holds, const std::string& rule) {
      if (!holds) throw input_error(option_named("pattern") + " " + in_quotes(text) + " " + rule);
    };
    const std::string whole = as_typed(text);
    for (std::string_view rest = whole; !rest.empty();) {
      if (rest[0] != '{' && rest[0] != '*') {
        (parts_.empty() ? start_ : parts_.back().after) += rest[0];
        rest.remove_prefix(1);
        continue;
      }
      const std::size_t end = rest[0] == '*' ? 0 : rest.find('}');
      need(end != std::string_view::npos, "has a { with no }");
      need(parts_.empty() || !parts_.back().after.empty(),
           "has two parts with nothing between them");
      std::string name = end == 0 ? "" : keyword(rest.substr(1, end - 1));
      const bool greedy = name.ends_with('+');
      if (greedy) name.pop_back();
      need(std::ranges::count(names_, name) == 0, "has {" + name + "} twice");
      if (!name.empty()) names_.push_back(name);
      parts_.push_back({!name.empty(), greedy});
      rest.remove_prefix(end + 1);
    }
    need(!names_.empty(), "has no part such as {system} or {utterance}");
  }

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] bool has(std::string_view name) const {
    return std::ranges::count(names_, name) > 0;
  }

  /// Nothing if it does not fit. Throws input_error if it fits in several ways.
  [[nodiscard]] std::optional<values> match(std::string_view name) const {
    const std::string text = as_typed(name);
    search found{text};
    for (std::size_t at = 0; at < text.size() && !found.best; ++at)
      if ((at == 0 || text[at - 1] == '/') && fits(text, at, start_))
        extend(found, 0, at + start_.size(), 0);
    if (found.steps > most_steps)
      throw input_error(in_quotes(name) + " is too long for " + option_named("pattern"));
    if (found.rival)
      throw input_error(
          in_quotes(name) + " fits " + option_named("pattern") + " in two ways, with " + names_[0] +
          " " + in_quotes(found.best.value_or(values{""})[0]) + " or " +
          in_quotes((*found.rival)[0]) +
          "; add + to the part that may hold the separator, as in {" + names_.back() + "+}");
    return found.best;
  }

 private:
  static constexpr std::size_t most_steps = 100'000;

  struct part {
    bool named = false;
    bool greedy = false;
    std::string after{};
  };
  struct search {
    std::string_view text;
    std::vector<std::string_view> taken{};
    std::optional<values> best{};
    std::optional<values> rival{};
    std::size_t best_length = 0;  // Of the greedy parts.
    std::size_t steps = 0;
  };

  /// Windows has its own slash, and editors turn a hyphen between spaces into a dash.
  static std::string as_typed(std::string_view name) {
    std::string text = boost::replace_all_copy(plain_name(name), " \u2013 ", " - ");
    std::ranges::replace(text, '\\', '/');
    return text;
  }

  static bool fits(std::string_view text, std::size_t at, std::string_view literal) {
    return equal_but_for_case(text.substr(at, literal.size()), literal);
  }

  // NOLINTNEXTLINE(misc-no-recursion): one level for each part.
  void extend(search& s, std::size_t k, std::size_t at, std::size_t greedy_length) const {
    if (k == parts_.size()) {
      if (at == s.text.size()) keep(s, greedy_length);
      return;
    }
    const part& own = parts_[k];
    for (std::size_t end = at + (own.named ? 1 : 0);
         end <= s.text.size() && ++s.steps <= most_steps; ++end) {
      if (end > at && s.text[end - 1] == '/') return;
      if (!fits(s.text, end, own.after)) continue;
      if (own.named) s.taken.push_back(trimmed(s.text.substr(at, end - at)));
      extend(s, k + 1, end + own.after.size(), greedy_length + (own.greedy ? end - at : 0));
      if (own.named) s.taken.pop_back();
    }
  }

  static void keep(search& s, std::size_t greedy_length) {
    const values found(s.taken.begin(), s.taken.end());
    if (!s.best || greedy_length > s.best_length) {
      s.best = found;
      s.best_length = greedy_length;
      s.rival.reset();
    } else if (greedy_length == s.best_length && found != *s.best) {
      s.rival = found;
    }
  }

  std::string start_;
  std::vector<part> parts_;
  std::vector<std::string> names_;
};

}  // namespace prefrank::io::detail
