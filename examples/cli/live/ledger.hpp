// What has happened in a live test. It is a list of entries, from which all else is rebuilt.
#pragma once

#include <cstdint>
#include <optional>
#include <prefrank/core/vote_table.hpp>
#include <prefrank/select/test_state.hpp>
#include <span>
#include <string>
#include <vector>

namespace cli::live {

/// The database holds these numbers.
enum class entry_kind : std::uint8_t {
  join = 0,
  ask = 1,
  check = 2,
  answer = 3,
  expire = 4,
  finish = 5
};

struct entry {
  entry_kind kind = entry_kind::join;
  std::int64_t time = 0;  ///< Milliseconds since 1970.
  prefrank::listener_id listener = 0;
  prefrank::trial about{};  ///< Of an ask or a check. A check has one system on both sides.
  /// Of an answer. Of a check, the side without noise.
  prefrank::outcome result = prefrank::outcome::tie;
  std::string text{};  ///< A joining listener's id, a trial's token, or a completion code.
};

/// A trial or a check, as it was put to a listener.
struct question {
  entry asked;
  bool expired = false;
  std::optional<prefrank::outcome> result{};
  std::int64_t answered_at = 0;

  [[nodiscard]] bool is_check() const { return asked.kind == entry_kind::check; }
  [[nodiscard]] bool is_out() const { return !is_check() && !expired && !result; }
  [[nodiscard]] bool is_vote() const { return !is_check() && result; }
};

struct listener {
  std::int64_t joined_at = 0;
  std::int64_t active_at = 0;
  std::optional<std::size_t> latest{};  ///< Of the questions. Only this one can be answered.
  std::size_t votes = 0;
  std::size_t checks = 0;  ///< That were answered.
  std::size_t missed = 0;
  std::string code{};  ///< Empty until the listener has finished.

  [[nodiscard]] bool flagged() const { return missed > 0; }
};

class ledger {
 public:
  prefrank::id_names names;
  std::vector<listener> listeners;
  std::vector<question> questions;
  prefrank::name_table tokens;  ///< By question.
  std::size_t votes = 0;
  std::size_t flagged_votes = 0;  ///< Among them.

  ledger(prefrank::id_names clips, std::span<const entry> entries);

  /// Throws input_error if the entry cannot follow those before it.
  void apply(const entry& e);

  /// For the listening test, which sees a flagged listener's trials as given up.
  [[nodiscard]] std::vector<prefrank::event> events() const;
  [[nodiscard]] prefrank::vote_table unflagged_votes() const;

 private:
  void open(const entry& e, listener& who);
  void settle(const entry& e, listener& who);

  std::vector<prefrank::event> events_;
  prefrank::trial_id trials_ = 0;
};

}  // namespace cli::live
