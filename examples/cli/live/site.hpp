// What each address of a live test answers. docs/live.md lists them.
#pragma once

#include <map>
#include <memory>

#include "durable_test.hpp"
#include "http.hpp"

namespace cli::live {

class site {
 public:
  /// The clips must outlive it. The notes are for the owner's page.
  site(const prefrank::io::stimulus_set& clips, const test_settings& settings,
       std::vector<entry> entries, durable_test::store_function store,
       std::vector<std::string> notes);

  /// Any thread may call it.
  response respond(const request& asked);

  [[nodiscard]] std::string owner_path() const { return "/owner/" + token_ + "/"; }

 private:
  response for_listener(durable_test& test, const request& asked, std::string_view path);
  response for_owner(const request& asked, std::string_view path);
  response sound(const clip_choice& chosen);
  void report(const std::string& problem);

  const prefrank::io::stimulus_set* clips_;
  test_settings settings_;
  std::vector<std::string> notes_;
  std::string token_;
  durable_test test_;
  durable_test preview_;  // The same test, with no limit and no store.

  std::mutex mutex_;
  std::map<prefrank::io::stimulus_set::key, std::shared_ptr<const std::string>> ready_;
  std::size_t room_ = std::size_t{256} << 20U;  // For more of those.
  std::map<std::string, std::int64_t> reported_at_;
};

}  // namespace cli::live
