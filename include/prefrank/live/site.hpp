// What each address of a live test answers. docs/live.md lists them.
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>

#include "prefrank/core/note.hpp"
#include "prefrank/live/durable_test.hpp"
#include "prefrank/live/listener_page.hpp"
#include "prefrank/live/owner_page.hpp"
#include "prefrank/live/request.hpp"
#include "prefrank/live/secret.hpp"
#include "prefrank/live/sqlite.hpp"
#include "prefrank/live/tables.hpp"

namespace prefrank::live {

namespace detail {

using nlohmann::json;

inline std::int64_t now() {
  using namespace std::chrono;
  return duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count();
}

inline response json_response(const json& body, int status = 200) {
  return {status, "application/json", body.dump()};
}

inline bool take_prefix(std::string_view& path, std::string_view prefix) {
  if (!path.starts_with(prefix)) return false;
  path.remove_prefix(prefix.size());
  return true;
}

inline std::string field(const json& body, const std::string& name) {
  const auto found = body.find(name);
  if (found == body.end() || !found->is_string())
    throw refusal(400, "The request needs a JSON object with the text field '" + name + "'.");
  return found->get<std::string>();
}

inline std::string listener_in(const json& body) {
  const std::string name = io::with_plain_spaces(io::trimmed(field(body, "listener")));
  if (name.empty() || name.size() > 128 || io::printable(name) != name)
    throw refusal(400, "A listener's id needs 1 to 128 printable characters.");
  // Everyone with such a link would be one listener.
  if (name.starts_with("{{") || name.starts_with("${"))
    throw refusal(400,
                  "The link has a placeholder for your id. Please open it from the study's page.");
  return name;
}

inline outcome outcome_named(std::string_view word) {
  if (word == "a") return outcome::a;
  if (word == "b") return outcome::b;
  if (word == "tie") return outcome::tie;
  throw refusal(400, "The winner must be a, b or tie.");
}

inline response take_turn(durable_test& test, const request& asked, bool answers) {
  // Another site's page cannot send this type without the browser asking us first.
  if (!asked.type.starts_with("application/json"))
    throw refusal(415, "The request must be application/json.");
  const json body = json::parse(asked.body, nullptr, false);
  const std::string name = listener_in(body);
  turn next;
  test.change([&](proctor& rules) {
    if (answers)
      rules.answer(name, field(body, "trial"), outcome_named(field(body, "winner")), now());
    next = rules.next(name, now());
  });
  if (!next.code.empty()) return json_response({{"state", "done"}, {"code", next.code}});
  if (next.token.empty()) return json_response({{"state", "wait"}});
  return json_response(
      {{"state", "trial"}, {"trial", next.token}, {"done", next.done}, {"total", next.total}});
}

inline test_settings for_preview(test_settings settings) {
  settings.budget.reset();
  settings.selector = workflow::selector_kind::balanced;
  if (settings.code.empty()) settings.code = "PREVIEW";
  return settings;
}

}  // namespace detail

class site {
 public:
  /// The clips must outlive it. `warnings` are for the owner's page, and `problems` gets those that
  /// arise while it runs, from any thread but one at a time.
  site(const io::stimulus_set& clips, proctor rules, durable_test::store_function store,
       std::vector<note> warnings = {}, note_sink problems = {})
      : clips_(&clips),
        settings_(rules.settings()),
        warnings_(std::move(warnings)),
        problems_(std::move(problems)),
        token_(fresh_token()),
        test_(std::move(rules), std::move(store)),
        preview_({clips, detail::for_preview(settings_), {}}, [](auto, auto) {}) {}

  /// Any thread may call it.
  response respond(const request& asked) try {
    std::string_view path = asked.path;
    if (!detail::take_prefix(path, "/owner")) return for_listener(test_, asked, path);
    if (!detail::take_prefix(path, "/") || !is_token(path.substr(0, path.find('/')), token_))
      throw refusal(403, "This needs the owner's link, which the server printed when it started.");
    return for_owner(asked, path.substr(token_.size()));
  } catch (const refusal& error) {
    return detail::json_response({{"error", error.what()}}, error.status);
  } catch (const storage_error& error) {
    report(std::string("votes are being refused, because the database cannot be written: ") +
           error.what());
    return detail::json_response({{"error", "The server cannot save answers just now."}}, 503);
  } catch (const std::exception& error) {
    report(error.what());  // It may name a system, so the listener does not see it.
    return detail::json_response({{"error", "The server has a problem."}}, 500);
  }

