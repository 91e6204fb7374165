// What each address of a live test answers. docs/live.md lists them.
#pragma once

#include <map>
#include <memory>

#include "prefrank/core/note.hpp"
#include "prefrank/live/listener_api.hpp"
#include "prefrank/live/owner_page.hpp"
#include "prefrank/live/payments.hpp"
#include "prefrank/live/request.hpp"
#include "prefrank/live/secret.hpp"
#include "prefrank/live/sqlite.hpp"
#include "prefrank/live/tables.hpp"

namespace prefrank::live {

namespace detail {

inline bool take_prefix(std::string_view& path, std::string_view prefix) {
  if (!path.starts_with(prefix)) return false;
  path.remove_prefix(prefix.size());
  return true;
}

inline test_settings for_preview(test_settings settings) {
  settings.budget.reset();
  settings.selector = workflow::selector_kind::balanced;
  if (settings.page_for(ending::completed).code.empty()) settings.code = "PREVIEW";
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
        version_(detail::page_version(settings_)),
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
      if (detail::take_prefix(path, "/api/") &&
          io::is_one_of(path, {"next", "vote", "consent", "survey"}))
        return detail::take_turn(test, asked, path, version_);
    } else if (path == "/") {
      return {200, "text/html; charset=utf-8", detail::listener_page(settings_.study)};
    } else if (path == "/listener.css") {
      return {200, "text/css; charset=utf-8", std::string(listener_css)};
    } else if (const auto script = listener_scripts().find(path);
               script != listener_scripts().end()) {
      return {200, "text/javascript; charset=utf-8", std::string(script->second)};
    } else if (path == "/api/test") {
      return detail::json_response(detail::test_json(settings_, &test == &preview_));
    } else if (path == "/audio/volume") {
      return sound({clips_->typical()});
    } else if (detail::take_prefix(path, "/audio/") && path.find('/') != std::string_view::npos) {
      const std::string token(path.substr(0, path.find('/')));
      const std::string name(path.substr(token.size() + 1));
      try {
        return sound(test.look([&](proctor& rules) { return rules.play(token, name); }));
      } catch (const io::clip_error&) {
        test.change([&](proctor& rules) { rules.cannot_play(token, detail::now()); });
        throw;
      }
    }
    throw refusal(404, "There is no such page.");
  }

  response for_owner(const request& asked, std::string_view path) {
    if (detail::take_prefix(path, "/preview")) return for_listener(preview_, asked, path);
    if (const bool aside = path.starts_with("/set-aside/");
        asked.posts && detail::take_prefix(path, aside ? "/set-aside/" : "/restore/")) {
      const double id = std::clamp(io::to_number(path).value_or(-1), -1.0, 1e9);
      if (id < 0) throw refusal(404, "There is no such listener.");
      test_.change([&](proctor& rules) {
        rules.set_aside(static_cast<std::size_t>(id), aside, detail::now());
      });
      return {303, "text/plain", "", {{"Location", "../#listeners"}}};
    }
    if (asked.posts ||
        !io::is_one_of(path, {"/", "/votes.csv", "/listeners.csv", "/approve.txt", "/bonuses.txt"}))
      throw refusal(404, "There is no such page. The owner's link ends with a slash.");
    try {
      test_.change([](proctor& rules) { rules.expire_old_trials(detail::now()); });
    } catch (const storage_error& error) {
      report(error.what());  // The votes can still be seen, and exported.
    }
    const ledger book(names_of(*clips_), test_.stored_entries(), settings_.study.flag_after);
    if (path.ends_with(".txt"))
      return {200, "text/plain; charset=utf-8",
              payments_text(book, settings_,
                            path == "/approve.txt" ? payment_list::approve : payment_list::bonuses,
                            {})};
    if (path != "/")
      return {200,
              "text/csv; charset=utf-8",
              to_csv(path == "/votes.csv" ? votes_table(book, settings_) : listeners_table(book)),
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
    if (chosen.tones) return {200, "audio/wav", chosen.tones->sound(clips_->served_level()).wav(1)};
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
    if (!detail::has_passed(60, last, detail::now())) return;
    last = detail::now();
    problems_.push_back({"server_problem", problem});
  }

  const io::stimulus_set* clips_;
  test_settings settings_;
  std::string version_;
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
