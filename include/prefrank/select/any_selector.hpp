// Any selector behind one type, for programs that choose it at run time.
#pragma once

#include <any>
#include <optional>
#include <utility>
#include <vector>

#include "prefrank/select/comparison.hpp"
#include "prefrank/select/concept.hpp"

namespace prefrank {

class any_selector {
 public:
  using sorted = std::optional<std::vector<system_id>>;

  template <selector S>
  static any_selector of(S select) {
    any_selector result;
    result.held_ = std::move(select);
    result.next_ = [](std::any& held, const test_state& state) {
      return std::any_cast<S&>(held).next(state);
    };
    if constexpr (requires { select.order(); })
      result.order_ = [](const std::any& held) { return std::any_cast<const S&>(held).order(); };
    if constexpr (requires(const test_state& state) { select.verdicts(state); })
      result.verdicts_ = [](const std::any& held, const test_state& state) {
        return std::any_cast<const S&>(held).verdicts(state);
      };
    return result;
  }

  pick next(const test_state& state) { return next_(held_, state); }
  [[nodiscard]] sorted order() const { return order_ != nullptr ? order_(held_) : std::nullopt; }
  /// Empty unless it compares systems with a baseline.
  [[nodiscard]] std::vector<comparison_result> verdicts(const test_state& state) const {
    return verdicts_ != nullptr ? verdicts_(held_, state) : std::vector<comparison_result>{};
  }

 private:
  std::any held_;
  pick (*next_)(std::any&, const test_state&) = nullptr;
  sorted (*order_)(const std::any&) = nullptr;
  std::vector<comparison_result> (*verdicts_)(const std::any&, const test_state&) = nullptr;
};

}  // namespace prefrank
