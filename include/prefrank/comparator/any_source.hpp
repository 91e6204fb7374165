// Any vote source behind one type, for programs that choose it at run time.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "prefrank/comparator/concept.hpp"

namespace prefrank {

class any_source {
 public:
  template <vote_source Source>
  static any_source of(const Source& source) {
    return {std::make_shared<const shared>(shared{
                source.participants(), source.population(),
                [source](std::uint64_t seed) -> listeners { return source.with_seed(seed); }}),
            source};
  }

  std::optional<answer> operator()(const trial& asked) { return listeners_(asked); }
  [[nodiscard]] const roster& participants() const { return shared_->members; }
  [[nodiscard]] const vote_table& population() const { return shared_->population; }
  [[nodiscard]] any_source with_seed(std::uint64_t seed) const {
    return {shared_, shared_->with_seed(seed)};
  }

 private:
  using listeners = std::function<std::optional<answer>(const trial&)>;
  struct shared {
    roster members;
    vote_table population;
    std::function<listeners(std::uint64_t)> with_seed;
  };

  any_source(std::shared_ptr<const shared> data, listeners asked)
      : shared_(std::move(data)), listeners_(std::move(asked)) {}

  std::shared_ptr<const shared> shared_;
  listeners listeners_;
};

}  // namespace prefrank
