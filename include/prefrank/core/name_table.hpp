// Names, numbered in the order of their first use.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "prefrank/core/hash_index.hpp"

namespace prefrank {

class name_table {
 public:
  name_table() = default;
  name_table(std::initializer_list<std::string_view> names) {
    for (const auto name : names) add_new(name);
  }
  name_table(const std::vector<std::string>& names) {
    for (const auto& name : names) add_new(name);
  }

  /// prefix01, prefix02, ...
  static name_table numbered(const std::string& prefix, std::size_t count) {
    name_table table;
    const std::size_t width = std::to_string(count).size();
    for (std::size_t i = 1; i <= count; ++i) {
      const std::string digits = std::to_string(i);
      table.add(std::string(prefix).append(width - digits.size(), '0').append(digits));
    }
    return table;
  }

  /// The name's id, which is size() if it is new.
  std::uint32_t add(std::string_view name) {
    const auto id = index_.find_or_add(hash(name), size(), equals{names_, name});
    if (id == size()) names_.emplace_back(name);
    return id;
  }

  /// Throws if the name is already there.
  std::uint32_t add_new(std::string_view name) {
    if (find(name)) throw std::invalid_argument("the name '" + std::string(name) + "' is repeated");
    return add(name);
  }

  [[nodiscard]] std::optional<std::uint32_t> find(std::string_view name) const {
    const auto id = index_.find(hash(name), equals{names_, name});
    return id == unknown ? std::nullopt : std::optional{id};
  }

  /// Throws if the name is not there.
  [[nodiscard]] std::uint32_t id(std::string_view name) const {
    if (const auto found = find(name)) return *found;
    throw std::invalid_argument("the name '" + std::string(name) + "' is not known");
  }

  /// The id of each of our names in another table, or unknown.
  [[nodiscard]] std::vector<std::uint32_t> ids_in(const name_table& other) const {
    std::vector<std::uint32_t> ids;
    ids.reserve(size());
    for (const auto& name : names_) ids.push_back(other.find(name).value_or(unknown));
    return ids;
  }

  [[nodiscard]] std::vector<std::string> missing_from(const name_table& other) const {
    std::vector<std::string> missing;
    for (const auto& name : names_)
      if (!other.find(name)) missing.push_back(name);
    return missing;
  }

  const std::string& operator[](std::size_t id) const { return names_[id]; }
  [[nodiscard]] std::size_t size() const { return names_.size(); }
  [[nodiscard]] bool empty() const { return names_.empty(); }
  [[nodiscard]] auto begin() const { return names_.begin(); }
  [[nodiscard]] auto end() const { return names_.end(); }

 private:
  struct equals {
    const std::vector<std::string>& names;
    std::string_view name;
    bool operator()(std::uint32_t id) const { return names[id] == name; }
  };
  static std::uint64_t hash(std::string_view name) { return std::hash<std::string_view>{}(name); }

  std::vector<std::string> names_;
  detail::hash_index index_;
};

}  // namespace prefrank
