// What the owner chooses for a live test. The database keeps it, by the names of the options, so a
// restart needs none of them.
#pragma once

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <vector>

#include "prefrank/core/math.hpp"
#include "prefrank/core/prior.hpp"
#include "prefrank/live/study/description.hpp"
#include "prefrank/workflow/scoring_model.hpp"
#include "prefrank/workflow/selector_choice.hpp"

namespace prefrank::live {

struct test_settings {
  std::string id{};  ///< Tells a browser one test from the next at the same address.
  std::vector<std::string> excluded{};
  std::string question = "Which clip has the better quality?";
  std::string instructions{};
  bool ties = false;
  bool match_levels = false;
  std::size_t trials = 40;  ///< For each listener, without the checks.
  std::size_t checks = 0;
  double expire = 300;  ///< Seconds.
  double patience = 60;
  std::string code{};  ///< For those who complete the test. Empty: each gets their own.
  std::optional<std::size_t> budget{};
  workflow::selector_choice selector{};  ///< One of your own must be given at every start.
  workflow::selector_options selecting{};
  workflow::scoring_model model{};  ///< For the owner's page, as is the next. Neither is stored.
  speller spell{};
  aligned_prior prior{};
  std::uint64_t seed = 1;
  study_description study{};
  std::string reference_hash{};  ///< Of the reference's clips. The server sets it, and the next.
  std::set<std::string> from_study_file{};  ///< The settings that the file last decided.

  [[nodiscard]] std::vector<trial_question> questions() const {
    if (!study.questions.empty()) return study.questions;
    return {{.name = "preference", .text = question, .ties = ties, .steers = true}};
  }

  /// The position of the question that chooses the pairs.
  [[nodiscard]] std::size_t steering() const {
    const auto found = std::ranges::find_if(study.questions, &trial_question::steers);
    return found == study.questions.end()
               ? 0
               : static_cast<std::size_t>(found - study.questions.begin());
  }

