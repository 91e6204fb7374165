// A live listening test in the browser, over any selector. docs/live.md describes it.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "prefrank/live/audio_checks.hpp"
#include "prefrank/live/http.hpp"
#include "prefrank/live/records.hpp"
#include "prefrank/live/site.hpp"
#include "prefrank/live/study/study_file.hpp"

namespace prefrank::live {

struct server_options {
  std::filesystem::path audio{};  ///< A folder of system/utterance.ext, or a table.
  std::string database{};         ///< The test goes on from it, if it exists.
  test_settings test{};
  /// The names of the settings that replace the stored ones. By default, all do.
  std::optional<std::set<std::string>> given{};
  workflow::prior_input prior{};
  /// A TOML file. Its keys replace the stored settings, and those of `test` that `given` lacks.
  std::filesystem::path study{};
  std::string host = "127.0.0.1";
  int port = 8000;  ///< Zero is any free one.
  workflow::job_control control{};
  note_sink problems{};  ///< Those that arise while it runs, such as a full disk.
};

class server {
 public:
  /// Checks everything and takes the port. Throws input_error, and then leaves no new file behind.
  explicit server(const server_options& options) {
    if (options.host.empty()) throw input_error(option_named("host") + " is blank");
    io::reserve_standard_streams();
    std::vector<note>& notes = opening_.notes;
    const study_file study = options.study.empty() ? study_file{} : read_study(options.study);
    std::optional<std::set<std::string>> given = options.given;
    std::set<std::string> from_file = study.given;
    if (given) {
      std::erase_if(from_file, [&](const std::string& name) { return given->contains(name); });
      given->insert(from_file.begin(), from_file.end());
    }
    test_settings settings = overlaid(options.test, study.settings, from_file);
    settings.id = fresh_token();

    if (std::filesystem::exists(options.database)) file_.emplace(options.database);
    std::optional<stored_test> stored = file_ ? file_->read() : std::nullopt;
    std::optional<ledger> book;
    if (stored) {
      const ledger before = ledger_of(*stored, options.database, 1);
      // A key that has left the file goes back to its default.
      if (given && !options.study.empty())
        given->merge(stored_settings(stored->settings).from_study_file);
      settings = resumed_settings(
          stored->settings, settings, given, before.votes > 0,
          std::ranges::any_of(before.listeners,
                              [](const listener& who) { return who.consent == true; }),
          notes);
      book = ledger_of(*stored, options.database, settings.study.flag_after);
      notes.push_back({"resumed", "the test goes on from " + detail::counted(book->votes, "vote")});
    }
    if (!options.study.empty()) settings.from_study_file = from_file;
    const auto place = [&](const std::string& key) {
      return study.places.contains(key) ? study.places.at(key) : "";
    };
    try {
      check_settings(settings);
    } catch (const input_error& error) {
      for (const remedy& named : error.cause().remedies())
        if (!place(named.name).empty()) throw input_error(place(named.name) + error.cause());
      throw;
    }
    note_study(settings, notes);

    if (options.audio.empty() && study.audio.empty())
      throw input_error(
          "a test needs its audio: a folder or a table, which a study file may also name");
    const io::audio_index audio = read_test_audio(
        options.audio.empty() ? study.audio : options.audio, settings, place, notes);
    const workflow::prior_input prior = options.prior.empty() && !study.prior.empty()
                                            ? workflow::prior_input(study.prior)
                                            : options.prior;
    if (const auto earlier = prior.load(audio.members.systems, notes))
      settings.prior = earlier->aligned_to(audio.members.systems);
    clips_.emplace(audio, settings.match_levels, options.control.stage("checking"));
    if (std::exchange(settings.reference_hash, reference_hash(*clips_)) !=
            reference_hash(*clips_) &&
        book && book->votes > 0)
      throw input_error(options.database +
                        ": its test began on other clips of the reference; put them back, or name "
                        "a new database");
    const std::string description = to_json_text(settings);
    const clip_hashes hashes = hashes_of(*clips_);
    if (stored) check_same_audio(options.database, stored->clips, hashes);
    std::vector<note> about_audio;
    clips_->add_notes(about_audio);
    note_sink(notes).append(about_audio);

    web_.emplace(options.host, options.port);
    if (stored && stored->version < detail::format_version) file_->replace(*stored);
    pages_.emplace(
        *clips_,
        proctor(*clips_, settings, stored ? std::move(stored->entries) : std::vector<entry>{},
                std::move(book)),
        [this](std::size_t first, auto entries) { file_->append(first, entries); }, about_audio,
        options.problems);
    if (!file_ && file_.emplace(options.database).read())
      throw input_error(options.database + ": another server has just begun a test in it");
    file_->describe(description, hashes);
    add_links(options.host);
  }

  /// The table "links", to the pages of the listener, the owner and the preview; and the notes.
  [[nodiscard]] const workflow::job_result& opening() const { return opening_; }
  [[nodiscard]] int port() const { return web_->port(); }

  /// Serves until should_stop(), which is asked ten times a second. Call it once.
  void run(const std::function<bool()>& should_stop) {
    web_->run([this](const request& asked) { return pages_->respond(asked); }, should_stop);
  }

 private:
  static void note_study(const test_settings& settings, const note_sink& notes) {
    if (const auto names = untranslated_texts(settings.study); !names.empty())
      notes.push_back({"untranslated", "these [texts] are still in English: " +
                                           detail::listed(names, names.size())});
  }

  void add_links(const std::string& address) {
    const std::string host = address == "0.0.0.0" || address == "::" ? "localhost" : address;
    const std::string root = fmt::format(
        "http://{}:{}", host.find(':') == std::string::npos ? host : '[' + host + ']', port());
    if (!io::is_one_of(address, {"127.0.0.1", "::1", "localhost"}))
      opening_.notes.push_back(
          {"plain_http",
           "other machines can connect, over plain HTTP; on the internet, use a TLS proxy"});
    opening_.tables = {{"links", {{"page", "link"}}}};
    for (const auto& [page, path] : {std::pair<std::string, std::string>{"listener", "/"},
                                     {"owner", pages_->owner_path()},
                                     {"preview", pages_->owner_path() + "preview/"}})
      opening_.tables[0].second.rows.push_back({page, root + path});
  }

  workflow::job_result opening_;
  std::optional<database> file_;
  std::optional<io::stimulus_set> clips_;
  std::optional<web_server> web_;
  std::optional<site> pages_;  // Last, since it uses the file and the clips until it ends.
};

}  // namespace prefrank::live
