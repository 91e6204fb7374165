// A live test's file. It has a rollback journal and no write-ahead log, so every acknowledged vote
// is in the one file, wherever that is copied.
#pragma once

#include <fcntl.h>
#include <fmt/format.h>

#include <cstdio>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <system_error>

#include "prefrank/io/files.hpp"
#include "prefrank/io/text.hpp"
#include "prefrank/live/ledger.hpp"
#include "prefrank/live/sqlite.hpp"

namespace prefrank::live {

/// The hash of each clip's file, by system and utterance.
using clip_hashes = std::map<std::pair<std::string, std::string>, std::string>;

struct stored_test {
  std::string settings;  ///< As JSON.
  clip_hashes clips;
  std::vector<entry> entries{};  ///< As the present format has them.
  std::int64_t version = 0;      ///< Of the file.
};

namespace detail {

inline constexpr std::int64_t application_id = 0x7072726b;  // "prrk"
inline constexpr std::int64_t format_version = 2;

template <class Work>
auto about_file(const std::string& path, const Work& work) try {
  return work();
} catch (const storage_error& error) {
  throw input_error(path + ": " + error.what());
}

/// An absolute path is never one of SQLite's special names.
inline connection opened(const std::string& path) {
  return about_file(path, [&] { return connection(std::filesystem::absolute(path).string()); });
}

/// Counting the pages undoes a start that was cut off. SQLite also sees none in a file of one byte.
inline bool is_new(const connection& file, const std::string& path) {
  return file.number("PRAGMA page_count") == 0 && std::filesystem::file_size(path) == 0;
}

/// Ids follow the order of the clips, as an audio index's do.
inline id_names names_in(const clip_hashes& clips) {
  id_names names;
  for (const auto& [clip, hash] : clips) {
    names.systems.add(clip.first);
    names.utterances.add(clip.second);
  }
  return names;
}

/// Version 1 had no endings. They follow from each listener's votes and checks, as they do now.
inline void add_endings(stored_test& test) {
  const ledger book(names_in(test.clips), test.entries, 1);
  for (entry& e : test.entries)
    if (e.kind == entry_kind::finish)
      e.about.a = static_cast<system_id>(
          book.listeners[e.listener].ending_after_trials(study_description{}.fail_after));
}

/// Version 1 kept names in whatever Unicode form their folders had. Composing them may change their
/// order, and so their ids.
inline void compose_names(stored_test& test) {
  const id_names before = names_in(test.clips);
  clip_hashes clips;
  for (const auto& [clip, hash] : test.clips)
    clips[{io::plain_name(clip.first), io::plain_name(clip.second)}] = hash;
  if (clips == test.clips || clips.size() < test.clips.size()) return;
  const id_names after = names_in(clips);
  const auto system = [&](system_id i) {
    return after.systems.id(io::plain_name(before.systems[i]));
  };
  for (entry& e : test.entries)
    if (e.kind == entry_kind::ask || e.kind == entry_kind::check)
      e.about = {0, system(e.about.a), system(e.about.b),
                 after.utterances.id(io::plain_name(before.utterances[e.about.utterance]))};
  auto settings = nlohmann::json::parse(test.settings, nullptr, false);
  for (const char* key : {"prior", "prior-components"})
    if (settings.contains(key) && settings[key].is_array() &&
        settings[key].size() == before.systems.size())
      for (system_id i = 0; const auto& value : nlohmann::json(settings[key]))
        settings[key][system(i++)] = value;
  test.settings = settings.dump();
  test.clips = std::move(clips);
}

inline stored_test contents(const connection& file) {
  if (file.number("PRAGMA application_id") != application_id)
    throw storage_error("it is not the database of a prefrank test");
  stored_test test;
  test.version = file.number("PRAGMA user_version");
  if (test.version < 1 || test.version > format_version)
    throw storage_error(
        fmt::format("its format has version {}, and this prefrank reads up to version {}",
                    test.version, format_version));
  for (statement row = file.prepare("SELECT json FROM settings"); row.next_row();)
    test.settings = row.text(0);
  for (statement row = file.prepare("SELECT system, utterance, hash FROM clips"); row.next_row();)
    test.clips[{row.text(0), row.text(1)}] = row.text(2);
  statement row = file.prepare(
      "SELECT id, kind, time, listener, a, b, utterance, result, text FROM entries ORDER BY id");
  while (row.next_row()) {
    if (row.number<std::size_t>(0) != test.entries.size())
      throw storage_error(fmt::format("it is damaged: entry {} is missing", test.entries.size()));
    using id = std::uint32_t;
    test.entries.push_back({row.number<entry_kind>(1),
                            row.number(2),
                            row.number<id>(3),
                            {0, row.number<id>(4), row.number<id>(5), row.number<id>(6)},
                            row.number<outcome>(7),
                            row.text(8)});
  }
  try {
    if (test.version > 1) return test;
    add_endings(test);
    compose_names(test);
  } catch (const input_error& error) {
    throw storage_error(std::string("it is damaged: ") + error.what());
  }
  return test;
}

inline void create_tables(const connection& file) {
  file.run(fmt::format("PRAGMA application_id = {}", application_id));
  file.run(fmt::format("PRAGMA user_version = {}", format_version));
  file.run("CREATE TABLE settings (json TEXT NOT NULL)");
  file.run(
      "CREATE TABLE clips (system TEXT NOT NULL, utterance TEXT NOT NULL, hash TEXT NOT NULL)");
  file.run(
      "CREATE TABLE entries (id INTEGER PRIMARY KEY, kind INTEGER, time INTEGER, "
      "listener INTEGER, a INTEGER, b INTEGER, utterance INTEGER, result INTEGER, text TEXT)");
}

inline void write_description(const connection& file, const std::string& settings,
                              const clip_hashes& clips) {
  file.run("DELETE FROM settings");
  file.prepare("INSERT INTO settings VALUES (?)").run(settings);
  file.run("DELETE FROM clips");
  statement insert = file.prepare("INSERT INTO clips VALUES (?, ?, ?)");
  for (const auto& [names, hash] : clips) insert.run(names.first, names.second, hash);
}

}  // namespace detail

/// The path is for a message.
inline ledger ledger_of(const stored_test& test, const std::string& path,
                        std::size_t flag_after) try {
  return {detail::names_in(test.clips), test.entries, flag_after};
} catch (const input_error& error) {
  throw input_error(path + ": it is damaged: " + error.what());
}

/// Also while a server runs. Throws input_error.
inline stored_test read_test(const std::string& path) {
  if (!std::filesystem::is_regular_file(path)) throw input_error(path + ": there is no such file");
  return detail::about_file(path, [&] {
    const connection file = detail::opened(path);
    stored_test test;
    file.transaction(
        [&] { test = detail::contents(file); });  // A migration cannot come between its reads.
    return test;
  });
}

/// Holds the file against any other server.
class database {
 public:
  /// Creates the file if there is none. Throws input_error.
  explicit database(const std::string& path)
      : path_(path), lock_(locked(path)), file_(detail::opened(path)) {}

