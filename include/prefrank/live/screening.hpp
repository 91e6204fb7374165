// The rules that need no state of the test: who may take part, what their page shows, and which
// answers are well formed.
#pragma once

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "prefrank/live/headphones.hpp"
#include "prefrank/live/ledger.hpp"
#include "prefrank/live/question_clips.hpp"
#include "prefrank/live/test_settings.hpp"
#include "prefrank/live/turn.hpp"

namespace prefrank::live {

inline constexpr std::size_t most_typed_bytes = 600;

/// The form that the listener has yet to fill in. One who is already voting is asked no more.
inline std::optional<step> open_form(const listener& who, const study_description& study) {
  if (who.votes > 0) return std::nullopt;
  if (!study.consent.empty() && !who.consent) return step::consent;
  if (!study.survey.empty() && !who.survey) return step::survey;
  return std::nullopt;
}

/// The ending of a listener who must not go on to the trials.
inline std::optional<ending> turned_away(const listener& who, const study_description& study) {
  if (who.votes > 0) return std::nullopt;
  if (who.consent == false) return ending::no_consent;
  if (who.survey_refused) return ending::screened_out;
  if (who.tones >= study.headphone_trials && who.tones_right < study.headphone_pass)
    return ending::screened_out;
  return std::nullopt;
}

/// By the question's name. `given` has an option's position, or typed text, for each. Throws
/// refusal.
inline std::map<std::string, std::string> survey_answers(const nlohmann::json& given,
                                                         const study_description& study) {
  if (!given.is_array() || given.size() != study.survey.size())
    throw refusal(400, "The request needs a list 'answers', with one for each question.");
  std::map<std::string, std::string> answers;
  for (std::size_t k = 0; const survey_question& q : study.survey) {
    const nlohmann::json& own = given[k++];
    if (q.options.empty() && own.is_string() && own.get<std::string>().size() <= most_typed_bytes) {
      answers[q.name] = own.get<std::string>();
    } else if (own.is_number_unsigned() && own.get<std::size_t>() < q.options.size()) {
      answers[q.name] = q.options[own.get<std::size_t>()];
    } else {
      throw refusal(
          400, "An answer must be an option's position, or a short text where there are none.");
    }
  }
  return answers;
}

inline bool is_accepted(const std::map<std::string, std::string>& answers,
                        const study_description& study) {
  return std::ranges::all_of(study.survey, [&](const survey_question& q) {
    return q.accept.empty() || std::ranges::count(q.accept, answers.at(q.name)) > 0;
  });
}

/// The entry for a listener's grades, or for the number of the quietest tone. Throws refusal.
inline entry answer_entry(const entry& asked, const std::vector<std::int64_t>& grades,
                          const test_settings& settings) {
  entry given{entry_kind::answer};
  if (asked.kind == entry_kind::tones) {
    if (grades.size() != 1 || grades[0] < 1 || grades[0] > headphone_tones::count)
      throw refusal(400, "The answer must be the number of a tone.");
    given.result = graded(static_cast<int>(grades[0]));
    return given;
  }
  const std::vector<trial_question> questions = settings.questions();
  if (grades.size() != questions.size()) throw refusal(400, "Every question needs one answer.");
  for (std::size_t k = 0; k < grades.size(); ++k)
    if (!questions[k].allows(grades[k]))
      throw refusal(400, grades[k] == 0 ? "This test needs a preference."
                                        : "That grade is not on the scale.");
  given.result = graded(static_cast<int>(grades[settings.steering()]));
  if (grades.size() > 1) given.text = nlohmann::json(grades).dump();
  return given;
}

inline turn trial_turn(const question& q, const listener& who, const test_settings& settings,
                       const roster& members) {
  turn own{step::trial,
           q.asked.text,
           stage::test,
           who.votes + who.checks,
           settings.trials + settings.checks,
           sentence_of(q.asked, settings.study, members)};
  if (q.asked.kind == entry_kind::tones)
    std::tie(own.part, own.done, own.total) =
        std::tuple{stage::headphones, who.tones, settings.study.headphone_trials};
  if (q.asked.kind == entry_kind::practice)
    std::tie(own.part, own.done, own.total) =
        std::tuple{stage::practice, who.practice, settings.study.practice};
  return own;
}

}  // namespace prefrank::live
