// A live test's file. It has a rollback journal and no write-ahead log, so every acknowledged vote
// is in the one file, wherever that is copied.
#pragma once

#include <cstdio>
#include <map>
#include <memory>
#include <optional>

#include "ledger.hpp"
#include "sqlite.hpp"

namespace cli::live {

/// The hash of each clip's file, by system and utterance.
using clip_hashes = std::map<std::pair<std::string, std::string>, std::string>;

struct stored_test {
  std::string settings;  ///< As JSON.
  clip_hashes clips;
  std::vector<entry> entries{};
};

/// Ids follow the order of the clips, as an audio index's do. The path is for a message.
ledger ledger_of(const stored_test& test, const std::string& path);

/// Also while a server runs. Throws input_error.
stored_test read_test(const std::string& path);

/// Holds the file against any other server.
class database {
 public:
  /// Creates the file if there is none. Throws input_error.
  explicit database(const std::string& path);

  /// Nothing, if no test has begun.
  [[nodiscard]] std::optional<stored_test> read() const;
  /// Begins a test, or changes its settings. The clips never change.
  void describe(const std::string& settings, const clip_hashes& clips);
  /// On the disk once it returns. Throws storage_error.
  void append(std::size_t first, std::span<const entry> entries);

 private:
  struct close_file {
    void operator()(std::FILE* file) const { (void)std::fclose(file); }
  };
  static std::unique_ptr<std::FILE, close_file> locked(const std::string& path);

  std::string path_;
  std::unique_ptr<std::FILE, close_file> lock_;  // Closed last: that also drops SQLite's locks.
  connection file_;
};

}  // namespace cli::live