  /// Nothing, if no test has begun.
  [[nodiscard]] std::optional<stored_test> read() const {
    return detail::about_file(path_, [&] {
      return detail::is_new(file_, path_) ? std::nullopt : std::optional(detail::contents(file_));
    });
  }

  /// Begins a test, or changes its settings. The clips never change.
  void describe(const std::string& settings, const clip_hashes& clips) {
    detail::about_file(path_, [&] {
      const bool begins = detail::is_new(file_, path_);
      write_safely();
      file_.transaction([&] {
        if (begins) detail::create_tables(file_);
        detail::write_description(file_, settings, clips);
      });
    });
  }

  /// On the disk once it returns. Throws storage_error.
  void append(std::size_t first, std::span<const entry> entries) {
    file_.transaction([&] { insert(first, entries); });
  }

  /// Puts this in the place of all that the file holds, in the present format. A kill leaves the
  /// old contents or the new, and no byte of the old stays in the file. Throws input_error.
  void replace(const stored_test& test) {
    detail::about_file(path_, [&] {
      write_safely();
      file_.run("PRAGMA secure_delete = ON");
      file_.run("VACUUM");  // Free pages may still hold copies of old rows.
      file_.transaction([&] {
        file_.run("DELETE FROM entries");
        insert(0, test.entries);
        detail::write_description(file_, test.settings, test.clips);
        file_.run(fmt::format("PRAGMA user_version = {}", detail::format_version));
      });
    });
  }

 private:
  void write_safely() const {
    file_.run("PRAGMA journal_mode = DELETE");
    file_.run("PRAGMA synchronous = EXTRA");
  }

  void insert(std::size_t first, std::span<const entry> entries) const {
    statement row = file_.prepare("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)");
    for (auto id = static_cast<std::int64_t>(first); const entry& e : entries)
      row.run(id++, static_cast<int>(e.kind), e.time, e.listener, e.about.a, e.about.b,
              e.about.utterance, grade_of(e.result), e.text);
  }

  struct close_file {
    void operator()(std::FILE* file) const { (void)std::fclose(file); }
  };
  static std::unique_ptr<std::FILE, close_file> locked(const std::string& path) {
    io::reserve_standard_streams();
    // Only its owner may read it, since it holds the listeners' ids.
    const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    std::unique_ptr<std::FILE, close_file> file(descriptor < 0 ? nullptr
                                                               : fdopen(descriptor, "r+"));
    if (!file)
      throw input_error(path + ": cannot be written: " + std::generic_category().message(errno));
    struct flock first_byte{};  // SQLite locks other bytes.
    first_byte.l_type = F_WRLCK;
    first_byte.l_len = 1;
    if (fcntl(fileno(file.get()), F_OFD_SETLK, &first_byte) == 0) return file;
    throw input_error(path +
                      (errno == EAGAIN || errno == EACCES
                           ? ": another server is running on it; stop that first"
                           : ": it cannot be locked: " + std::generic_category().message(errno)));
  }

  std::string path_;
  std::unique_ptr<std::FILE, close_file> lock_;  // Closed last: that also drops SQLite's locks.
  connection file_;
};

}  // namespace prefrank::live
