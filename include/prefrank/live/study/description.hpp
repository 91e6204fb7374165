// What a study has beyond a plain A/B test. docs/studies.md describes each part.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace prefrank::live {

/// How a listener's part ended. The database holds these numbers.
enum class ending : std::uint8_t { completed, failed_checks, screened_out, no_consent, too_late };
constexpr auto words_for(ending /*any*/) {
  return std::array{"completed", "failed_checks", "screened_out", "no_consent", "too_late"};
}

/// Asked of every pair of clips.
struct trial_question {
  std::string name{};
  std::string text{};
  bool ties = false;  ///< For a choice of A or B.
  std::vector<std::string>
      labels{};         ///< Of a graded scale, from A's end to B's. Empty for a choice.
  bool steers = false;  ///< Whether its answers choose the pairs. One question's do.

  [[nodiscard]] int top_grade() const {
    return labels.empty() ? 1 : static_cast<int>(labels.size() / 2);
  }
  [[nodiscard]] bool allows(std::int64_t grade) const {
    if (grade == 0) return labels.empty() ? ties : labels.size() % 2 == 1;
    return grade >= -top_grade() && grade <= top_grade();
  }
};

/// Asked once, before the trials.
struct survey_question {
  std::string name{};
  std::string text{};
  std::vector<std::string> options{};  ///< With none, the answer is typed.
  std::vector<std::string> accept{};   ///< If there are any, other answers screen the listener out.
};

/// A pair whose right answer the owner knows. The paths are absolute.
struct gold_pair {
  std::string better{};
  std::string worse{};
  std::string reference{};
  std::string sentence{};
};

struct ending_page {
  std::string code{};  ///< Empty: each listener gets their own, unless there is a link.
  std::string link{};
  double bonus = 0;
};

struct study_description {
  std::vector<trial_question>
      questions{};          ///< If there are none, the test's one question is asked.
  std::string reference{};  ///< A system that is played before A and B, and never compared.
  std::map<std::string, std::string> sentences{};  ///< By utterance.
  std::string consent{};
  std::vector<survey_question> survey{};
  std::size_t headphone_trials = 0;
  std::size_t headphone_pass = 0;
  std::size_t practice = 0;
  std::vector<gold_pair> gold{};
  std::size_t flag_after = 1;  ///< Missed checks, from which a listener's votes are left out.
  std::size_t fail_after = 2;  ///< And from which they end as failed. Prolific requires two.
  std::map<std::string, ending_page> endings{};  ///< By the ending's word.
  double bonus_per_vote = 0;
  std::string language = "en";
  bool right_to_left = false;
  std::map<std::string, std::string> texts{};  ///< Those that replace ours.
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(trial_question, name, text, ties, labels, steers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(survey_question, name, text, options, accept)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(gold_pair, better, worse, reference, sentence)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ending_page, code, link, bonus)

}  // namespace prefrank::live