  [[nodiscard]] std::string owner_path() const { return "/owner/" + token_ + "/"; }

 private:
  response for_listener(durable_test& test, const request& asked, std::string_view path) {
    if (asked.posts) {
      if (path == "/api/next" || path == "/api/vote")
        return detail::take_turn(test, asked, path == "/api/vote");
    } else if (path == "/") {
      return {200, "text/html; charset=utf-8", std::string(listener_html)};
    } else if (path == "/listener.css") {
      return {200, "text/css; charset=utf-8", std::string(listener_css)};
    } else if (path == "/listener.js") {
      return {200, "text/javascript; charset=utf-8", std::string(listener_js)};
    } else if (path == "/api/test") {
      return detail::json_response({{"id", settings_.id},
                                    {"question", settings_.question},
                                    {"instructions", settings_.instructions},
                                    {"ties", settings_.ties},
                                    {"total", settings_.trials + settings_.checks},
                                    {"preview", &test == &preview_}});
    } else if (path == "/audio/volume") {
      return sound({clips_->typical()});
    } else if (detail::take_prefix(path, "/audio/") &&
               (path.ends_with("/a") || path.ends_with("/b"))) {
      const std::string token(path.substr(0, path.size() - 2));
      const outcome side = detail::outcome_named(path.substr(path.size() - 1));
      try {
        return sound(test.look([&](proctor& rules) { return rules.play(token, side); }));
      } catch (const io::clip_error&) {
        test.change([&](proctor& rules) { rules.cannot_play(token, detail::now()); });
        throw;
      }
    }
    throw refusal(404, "There is no such page.");
  }

  response for_owner(const request& asked, std::string_view path) {
    if (detail::take_prefix(path, "/preview")) return for_listener(preview_, asked, path);
    if (asked.posts || !io::is_one_of(path, {"/", "/votes.csv", "/listeners.csv"}))
      throw refusal(404, "There is no such page. The owner's link ends with a slash.");
    try {
      test_.change([](proctor& rules) { rules.expire_old_trials(detail::now()); });
    } catch (const storage_error& error) {
      report(error.what());  // The votes can still be seen, and exported.
    }
    const ledger book(names_of(*clips_), test_.stored_entries());
    if (path != "/")
      return {200,
              "text/csv; charset=utf-8",
              to_csv(path == "/votes.csv"
                         ? votes_table(book, design_text(settings_, book.names.systems.size()))
                         : listeners_table(book)),
              {{"Content-Disposition", "attachment"}}};
    const std::string status = test_.look([](proctor& rules) { return rules.status(); });
    std::vector<note> notes = warnings_;
    {
      const std::scoped_lock lock(mutex_);
      for (const auto& [problem, time] : reported_at_)
        notes.push_back({"server_problem", fmt::format("about {} min ago: {}",
                                                       (detail::now() - time) / 60'000, problem)});
    }
    return {200,
            "text/html; charset=utf-8",
            owner_page(book, settings_, status, notes),
            {{"Refresh", "20"}}};
  }

  response sound(const clip_choice& chosen) {
    if (chosen.noise_seed) return {200, "audio/wav", clips_->wav(chosen.clip, chosen.noise_seed)};
    std::unique_lock lock(mutex_);
    const auto known = ready_.find(chosen.clip);
    auto bytes = known == ready_.end() ? nullptr : known->second;
    lock.unlock();
    if (!bytes) {
      bytes = std::make_shared<const std::string>(clips_->wav(chosen.clip));
      const std::scoped_lock again(mutex_);
      if (bytes->size() <= room_ && ready_.emplace(chosen.clip, bytes).second)
        room_ -= bytes->size();
    }
    return {200, "audio/wav", *bytes};
  }

  /// Each problem at most once a minute.
  void report(const std::string& problem) {
    const std::scoped_lock lock(mutex_);
    std::int64_t& last = reported_at_[problem];
    if (detail::now() - last < 60'000) return;
    last = detail::now();
    problems_.push_back({"server_problem", problem});
  }

  const io::stimulus_set* clips_;
  test_settings settings_;
  std::vector<note> warnings_;
  note_sink problems_;
  std::string token_;
  durable_test test_;
  durable_test preview_;  // The same test, with no limit and no store.

  std::mutex mutex_;
  std::map<io::stimulus_set::key, std::shared_ptr<const std::string>> ready_;
  std::size_t room_ = std::size_t{256} << 20U;  // For more of those.
  std::map<std::string, std::int64_t> reported_at_;
};

}  // namespace prefrank::live
