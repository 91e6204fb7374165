// Items grouped by a small integer key, in linear time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace prefrank::detail {

/// A counting sort. Each bucket keeps the order in which its items came.
template <class Item = std::uint32_t>
class buckets {
 public:
  buckets() = default;

  /// `produce(put)` calls `put(key, item)` for every item, and is run twice.
  template <class Produce>
  buckets(std::size_t keys, Produce produce) : start_(keys + 2) {
    produce([&](std::size_t key, const Item&) { ++start_[key + 2]; });
    std::partial_sum(start_.begin(), start_.end(), start_.begin());
    items_.resize(start_.back());
    produce([&](std::size_t key, const Item& item) { items_[start_[key + 1]++] = item; });
  }

  [[nodiscard]] std::size_t size() const { return start_.size() - 2; }
  std::span<const Item> operator[](std::size_t key) const {
    return {items_.data() + start_[key], start_[key + 1] - start_[key]};
  }
  std::span<Item> operator[](std::size_t key) {
    return {items_.data() + start_[key], start_[key + 1] - start_[key]};
  }

 private:
  std::vector<std::size_t> start_ = {0, 0};
  std::vector<Item> items_;
};

/// The positions 0..count-1, grouped by `key_of(position)`. A key out of range is left out.
template <class KeyOf>
buckets<> group_positions(std::size_t count, std::size_t keys, KeyOf key_of) {
  return {keys, [&](auto put) {
            for (std::uint32_t i = 0; i < count; ++i)
              if (const std::size_t key = key_of(i); key < keys) put(key, i);
          }};
}

}  // namespace prefrank::detail
