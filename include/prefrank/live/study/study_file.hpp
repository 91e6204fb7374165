// Reads a study from a TOML file. docs/studies.md lists its keys.
#pragma once

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "prefrank/io/files.hpp"
#include "prefrank/io/read_data.hpp"
#include "prefrank/live/study/texts.hpp"
#include "prefrank/live/study/toml_section.hpp"
#include "prefrank/live/tables.hpp"
#include "prefrank/live/test_settings.hpp"

namespace prefrank::live {

struct study_file {
  test_settings settings{};
  std::set<std::string> given{};  ///< The settings that the file decides.
  std::filesystem::path audio{};
  std::filesystem::path prior{};
  std::map<std::string, std::string> places{};  ///< "study.toml, line 4: ", by top-level key.
};

namespace detail {

class study_reader {
 public:
  explicit study_reader(const std::filesystem::path& file)
      : folder_(std::filesystem::absolute(file).parent_path()) {}

  study_file read(toml_section& top) {
    read_test(top);
    read_selector(top);
    read_language(top);
    top.read("reference", study().reference);
    study().reference = io::plain_name(study().reference);
    if (std::filesystem::path table; read_path(top, "sentences", table))
      top.checked("sentences", [&] { read_sentences(table); });
    top.read("practice", study().practice, 0, 100);
    top.read("bonus_per_vote", study().bonus_per_vote, 0, 10);
    top.tables("question", 8, [&](toml_section& s) { read_question(s); });
    if (auto& all = study().questions;
        !all.empty() && std::ranges::none_of(all, &trial_question::steers))
      all[0].steers = true;
    top.table("consent", [&](toml_section& s) { study().consent = s.required("text"); });
    top.tables("survey", 20, [&](toml_section& s) { read_survey_question(s); });
    top.table("headphones", [&](toml_section& s) { read_headphones(s); });
    top.table("checks", [&](toml_section& s) { read_checks(s); });
    top.table("outcomes", [&](toml_section& all) {
      for (const char* word : words_for(ending{}))
        all.table(word, [&](toml_section& s) { read_ending(s, word); });
    });
    top.table("texts", [&](toml_section& s) { read_texts(s); });
    top.finish();
    // What no flag can set is the file's alone, also where the file leaves it out.
    for_each_study_setting(study(),
                           [&](const char* name, auto&, change) { found_.given.insert(name); });
    return std::move(found_);
  }

 private:
  study_description& study() { return found_.settings.study; }

  /// For a key that has a flag of the same name.
  bool setting(toml_section& s, std::string key, auto& value, auto... limits) {
    if (!s.read(key, value, limits...)) return false;
    std::ranges::replace(key, '_', '-');
    found_.given.insert(key);
    return true;
  }

  /// From the study file's folder.
  bool read_path(toml_section& s, const std::string& key, std::filesystem::path& path) const {
    std::string text;
    if (!s.read(key, text)) return false;
    path = (folder_ / text).lexically_normal();
    s.need(std::filesystem::exists(path), key, "names " + path.string() + ", which does not exist");
    return true;
  }

  void read_test(toml_section& top) {
    test_settings& test = found_.settings;
    read_path(top, "audio", found_.audio);
    read_path(top, "prior", found_.prior);
    setting(top, "exclude", test.excluded);
    setting(top, "instructions", test.instructions);
    setting(top, "match_levels", test.match_levels);
    setting(top, "trials", test.trials, 1, 20'000'000);
    setting(top, "expire", test.expire, 0.1, 1e6);
    setting(top, "patience", test.patience, 0.0, 1e6);
    if (std::size_t budget = 0; setting(top, "budget", budget, 1, 20'000'000)) test.budget = budget;
    if (std::size_t seed = 0; setting(top, "seed", seed, 0, INT64_MAX)) test.seed = seed;
  }

