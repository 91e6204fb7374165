// Turns names on the command line into policies. Their types are erased, so that the listening
// test and the simulator are compiled once.
#pragma once

#include <any>
#include <functional>
#include <optional>
#include <prefrank/aggregate/ranking.hpp>
#include <prefrank/comparator/concept.hpp>
#include <prefrank/io/dataset.hpp>
#include <prefrank/select/concept.hpp>

#include "options.hpp"

namespace cli {

using any_aggregator = std::function<prefrank::ranking(const prefrank::vote_table&)>;

class any_selector {
 public:
  using sorted = std::optional<std::vector<prefrank::system_id>>;

  template <class S>
  static any_selector of(S selector) {
    any_selector result;
    result.held_ = std::move(selector);
    result.next_ = [](std::any& held, const prefrank::test_state& state) {
      return std::any_cast<S&>(held).next(state);
    };
    if constexpr (requires { selector.order(); })
      result.order_ = [](const std::any& held) { return std::any_cast<const S&>(held).order(); };
    return result;
  }

  prefrank::pick next(const prefrank::test_state& state) { return next_(held_, state); }
  [[nodiscard]] sorted order() const { return order_ != nullptr ? order_(held_) : std::nullopt; }

 private:
  std::any held_;
  prefrank::pick (*next_)(std::any&, const prefrank::test_state&) = nullptr;
  sorted (*order_)(const std::any&) = nullptr;
};

any_aggregator make_aggregator(const std::string& model);

/// `earlier` holds prior scores by system id, or nothing.
any_selector make_selector(const std::string& name, const selector_options& options,
                           const std::vector<double>& earlier);

}  // namespace cli
