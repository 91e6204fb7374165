// Names, numbered in the order of their first use.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <initializer_list>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "prefrank/core/hash_index.hpp"
#include "prefrank/core/random.hpp"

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
    const auto known = find(name);
    return known ? *known : append(name);
  }

  /// Throws if the name is already there.
  std::uint32_t add_new(std::string_view name) {
    if (find(name)) throw std::invalid_argument("the name '" + std::string(name) + "' is repeated");
    return add(name);
  }

  [[nodiscard]] std::optional<std::uint32_t> find(std::string_view name) const {
    const key wanted{*this, name};
    const auto id = index_.find(wanted.hash(), wanted);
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
  /// A name's length and its first and last 8 bytes, which is all of a name of up to 16. Comparing
  /// these needs no call and no loop, and readers look up several names for every row.
  struct digest {
    std::size_t size = 0;
    std::uint64_t head = 0;
    std::uint64_t tail = 0;

    explicit digest(std::string_view name) : size(name.size()) {
      const auto load = [&](std::size_t bytes) {
        std::memcpy(&head, name.data(), bytes);
        std::memcpy(&tail, name.data() + size - bytes, bytes);
      };
      if (size >= 8) {
        load(8);
      } else if (size >= 4) {
        load(4);
      } else {
        for (const char c : name) head = head << 8U | static_cast<unsigned char>(c);
      }
    }
    friend bool operator==(const digest&, const digest&) = default;
  };

  struct key {
    const name_table& table;
    std::string_view name;
    digest brief{name};

    [[nodiscard]] std::uint64_t hash() const {
      if (brief.size > 16) return std::hash<std::string_view>{}(name);
      return random_engine::mix(brief.head + std::rotl(brief.tail * 0x9e3779b97f4a7c15U, 29) +
                                brief.size);
    }
    bool operator()(std::uint32_t id) const {
      return table.digests_[id] == brief && (brief.size <= 16 || table.names_[id] == name);
    }
  };

  std::uint32_t append(std::string_view name) {
    const key added{*this, name};
    const auto id = index_.find_or_add(added.hash(), size(), added);
    digests_.push_back(added.brief);
    names_.emplace_back(name);
    return id;
  }

  std::vector<digest> digests_;
  std::vector<std::string> names_;
  detail::hash_index index_;
};

}  // namespace prefrank