  [[nodiscard]] ending_page page_for(ending how) const {
    const auto own = study.endings.find(word_of(how));
    ending_page page = own == study.endings.end() ? ending_page{} : own->second;
    if (how == ending::completed && !code.empty()) page.code = code;
    return page;
  }
};

namespace detail {

using namespace prefrank::detail;

using nlohmann::json;

enum class change : std::uint8_t { any_time, before_consent, before_votes, with_selector };

inline void for_each_study_setting(auto& s, auto visit) {
  visit("questions", s.questions, change::before_votes);
  visit("reference", s.reference, change::before_votes);
  visit("sentences", s.sentences, change::any_time);
  visit("consent", s.consent, change::before_consent);
  visit("survey", s.survey, change::any_time);
  visit("headphone-trials", s.headphone_trials, change::any_time);
  visit("headphone-pass", s.headphone_pass, change::any_time);
  visit("practice", s.practice, change::any_time);
  visit("gold", s.gold, change::any_time);
  visit("flag-after", s.flag_after, change::any_time);
  visit("fail-after", s.fail_after, change::any_time);
  visit("outcomes", s.endings, change::any_time);
  visit("bonus-per-vote", s.bonus_per_vote, change::any_time);
  visit("language", s.language, change::any_time);
  visit("right-to-left", s.right_to_left, change::any_time);
  visit("texts", s.texts, change::any_time);
}

inline void for_each_setting(auto& s, auto visit) {
  for_each_study_setting(s.study, visit);
  visit("from-study-file", s.from_study_file, change::any_time);
  visit("reference-hash", s.reference_hash, change::any_time);
  visit("id", s.id, change::before_votes);
  visit("exclude", s.excluded, change::before_votes);
  visit("question", s.question, change::before_votes);
  visit("ties", s.ties, change::before_votes);
  visit("match-levels", s.match_levels, change::before_votes);
  visit("instructions", s.instructions, change::any_time);
  visit("trials", s.trials, change::any_time);
  visit("checks", s.checks, change::any_time);
  visit("expire", s.expire, change::any_time);
  visit("patience", s.patience, change::any_time);
  visit("code", s.code, change::any_time);
  visit("budget", s.budget, change::any_time);
  visit("seed", s.seed, change::any_time);
  visit("prior", s.prior.scores, change::any_time);
  visit("prior-components", s.prior.components, change::any_time);
  visit("selector", s.selector, change::any_time);
  visit("aim", s.selecting.aim, change::with_selector);
  visit("precision", s.selecting.precision, change::with_selector);
  visit("baseline", s.selecting.baseline, change::with_selector);
  visit("win-chance", s.selecting.win_chance, change::with_selector);
  visit("power", s.selecting.power, change::with_selector);
  visit("rule", s.selecting.rule, change::with_selector);
  visit("guarantee", s.selecting.guarantee, change::with_selector);
  visit("epsilon", s.selecting.epsilon, change::with_selector);
  visit("delta", s.selecting.delta, change::with_selector);
}

template <class T>
json written(const T& value) {
  if constexpr (worded<T>) {
    return word_of(value);
  } else {
    return value;
  }
}

inline json written(const workflow::selector_choice& chosen) { return chosen.name(); }
template <class T>
json written(const std::optional<T>& value) {
  return value ? json(*value) : json();
}

template <class T>
void read(const json& from, T& value) {
  if constexpr (worded<T>) {
    value = from_word<T>(from.get<std::string>());
  } else {
    from.get_to(value);
  }
}

/// Leaves a selector of that name as it is, since it may be a user's own.
inline void read(const json& from, workflow::selector_choice& chosen) {
  const auto name = from.get<std::string>();
  try {
    if (name != chosen.name()) chosen = from_word<workflow::selector_kind>(name);
  } catch (const input_error&) {
    throw input_error("the test was run with a program's own selector, " + io::in_quotes(name) +
                      "; go on with that program, or give " + option_named("selector"));
  }
}
template <class T>
void read(const json& from, std::optional<T>& value) {
  value = from.is_null() ? std::nullopt : std::optional(from.get<T>());
}
inline void read(const json& from, std::vector<double>& scores) {
  scores.clear();
  for (const json& x : from) scores.push_back(x.is_null() ? math::not_a_number : x.get<double>());
}

}  // namespace detail

/// Throws input_error for a value that a test cannot have.
inline void check_settings(const test_settings& s) {
  const auto need = [](bool holds, const message& rule) {
    if (!holds) throw input_error(rule);
  };
  need(!io::trimmed(s.question).empty(), option_named("question") + " is blank");
  need(s.code.empty() || !io::trimmed(s.code).empty(), option_named("code") + " is blank");
  need(s.expire >= 0.1 && s.expire <= 1e6 && s.patience >= 0 && s.patience <= 1e6,
       option_named("expire") + " takes 0.1 to 1000000 seconds, and " + option_named("patience") +
           " 0 to 1000000");
  need(std::isfinite(s.selecting.precision.value_or(0)),
       option_named("precision") + " must be finite");
  need(s.study.questions.empty() || (s.question == test_settings{}.question && !s.ties),
       "the study has questions of its own, and so takes no " + option_named("question") + " or " +
           option_named("ties"));
  workflow::check_selector_options({s.selector}, s.selecting);
}

inline std::string to_json_text(const test_settings& settings) try {
  nlohmann::json all;
  detail::for_each_setting(settings, [&](const char* flag, const auto& value, detail::change) {
    all[flag] = detail::written(value);
  });
  return all.dump();
} catch (const nlohmann::json::type_error&) {
  throw input_error("the question, the instructions and the code must be UTF-8 text");
}

/// What its votes must carry to be ranked by the test's own verdicts. Empty for other aims.
inline std::string design_text(const test_settings& settings, std::size_t systems) {
  const auto design = settings.selecting.design(systems);
  return design ? design->text() : "";
}

namespace detail {

/// A setting that the database predates has its default.
inline json parsed_settings(const std::string& stored) {
  json all = json::parse(stored);
  const json usual = json::parse(to_json_text({}));
  for (const auto& [name, value] : usual.items()) all.emplace(name, value);
  return all;
}

[[noreturn]] inline void fail_for_settings(const json::exception& error) {
  throw input_error(std::string("the database's settings are damaged: ") + error.what());
}

}  // namespace detail

/// All but the selector, which may be a program's own.
inline test_settings stored_settings(const std::string& stored) try {
  const nlohmann::json all = detail::parsed_settings(stored);
  test_settings settings;
  detail::for_each_setting(settings, [&](const std::string& name, auto& value, detail::change) {
    if (name != "selector") detail::read(all.at(name), value);
  });
  return settings;
} catch (const nlohmann::json::exception& error) {
  detail::fail_for_settings(error);
}

/// `settings`, with those of `more` that are named.
inline test_settings overlaid(test_settings settings, const test_settings& more,
                              const std::set<std::string>& names) {
  const auto all = nlohmann::json::parse(to_json_text(more));
  detail::for_each_setting(settings, [&](const std::string& name, auto& value, detail::change) {
    if (names.contains(name)) detail::read(all.at(name), value);
  });
  return settings;
}

/// The stored settings, with those that are `given` taken from `wanted`: by default all. A note
/// names each change. Throws input_error for one that would change what the votes so far mean.
inline test_settings resumed_settings(const std::string& stored, const test_settings& wanted,
                                      const std::optional<std::set<std::string>>& given,
                                      bool has_votes, bool has_consents,
                                      const note_sink& notes) try {
  using detail::change;
  using nlohmann::json;
  json before = detail::parsed_settings(stored);
  std::set<std::string> of_study;
  detail::for_each_study_setting(wanted.study,
                                 [&](const char* name, auto&, change) { of_study.insert(name); });
  const json now = json::parse(to_json_text(wanted));
  const auto is_given = [&](const std::string& name) {
    // The id never changes. The prior and the reference's clips are read only after this.
    return name != "id" && name != "reference-hash" && name != "from-study-file" &&
           !name.starts_with("prior") && (!given || given->contains(name));
  };
  const bool new_selector = is_given("selector") && now["selector"] != before.at("selector");
  test_settings merged = wanted;
  detail::for_each_setting(merged, [&](const std::string& name, auto& value, change allowed) {
    const bool changes = now[name] != before.at(name) &&
                         (is_given(name) || (allowed == change::with_selector && new_selector));
    const message option =
        of_study.contains(name) ? "the study's '" + name + "'" : option_named(io::keyword(name));
    if (changes && has_consents && allowed == change::before_consent)
      throw input_error(
          "listeners have agreed to the study's consent text, so it must stay as it is; a new test "
          "needs a new database");
    if (changes && has_votes && allowed == change::before_votes)
      throw input_error("the test has votes, so " + option + " must stay " +
                        (before[name].is_primitive() ? before[name].dump() : "as they were") +
                        "; a new test needs a new database");
    if (changes) notes.push_back({"setting_changed", option + " has changed since the last start"});
    detail::read(changes ? now[name] : before[name], value);
  });
  const auto design = [](const json& all) {
    return all.at("aim") == "baseline"
               ? json{all.at("baseline"), all.at("win-chance"), all.at("power")}
               : json();
  };
  if (has_votes && design(before) != design(json::parse(to_json_text(merged))))
    throw input_error("the test has votes, so its " + option_named("aim") + ", " +
                      option_named("baseline") + ", " + option_named("win_chance") + " and " +
                      option_named("power") +
                      " must stay as they are; a new test needs a new database");
  return merged;
} catch (const nlohmann::json::exception& error) {
  detail::fail_for_settings(error);
}

}  // namespace prefrank::live
