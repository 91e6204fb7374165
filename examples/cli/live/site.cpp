#include "site.hpp"

#include <chrono>
#include <nlohmann/json.hpp>

#include "../output.hpp"
#include "listener_page.hpp"
#include "owner_page.hpp"
#include "secret.hpp"
#include "sqlite.hpp"
#include "tables.hpp"

namespace cli::live {
namespace {

namespace io = prefrank::io;
using nlohmann::json;
using prefrank::outcome;

std::int64_t now() {
  using namespace std::chrono;
  return duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count();
}

response json_response(const json& body, int status = 200) {
  return {status, "application/json", body.dump()};
}

bool take_prefix(std::string_view& path, std::string_view prefix) {
  if (!path.starts_with(prefix)) return false;
  path.remove_prefix(prefix.size());
  return true;
}

std::string field(const json& body, const std::string& name) {
  const auto found = body.find(name);
  if (found == body.end() || !found->is_string())
    throw refusal(400, "The request needs a JSON object with the text field '" + name + "'.");
  return found->get<std::string>();
}

std::string listener_in(const json& body) {
  const std::string name = io::with_plain_spaces(io::trimmed(field(body, "listener")));
  if (name.empty() || name.size() > 128 || io::printable(name) != name)
    throw refusal(400, "A listener's id needs 1 to 128 printable characters.");
  // Everyone with such a link would be one listener.
  if (name.starts_with("{{") || name.starts_with("${"))
    throw refusal(400,
                  "The link has a placeholder for your id. Please open it from the study's page.");
  return name;
}

outcome outcome_named(std::string_view word) {
  if (word == "a") return outcome::a;
  if (word == "b") return outcome::b;
  if (word == "tie") return outcome::tie;
  throw refusal(400, "The winner must be a, b or tie.");
}

response take_turn(durable_test& test, const request& asked, bool answers) {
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

test_settings for_preview(test_settings settings) {
  settings.budget.reset();
  settings.selector_name = "balanced";
  if (settings.code.empty()) settings.code = "PREVIEW";
  return settings;
}

}  // namespace

site::site(const io::stimulus_set& clips, const test_settings& settings, std::vector<entry> entries,
           durable_test::store_function store, std::vector<std::string> notes)
    : clips_(&clips),
      settings_(settings),
      notes_(std::move(notes)),
      token_(fresh_token()),
      test_({clips, settings, std::move(entries)}, std::move(store)),
      preview_({clips, for_preview(settings), {}}, [](auto, auto) {}) {}

response site::respond(const request& asked) try {
  std::string_view path = asked.path;
  if (!take_prefix(path, "/owner")) return for_listener(test_, asked, path);
  if (!take_prefix(path, "/") || !is_token(path.substr(0, path.find('/')), token_))
    throw refusal(403, "This needs the owner's link, which the server printed when it started.");
  return for_owner(asked, path.substr(token_.size()));
} catch (const refusal& error) {
  return json_response({{"error", error.what()}}, error.status);
} catch (const storage_error& error) {
  report(std::string("votes are being refused, because the database cannot be written: ") +
         error.what());
  return json_response({{"error", "The server cannot save answers just now."}}, 503);
} catch (const std::exception& error) {
  report(error.what());  // It may name a system, so the listener does not see it.
  return json_response({{"error", "The server has a problem."}}, 500);
}

response site::for_listener(durable_test& test, const request& asked, std::string_view path) {
  if (asked.posts) {
    if (path == "/api/next" || path == "/api/vote")
      return take_turn(test, asked, path == "/api/vote");
  } else if (path == "/") {
    return {200, "text/html; charset=utf-8", std::string(listener_html)};
  } else if (path == "/listener.css") {
    return {200, "text/css; charset=utf-8", std::string(listener_css)};
  } else if (path == "/listener.js") {
    return {200, "text/javascript; charset=utf-8", std::string(listener_js)};
  } else if (path == "/api/test") {
    return json_response({{"id", settings_.id},
                          {"question", settings_.question},
                          {"instructions", settings_.instructions},
                          {"ties", settings_.ties},
                          {"total", settings_.trials + settings_.checks},
                          {"preview", &test == &preview_}});
  } else if (path == "/audio/volume") {
    return sound({clips_->typical()});
  } else if (take_prefix(path, "/audio/") && (path.ends_with("/a") || path.ends_with("/b"))) {
    const std::string token(path.substr(0, path.size() - 2));
    const outcome side = outcome_named(path.substr(path.size() - 1));
    try {
      return sound(test.look([&](proctor& rules) { return rules.play(token, side); }));
    } catch (const io::clip_error&) {
      test.change([&](proctor& rules) { rules.cannot_play(token, now()); });
      throw;
    }
  }
  throw refusal(404, "There is no such page.");
}

response site::for_owner(const request& asked, std::string_view path) {
  if (take_prefix(path, "/preview")) return for_listener(preview_, asked, path);
  if (asked.posts || !io::is_one_of(path, {"/", "/votes.csv", "/listeners.csv"}))
    throw refusal(404, "There is no such page. The owner's link ends with a slash.");
  try {
    test_.change([](proctor& rules) { rules.expire_old_trials(now()); });
  } catch (const storage_error& error) {
    report(error.what());  // The votes can still be seen, and exported.
  }
  const ledger book(names_of(*clips_), test_.stored_entries());
  if (path != "/")
    return {200,
            "text/csv; charset=utf-8",
            to_csv(path == "/votes.csv" ? votes_table(book) : listeners_table(book)),
            {{"Content-Disposition", "attachment"}}};
  const std::string status = test_.look([](proctor& rules) { return rules.status(); });
  std::vector<std::string> notes = notes_;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [problem, time] : reported_at_)
      notes.push_back(fmt::format("about {} min ago: {}", (now() - time) / 60'000, problem));
  }
  return {200,
          "text/html; charset=utf-8",
          owner_page(book, settings_, status, notes),
          {{"Refresh", "20"}}};
}

response site::sound(const clip_choice& chosen) {
  if (chosen.noise_seed) return {200, "audio/wav", clips_->wav(chosen.clip, chosen.noise_seed)};
  std::unique_lock lock(mutex_);
  const auto known = ready_.find(chosen.clip);
  auto bytes = known == ready_.end() ? nullptr : known->second;
  lock.unlock();
  if (!bytes) {
    bytes = std::make_shared<const std::string>(clips_->wav(chosen.clip));
    const std::scoped_lock again(mutex_);
    if (bytes->size() <= room_ && ready_.emplace(chosen.clip, bytes).second) room_ -= bytes->size();
  }
  return {200, "audio/wav", *bytes};
}

/// Each problem at most once a minute.
void site::report(const std::string& problem) {
  const std::scoped_lock lock(mutex_);
  std::int64_t& last = reported_at_[problem];
  if (now() - last < 60'000) return;
  last = now();
  print_status("prefrank: " + problem);
}

}  // namespace cli::live
