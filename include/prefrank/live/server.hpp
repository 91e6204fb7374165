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
#include "prefrank/live/site.hpp"

namespace prefrank::live {

struct server_options {
  std::filesystem::path audio{};  ///< A folder of system/utterance.ext, or a table.
  std::string database{};         ///< The test goes on from it, if it exists.
  test_settings test{};
  /// The names of the settings that replace the stored ones. By default, all do.
  std::optional<std::set<std::string>> given{};
  workflow::prior_input prior{};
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
    test_settings settings = options.test;
    settings.id = fresh_token();

    if (std::filesystem::exists(options.database)) file_.emplace(options.database);
    std::optional<stored_test> stored = file_ ? file_->read() : std::nullopt;
    std::optional<ledger> book;
    if (stored) {
      book = ledger_of(*stored, options.database);
      settings =
          resumed_settings(stored->settings, settings, options.given, book->votes > 0, notes);
      notes.push_back({"resumed", "the test goes on from " + detail::counted(book->votes, "vote")});
    }
    check_settings(settings);

    io::read_options read;
    for (const std::string& system : settings.excluded) read.exclude.emplace_back("system", system);
    const io::audio_index audio = io::read_audio_index(options.audio, read, notes);
    check_pairs(audio, notes);
    if (const auto earlier = options.prior.load(audio.members.systems, notes))
      settings.prior = earlier->aligned_to(audio.members.systems);
    const std::string description = to_json_text(settings);
    clips_.emplace(audio, settings.match_levels, options.control.stage("checking"));
    const clip_hashes hashes = hashes_of(*clips_);
    if (stored) check_same_audio(options.database, stored->clips, hashes);
    std::vector<note> about_audio;
    clips_->add_notes(about_audio);
    note_sink(notes).append(about_audio);

    web_.emplace(options.host, options.port);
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

/// The table "votes", or "listeners", of a test's database. It works while a server runs.
inline workflow::job_result export_test(const std::string& database, bool listeners = false) {
  const stored_test stored = read_test(database);
  const ledger book = ledger_of(stored, database);
  const std::string design = stored_design(stored.settings, book.names.systems.size());
  return {{{listeners ? "listeners" : "votes",
            listeners ? listeners_table(book) : votes_table(book, design)}},
          {},
          {{"totals",
            fmt::format("{} from {}; {} flagged", detail::counted(book.votes, "vote"),
                        detail::counted(book.listeners.size(), "listener"), book.flagged_votes)}}};
}

}  // namespace prefrank::live
