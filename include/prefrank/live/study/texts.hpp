// Every text on the listener's page. A study may replace any. The page fills in {number} and
// {total}.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "prefrank/live/study/description.hpp"

namespace prefrank::live {

inline const std::map<std::string, std::string>& usual_texts() {
  static const std::map<std::string, std::string> texts{
      {"title", "Listening test"},
      {"needs_javascript", "This test needs JavaScript."},
      {"preview", "This is a preview. Nothing is recorded."},
      {"consent_title", "Your consent"},
      {"agree", "I agree"},
      {"decline", "I do not agree"},
      {"survey_title", "About you"},
      {"continue", "Continue"},
      {"overview",
       "You will hear up to {total} pairs of short clips, A and B. Listen to every clip to the "
       "end, as often as you like, and then answer:"},
      {"volume_title", "Volume check"},
      {"volume",
       "Find a quiet place, and use headphones if you can. Start with the volume low, play the "
       "sample, and set a comfortable level. Please keep it there."},
      {"play_sample", "Play the sample"},
      {"start", "Start the test"},
      {"headphones_count", "Headphone check {number} of {total}"},
      {"headphones_question",
       "Put on headphones. You will hear three tones. Which is the quietest?"},
      {"play_tones", "Play the tones"},
      {"tone", "Tone {number}"},
      {"practice_count", "Practice pair {number} of {total}. It does not count."},
      {"count", "Pair {number} of at most {total}"},
      {"play_reference", "Play the reference"},
      {"play_a", "Play A"},
      {"play_b", "Play B"},
      {"choose_a", "I choose A"},
      {"choose_b", "I choose B"},
      {"no_preference", "No preference"},
      {"loading", "Loading\u2026"},
      {"listen", "Listen to every clip to the end."},
      {"choose", "Now choose, or listen again."},
      {"wait_title", "One moment"},
      {"wait", "The next pair depends on other listeners' answers. Please keep this page open."},
      {"end_title", "Thank you"},
      {"completed", "The test is over for you."},
      {"failed_checks",
       "The test is over for you. Too many of the attention checks were missed, so we cannot use "
       "your answers."},
      {"screened_out", "This study does not fit you or your equipment, so it ends here."},
      {"no_consent", "You did not agree to take part, so the study ends here."},
      {"too_late", "This test already has all the answers that it needs. We are sorry."},
      {"code", "Copy this code to the page that sent you here:"},
      {"return", "Return to the page that sent you here"},
      {"another", "Start again for another person"},
      {"busy", "The server is busy. Trying again; please keep this page open."},
      {"offline", "The connection was lost. Trying again; please keep this page open."},
      {"no_sound", "This browser cannot play the sound."},
      {"refused", "This link does not work. Please open it again from the study's page."},
  };
  return texts;
}

inline std::map<std::string, std::string> texts_of(const study_description& study) {
  std::map<std::string, std::string> texts = study.texts;
  texts.insert(usual_texts().begin(), usual_texts().end());
  return texts;
}

/// The names of the texts that a study in another language has left in English.
inline std::vector<std::string> untranslated_texts(const study_description& study) {
  std::vector<std::string> names;
  if (study.language == "en" || study.language.starts_with("en-")) return names;
  for (const auto& [name, text] : usual_texts())
    if (!study.texts.contains(name)) names.push_back(name);
  return names;
}

}  // namespace prefrank::live
