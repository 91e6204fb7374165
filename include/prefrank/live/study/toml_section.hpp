// One table of a TOML file. Every mistake is named with its line, and so is a key that nothing
// reads.
#pragma once

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "prefrank/core/phrases.hpp"
#include "prefrank/core/words.hpp"
#include "prefrank/io/text.hpp"

namespace prefrank::live::detail {

using namespace prefrank::detail;

class toml_section {
 public:
  /// The table must outlive it.
  toml_section(const toml::table& table, std::string file)
      : table_(&table), file_(std::move(file)) {}

  [[nodiscard]] bool has(const std::string& key) const { return table_->contains(key); }

  /// At the key's line, or if there is no such key, at the table's.
  [[noreturn]] void fail(const std::string& key, const message& cause) const {
    const toml::node* const node = has(key) ? table_->get(key) : table_;
    throw input_error(fmt::format("{}, line {}: ", file_, node->source().begin.line) + cause);
  }

  void need(bool holds, const std::string& key, const std::string& rule) const {
    if (!holds) fail(key, io::in_quotes(key) + ' ' + rule);
  }

  /// Each of these leaves the value alone, and returns false, if the key is absent.
  bool read(const std::string& key, std::string& value) {
    if (!take(key, value, "must be text in quotes")) return false;
    need(!io::trimmed(value).empty(), key, "is blank");
    return true;
  }
  bool read(const std::string& key, bool& value) {
    return take(key, value, "must be true or false, with no quotes");
  }

  bool read(const std::string& key, double& value, double least, double most) {
    const toml::node* const node = find(key);
    if (node == nullptr) return false;
    value = node->is_number() ? node->value<double>().value_or(least - 1) : least - 1;
    need(value >= least && value <= most, key,
         fmt::format("must be a number from {} to {}, with no quotes", least, most));
    return true;
  }

  bool read(const std::string& key, std::size_t& value, std::int64_t least, std::int64_t most) {
    const std::string rule =
        fmt::format("must be a whole number from {} to {}, with no quotes", least, most);
    std::int64_t whole = 0;
    if (!take(key, whole, rule)) return false;
    need(whole >= least && whole <= most, key, rule);
    value = static_cast<std::size_t>(whole);
    return true;
  }

  bool read(const std::string& key, std::vector<std::string>& values) {
    const toml::node* const node = find(key);
    if (node == nullptr) return false;
    const std::string rule = R"(must be a list of different texts, such as ["yes", "no"])";
    need(node->is_array(), key, rule);
    values.clear();
    for (const toml::node& item : *node->as_array()) {
      const std::string text = item.value_exact<std::string>().value_or("");
      need(!io::trimmed(text).empty() && std::ranges::count(values, text) == 0, key, rule);
      values.push_back(text);
    }
    return true;
  }

  template <worded Enum>
  bool read(const std::string& key, Enum& value) {
    std::string word;
    if (!read(key, word)) return false;
    checked(key, [&] { value = from_word<Enum>(word); });
    return true;
  }

  std::string required(const std::string& key) {
    std::string text;
    need(read(key, text), key, "is missing from this table");
    return text;
  }

  /// Gives an error of `work` this key's line.
  void checked(const std::string& key, const auto& work) const try {
    work();
  } catch (const explained_error& error) {
    fail(key, error.cause());
  } catch (const std::invalid_argument& error) {
    fail(key, error.what());
  }

  /// Calls read_one(section) for a table [key], and then refuses what that left unread.
  void table(const std::string& key, const auto& read_one) {
    const toml::node* const node = find(key);
    if (node == nullptr) return;
    need(node->is_table(), key, "must be a table, begun with [" + key + "]");
    toml_section inner(*node->as_table(), file_);
    read_one(inner);
    inner.finish();
  }

  /// The same for each [[key]].
  void tables(const std::string& key, std::size_t most, const auto& read_one) {
    const toml::node* const node = find(key);
    if (node == nullptr) return;
    need(node->is_array_of_tables(), key, "must be tables, each begun with [[" + key + "]]");
    need(node->as_array()->size() <= most, key, fmt::format("may come at most {} times", most));
    for (const toml::node& item : *node->as_array()) {
      toml_section inner(*item.as_table(), file_);
      read_one(inner);
      inner.finish();
    }
  }

  void finish() const {
    for (const auto& entry : *table_)
      if (const std::string key(entry.first.str()); std::ranges::count(known_, key) == 0)
        fail(key, "there is no key " + io::in_quotes(key) +
                      " here. A key belongs to the last [table] above it, and this one has: " +
                      listed(known_, 60));
  }

 private:
  const toml::node* find(const std::string& key) {
    known_.push_back(key);
    return table_->get(key);
  }

  template <class T>
  bool take(const std::string& key, T& value, const std::string& rule) {
    const toml::node* const node = find(key);
    if (node == nullptr) return false;
    const std::optional<T> found = node->value_exact<T>();
    need(found.has_value(), key, rule);
    value = found.value_or(T{});
    return true;
  }

  const toml::table* table_;
  std::string file_;
  std::vector<std::string> known_;
};

}  // namespace prefrank::live::detail
