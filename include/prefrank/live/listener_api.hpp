// The JSON that the listener's page and the server exchange. docs/live.md lists it.
#pragma once

#include <chrono>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "prefrank/io/content_hash.hpp"
#include "prefrank/live/durable_test.hpp"
#include "prefrank/live/listener_page.hpp"
#include "prefrank/live/request.hpp"
#include "prefrank/live/study/texts.hpp"
#include "prefrank/report/html.hpp"

namespace prefrank::live::detail {

inline std::int64_t now() {
  using namespace std::chrono;
  return duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count();
}

inline response json_response(const json& body, int status = 200) {
  return {status, "application/json", body.dump()};
}

inline std::string field(const json& body, const std::string& name) {
  const auto found = body.find(name);
  if (found == body.end() || !found->is_string())
    throw refusal(400, "The request needs a JSON object with the text field '" + name + "'.");
  return found->get<std::string>();
}

inline bool truth(const json& body, const std::string& name) {
  const auto found = body.find(name);
  if (found == body.end() || !found->is_boolean())
    throw refusal(400, "The request needs the field '" + name + "', true or false.");
  return found->get<bool>();
}

inline std::string id_in(const json& body, const std::string& key) {
  std::string name = io::with_plain_spaces(io::trimmed(field(body, key)));
  if (name.empty() || name.size() > 128 || io::printable(name) != name)
    throw refusal(400, "An id needs 1 to 128 printable characters.");
  // Everyone with such a link would be one listener.
  if (name.starts_with("{{") || name.starts_with("${"))
    throw refusal(400,
                  "The link has a placeholder for your id. Please open it from the study's page.");
  return name;
}

inline visitor visitor_in(const json& body) {
  visitor person{id_in(body, "listener")};
  if (body.contains("study")) person.platform_ids[0] = id_in(body, "study");
  if (body.contains("session")) person.platform_ids[1] = id_in(body, "session");
  if (body.contains("ready")) person.ready = truth(body, "ready");
  return person;
}

/// A list "answers" of grades, or for one choice, a "winner".
inline std::vector<std::int64_t> grades_in(const json& body) {
  if (!body.contains("answers")) {
    const std::string winner = field(body, "winner");
    if (!io::is_one_of(winner, {"a", "b", "tie"}))
      throw refusal(400, "The winner must be a, b or tie.");
    return {static_cast<int>(winner == "a") - static_cast<int>(winner == "b")};
  }
  const json& all = body.at("answers");
  if (!all.is_array() || !std::ranges::all_of(all, [](const json& x) {
        return x.is_number_integer() && std::abs(x.get<double>()) <= max_grade;
      }))
    throw refusal(400, "The answers must be a list of whole numbers.");
  return all.get<std::vector<std::int64_t>>();
}

inline json turn_json(const turn& next) {
  json body{{"state", word_of(next.state)}};
  if (next.state == step::trial)
    body.update({{"trial", next.token},
                 {"stage", word_of(next.part)},
                 {"done", next.done},
                 {"total", next.total}});
  if (!next.sentence.empty()) body["sentence"] = next.sentence;
  if (next.state == step::done)
    body.update({{"outcome", word_of(next.ended)}, {"code", next.code}, {"link", next.link}});
  return body;
}

/// Changes whenever an answer from an open page would come to mean something else.
inline std::string page_version(const test_settings& settings) {
  const std::string asked = json{settings.questions(), settings.study.survey,
                                 settings.study.consent, settings.study.reference}
                                .dump();
  return io::content_hash(std::as_bytes(std::span(asked)));
}

/// `action` is "next", "vote", "consent" or "survey".
inline response take_turn(durable_test& test, const request& asked, std::string_view action,
                          const std::string& version) {
  // Another site's page cannot send this type without the browser asking us first.
  if (!asked.type.starts_with("application/json"))
    throw refusal(415, "The request must be application/json.");
  const json body = json::parse(asked.body, nullptr, false);
  const visitor person = visitor_in(body);
  if (body.contains("version") && field(body, "version") != version)
    throw refusal(412, "The questions have changed. Please load the page again.");
  turn next;
  test.change([&](proctor& rules) {
    if (action == "vote") rules.answer(person.name, field(body, "trial"), grades_in(body), now());
    if (action == "consent") rules.consent(person, truth(body, "agrees"), now());
    if (action == "survey") rules.survey(person, body.value("answers", json()), now());
    next = rules.next(person, now());
  });
  return json_response(turn_json(next));
}

/// It tells neither which question steers nor which answers screen a listener out.
inline json test_json(const test_settings& settings, bool preview) {
  json questions = json::array();
  for (const trial_question& q : settings.questions())
    questions.push_back({{"text", q.text}, {"ties", q.ties}, {"labels", q.labels}});
  json survey = json::array();
  for (const survey_question& q : settings.study.survey)
    survey.push_back({{"text", q.text}, {"options", q.options}});
  return {{"id", settings.id},
          {"version", page_version(settings)},
          {"question", questions[0]["text"]},
          {"ties", questions[0]["ties"]},
          {"questions", questions},
          {"instructions", settings.instructions},
          {"reference", !settings.study.reference.empty()},
          {"consent", settings.study.consent},
          {"survey", survey},
          {"texts", texts_of(settings.study)},
          {"total", settings.trials + settings.checks},
          {"preview", preview}};
}

/// With what a browser and a screen reader need before any script runs.
inline std::string listener_page(const study_description& study) {
  const auto texts = texts_of(study);
  return fmt::format(fmt::runtime(listener_html), fmt::arg("language", io::escaped(study.language)),
                     fmt::arg("direction", study.right_to_left ? "rtl" : "ltr"),
                     fmt::arg("title", io::escaped(texts.at("title"))),
                     fmt::arg("offline", io::escaped(texts.at("offline"))),
                     fmt::arg("needs_javascript", io::escaped(texts.at("needs_javascript"))));
}

}  // namespace prefrank::live::detail