  void read_selector(toml_section& top) {
    workflow::selector_options& options = found_.settings.selecting;
    if (workflow::selector_kind kind{}; setting(top, "selector", kind))
      found_.settings.selector = kind;
    setting(top, "aim", options.aim);
    setting(top, "baseline", options.baseline);
    options.baseline = io::plain_name(options.baseline);
    setting(top, "win_chance", options.win_chance, 0.51, 0.99);
    setting(top, "power", options.power, 0.5, 0.99);
    setting(top, "rule", options.rule);
    setting(top, "guarantee", options.guarantee);
    setting(top, "delta", options.delta, 1e-9, 0.49);
    if (double value = 0; setting(top, "epsilon", value, 0.001, 0.5)) options.epsilon = value;
    if (double value = 0; setting(top, "precision", value, 0.001, 100.0)) options.precision = value;
  }

  void read_language(toml_section& top) {
    std::string& language = study().language;
    top.read("language", language);
    language = io::lowered(language);
    top.need(
        language.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos &&
            std::min(language.find('-'), language.size()) <= 3,
        "language", R"(must be a language tag, such as "en", "ar" or "pt-BR")");
    study().right_to_left =
        io::is_one_of(language.substr(0, language.find('-')),
                      {"ar", "ckb", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi"});
    top.read("right_to_left", study().right_to_left);
  }

  void read_sentences(const std::filesystem::path& path) {
    const io::read_options options;
    const auto source = io::table_input(path).open();
    io::row_source& file = *source;
    if (!file.find_header([&](const io::header_row& header) {
          return io::has_columns(header, {io::role::utterance}, options) &&
                 io::find_column(header, "text");
        }))
      io::detail::fail_without_header(file, "the columns utterance and text", options);
    io::table_cursor cursor(file, {io::role::utterance}, options);
    const std::size_t column = cursor.claim(io::find_column(file.header(), "text").value_or(0));
    while (cursor.next()) {
      const std::string_view text = cursor.cell(column);
      const std::string name = io::plain_name(cursor.cell(io::role::utterance));
      if (!io::is_utf8_text(text) || !io::is_utf8_text(name)) cursor.fail(io::not_text);
      if (!text.empty() && study().sentences.try_emplace(name, text).first->second != text)
        cursor.fail("the utterance " + io::in_quotes(name) + " has two different texts");
    }
  }

  static std::string fresh_name(toml_section& s, const auto& earlier) {
    std::string name = s.required("name");
    s.need(std::ranges::none_of(
               earlier, [&](const auto& q) { return io::keyword(q.name) == io::keyword(name); }),
           "name", "is that of an earlier question");
    return name;
  }

  void read_question(toml_section& s) {
    trial_question q{fresh_name(s, study().questions), s.required("text")};
    const bool ties_given = s.read("ties", q.ties);
    if (s.read("labels", q.labels)) {
      s.need(q.labels.size() >= 3 && q.labels.size() <= 11, "labels",
             "must have 3 to 11 answers, from A's end to B's");
      s.need(!ties_given, "ties",
             "is for a question with no labels. A scale has a tie if it has a middle label");
    }
    s.read("steers", q.steers);
    s.need(!q.steers || std::ranges::none_of(study().questions, &trial_question::steers), "steers",
           "is true for an earlier question, and only one can choose the pairs");
    study().questions.push_back(std::move(q));
  }

  void read_survey_question(toml_section& s) {
    constexpr std::ptrdiff_t most_typed = 5;  // Their answers must fit one request.
    survey_question q{fresh_name(s, study().survey), s.required("text")};
    s.need(std::ranges::count(listener_columns, io::keyword(q.name)) == 0, "name",
           "is that of a column of the listeners' table");
    if (s.read("options", q.options))
      s.need(q.options.size() >= 2, "options", "must have at least two answers");
    s.read("accept", q.accept);
    for (const std::string& answer : q.accept)
      s.need(std::ranges::count(q.options, answer) == 1, "accept",
             "has " + io::in_quotes(answer) + ", which is not one of the options");
    study().survey.push_back(std::move(q));
    s.need(std::ranges::count_if(study().survey,
                                 [](const auto& own) { return own.options.empty(); }) <= most_typed,
           "options", "is missing, and at most five answers can be typed");
  }

  void read_headphones(toml_section& s) {
    study().headphone_trials = 6;  // With five to pass, as Woods et al. (2017) have it.
    s.read("trials", study().headphone_trials, 1, 30);
    study().headphone_pass = (5 * study().headphone_trials + 5) / 6;
    s.read("pass", study().headphone_pass, 0, static_cast<std::int64_t>(study().headphone_trials));
  }

  void read_checks(toml_section& s) {
    s.read("count", found_.settings.checks, 1, 100);
    found_.given.insert("checks");
    s.read("flag_after", study().flag_after, 1, 100);
    study().fail_after = std::max(study().fail_after, study().flag_after);
    s.read("fail_after", study().fail_after, static_cast<std::int64_t>(study().flag_after), 100);
    s.tables("gold", 1000, [&](toml_section& pair) {
      const auto file = [&](const std::string& key, bool wanted) {
        std::filesystem::path path;
        pair.need(read_path(pair, key, path) == wanted, key,
                  wanted ? "is missing from this table" : "is for a study that has one");
        return path.string();
      };
      gold_pair gold{file("better", true), file("worse", true),
                     file("reference", !study().reference.empty())};
      pair.need(gold.better != gold.worse, "worse", "is the same file as 'better'");
      pair.need(
          pair.read("sentence", gold.sentence) == !study().sentences.empty(), "sentence",
          "must be given if, and only if, the study shows sentences; the check would stand out");
      study().gold.push_back(std::move(gold));
    });
    s.finish();
    s.need(s.has("count"), "count", "is missing from this table");
    s.need(study().flag_after <= found_.settings.checks, "flag_after",
           "is above the count of checks, and so could flag nobody");
  }

  void read_ending(toml_section& s, const std::string& word) {
    ending_page page;
    s.read("code", page.code);
    if (s.read("link", page.link))
      s.need(page.link.starts_with("https://") || page.link.starts_with("http://"), "link",
             "must start with https:// or http://");
    s.read("bonus", page.bonus, 0, 1000);
    if (word == "completed" && !page.code.empty()) found_.given.insert("code");
    study().endings[word] = std::move(page);
  }

  void read_texts(toml_section& s) {
    for (const auto& [name, usual] : usual_texts()) {
      std::string text;
      if (!s.read(name, text)) continue;
      for (const char* placeholder : {"{number}", "{total}"})
        s.need(text.find(placeholder) == std::string::npos ||
                   usual.find(placeholder) != std::string::npos,
               name, std::string("has no value for ") + placeholder);
      study().texts[name] = text;
    }
  }

  std::filesystem::path folder_;
  study_file found_;
};

}  // namespace detail

/// Throws input_error, with the line of the mistake.
inline study_file read_study(const std::filesystem::path& path) {
  constexpr std::uintmax_t most_bytes = 1'000'000;
  if (!std::filesystem::is_regular_file(path))
    throw input_error(path.string() + ": there is no such file");
  if (std::filesystem::file_size(path) > most_bytes)
    throw input_error(path.string() + ": a study file may have 1 MB");
  try {
    const toml::table table = toml::parse(io::read_whole(path));
    detail::toml_section top(table, path.string());
    study_file found = detail::study_reader(path).read(top);
    for (const auto& [key, node] : table)
      found.places[std::string(key.str())] =
          fmt::format("{}, line {}: ", path.string(), node.source().begin.line);
    return found;
  } catch (const toml::parse_error& error) {
    throw input_error(fmt::format("{}, line {}: {}", path.string(), error.source().begin.line,
                                  error.description()));
  }
}

}  // namespace prefrank::live
