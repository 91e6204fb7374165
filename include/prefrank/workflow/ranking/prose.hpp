// A ranking in words: its answer, and a paragraph of methods that a paper can quote.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "prefrank/workflow/ranking/paper_tables.hpp"

namespace prefrank::workflow {

namespace detail {

/// "a, b and c", or "a, b, c, d and 9 more".
inline std::string in_a_sentence(std::vector<std::string> items, const std::string& joint = "and") {
  constexpr std::size_t most = 5;
  if (items.size() < 2 || items.size() > most) return listed(items, most - 1);
  const std::string last = std::move(items.back());
  items.pop_back();
  return listed(items) + ' ' + joint + ' ' + last;
}

/// "(win chance 62%, 95% interval 57-67%; p = 0.003)".
inline std::string evidence_in_words(const group_findings& found, const difference& d) {
  std::string size;
  if (found.rated() && found.noted("uneven_listeners") == nullptr) {
    const int decimals = decimals_of_means(found);
    size = "mean " + figure(found.means[d.a].estimate, decimals) + " against " +
           figure(found.means[d.b].estimate, decimals);
  } else if (!std::isnan(d.win_chance_lower)) {
    size = fmt::format("win chance {:.0f}%, 95% interval {:.0f}\u2013{:.0f}%", 100 * d.win_chance,
                       100 * d.win_chance_lower, 100 * d.win_chance_upper);
  }
  if (const std::string p = p_text(found, d); !p.empty())
    size += (size.empty() ? "" : "; ") + (d.adjusted_p < 0.001 ? "p < 0.001" : "p = " + p);
  return size.empty() ? "" : " (" + size + ")";
}

inline verdict verdict_of(const group_findings& found, const difference& d) {
  if (found.design && d.b == found.baseline) return found.verdicts[d.a].verdict;
  if (!d.differs()) return verdict::undecided;
  return d.gap.estimate > 0 ? verdict::better : verdict::worse;
}

/// What follows the names, of one system or of several.
inline std::string claim_in_words(const group_findings& found, verdict given, bool one,
                                  const std::string& other) {
  const std::string is = one ? " is " : " are ";
  if (given == verdict::undecided)
    return is + (found.design ? "undecided against " : "not shown to differ from ") + other;
  if (given == verdict::no_difference && found.design)
    return fmt::format(" {} no difference from {} as large as a {:g}% win chance",
                       one ? "shows" : "show", other, 100 * found.design->each.win_chance);
  return is + word_of(given) + " than " + other;
}

/// Of `gaps`, which all have the same second system.
inline std::string comparisons_in_words(const group_findings& found, std::vector<difference> gaps) {
  std::erase_if(gaps, [](const difference& d) { return d.a == d.b; });
  std::vector<std::string> apart;
  for (const difference& d : gaps)
    if (std::isnan(d.gap.estimate)) apart.push_back(found.name(d.a));
  std::erase_if(gaps, [](const difference& d) { return std::isnan(d.gap.estimate); });
  if (gaps.empty()) return "No system was compared with the baseline.";
  std::ranges::sort(
      gaps, {}, [&](const difference& d) { return std::pair{-d.gap.estimate, found.name(d.a)}; });
  constexpr std::size_t most_with_figures = 3;
  const std::string& other = found.name(gaps[0].b);
  std::string text;
  for (const verdict wanted :
       {verdict::better, verdict::worse, verdict::no_difference, verdict::undecided}) {
    std::vector<std::string> names;
    std::string figures;
    for (const difference& d : gaps) {
      if (verdict_of(found, d) != wanted) continue;
      figures = gaps.size() <= most_with_figures ? evidence_in_words(found, d) : "";
      names.push_back(found.name(d.a) + figures);
    }
    if (names.empty()) continue;
    const bool one = names.size() == 1;
    if (names.size() == gaps.size() && gaps.size() > most_with_figures)
      names = {"All " + counted(gaps.size(), "other system")};
    const std::string claim = claim_in_words(found, wanted, one, other);
    text +=
        (text.empty() ? "" : "; ") + (one ? names[0].insert(names[0].size() - figures.size(), claim)
                                          : in_a_sentence(names) + claim);
  }
  return text + "." +
         (apart.empty()
              ? ""
              : " No comparison joins " + in_a_sentence(apart, "or") + " to " + other + ".");
}

/// Each system's gap to the one that is in every pair, if there is one, as the test of all pairs
/// has it.
inline std::vector<difference> gaps_to_reference(const group_findings& found) {
  std::vector<difference> gaps;
  if (!share_second_system(found.preferences)) return gaps;
  const system_id reference = found.preferences[0].b;
  for (const difference& d : found.pairs) {
    if (d.a != reference && d.b != reference) continue;
    gaps.push_back(found.assessed.compare(d.a + d.b - reference, reference));
    gaps.back().adjusted_p = d.adjusted_p;
  }
  return gaps;
}

inline std::string leader_in_words(const group_findings& found) {
  const ranking& ranked = found.ranked();
  const system_id best = ranked.order().front();
  const auto count =
      static_cast<std::size_t>(std::ranges::count(ranked.component, ranked.component[best]));
  if (count < 2) return "No two systems were compared.";
  std::string text =
      found.name(best) +
      (ranked.ranks()[ranked.order()[1]] == 1 ? " shares first place among " : " ranks first of ") +
      counted(count, "system");
  if (count < ranked.scores.size())
    text +=
        fmt::format(" (no comparison joins them to the other {})", ranked.scores.size() - count);
  if (!found.assessed.has_intervals()) return text + ". There are no tests.";
  std::vector<std::string> rivals;
  for (const difference& d : found.pairs)
    if (d.a == best && !d.differs()) rivals.push_back(found.name(d.b));
  for (const system_id i : found.pairs.empty() ? ranked.order() : std::vector<system_id>{})
    if (i != best && ranked.component[i] == ranked.component[best] &&
        found.rank_bounds[i].lower <= found.rank_bounds[best].upper)
      rivals.push_back(found.name(i));
  if (rivals.empty()) return text + ", and is better than all the others.";
  return text + ", but is not shown to be better than " + in_a_sentence(rivals, "or") + ".";
}

inline std::string data_in_words(const group_findings& found) {
  std::string noun = found.graded ? "graded comparison" : "preference vote";
  if (found.rated()) noun = "rating";
  if (found.answers != 1) noun += 's';
  std::string text = fmt::format("We collected {:.0f} {} of {}", found.answers, noun,
                                 counted(found.ranked().scores.size(), "system"));
  if (found.listeners > 0) text += " from " + counted(found.listeners, "listener");
  if (found.utterances > 0) text += " on " + counted(found.utterances, "utterance");
  return text + ". ";
}

inline std::string model_in_words(const group_findings& found) {
  std::string model = "the model '" + found.model + "'";
  if (found.model == "btl") model = "a Bradley\u2013Terry model";
  if (found.model == "thurstone") model = "Thurstone's Case V model";
  if (found.model == "wins") model = "the number of wins";
  if (found.model == "differential") model = "the number of wins less losses";
  std::string text;
  if (const note* const pairing = found.noted("pairing"))
    text = "The " + pairing->text.str() + ", and the higher one counts as a win. ";
  if (found.noted("uneven_listeners") != nullptr)
    text +=
        "Listeners did not rate all systems equally often, which can sway the means but not the "
        "scores. ";
  text += "Scores come from " + model;
  const auto& parameters = found.assessed.parameters;
  const bool position = !parameters.empty() && parameters.back().name == position_effect;
  if (parameters.size() > (position ? 1U : 0U) || found.noted("grades_fitted") != nullptr) {
    text += ", with a threshold between each two answers (a cumulative-link model)";
  } else if (found.rated() ||
             std::ranges::any_of(found.preferences, [](auto& p) { return p.ties > 0; })) {
    text += ", with a tie as half a win";
  }
  if (position) text += ", and with an effect for the clip that played first";
  if (found.noted("prior") != nullptr)
    text += ". Earlier scores guided them, but not the intervals or tests";
  return text + ". ";
}

inline std::string tests_in_words(const group_findings& found, const rank_options& options) {
  if (!found.assessed.has_intervals()) return "";
  std::vector<std::string> effects;
  if (options.cluster && found.listeners > 1) effects.emplace_back("listeners");
  if (options.cluster && found.utterances > 1) effects.emplace_back("utterances");
  std::string text = "The 95% intervals treat the answers as independent";
  if (!effects.empty())
    text = "The 95% intervals treat " + in_a_sentence(effects) + " as " +
           (effects.size() > 1 ? "crossed " : "") +
           "random effects, with Satterthwaite's degrees of freedom";
  text += found.noted("bootstrap") != nullptr ? ", and come from a bootstrap. " : ". ";
  if (found.design) return text;
  const auto& family = found.baseline ? found.gaps : found.pairs;
  const auto tests = static_cast<std::size_t>(
      std::ranges::count_if(family, [](const difference& d) { return !std::isnan(d.p); }));
  if (tests == 0) return text;
  if (tests == 1) return text + "The test is two-sided, at the 5% level. ";
  return text + "Tests are two-sided at the 5% level, with Holm's correction for " +
         counted(tests, "comparison") +
         (found.baseline ? " with " + found.name(*found.baseline) : "") + ". ";
}

inline std::string design_in_words(const group_findings& found) {
  if (!found.design) return "";
  const comparison_design& each = found.design->each;
  return fmt::format(
      "Each comparison with {} was a sequential test (a double triangular test){}, planned for "
      "{:g}% power at "
      "a win chance of {:g}%, with a two-sided error rate of 5% over all looks and {}. {}",
      found.design->baseline, found.graded ? " on the grades' signs" : "", 100 * each.power,
      100 * each.win_chance, counted(each.comparisons, "comparison"),
      found.undecided() > 0
          ? fmt::format("Of these, {} had not reached a verdict. ", found.undecided())
          : "");
}

}  // namespace detail

inline std::string answer_in_words(const group_findings& found) {
  std::vector<difference> gaps = found.baseline ? found.gaps : detail::gaps_to_reference(found);
  if (gaps.empty() && found.ranked().scores.size() == 2) gaps = found.pairs;
  return found.prefix + (gaps.empty() || !(found.assessed.has_intervals() || found.design)
                             ? detail::leader_in_words(found)
                             : detail::comparisons_in_words(found, std::move(gaps)));
}

inline std::string methods_in_words(const group_findings& found, const rank_options& options) {
  return found.prefix + detail::data_in_words(found) + detail::model_in_words(found) +
         detail::tests_in_words(found, options) + detail::design_in_words(found) +
         "The analysis used prefrank.";
}

}  // namespace prefrank::workflow
