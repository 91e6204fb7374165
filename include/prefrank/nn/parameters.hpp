// A model's parameters, by name. Saving, loading, freezing and the optimiser all use these names.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "prefrank/core/random.hpp"
#include "prefrank/nn/tensor.hpp"

namespace prefrank::nn {

template <backend B>
struct parameter {
  std::string name;
  tensor<B> value;
};

template <backend B>
using parameter_list = std::vector<parameter<B>>;

/// Where a module makes its parameters: a list, and a prefix such as "encoder.layers.3.".
template <backend B>
class scope {
 public:
  /// The list must outlive the scope.
  scope(parameter_list<B>& list, std::uint64_t seed) : list_(&list), seed_(seed) {}

  scope operator/(const std::string& name) const {
    scope inner = *this;
    inner.prefix_ += name + '.';
    return inner;
  }

  [[nodiscard]] tensor<B> constant(const std::string& name, idx cols, double value) const {
    return make(name, 1, std::vector<double>(cols, value));
  }

  /// Uniform within 1 / sqrt(fan_in) of zero. The values follow from the seed and the name, so
  /// switching one module off leaves the others as they were.
  [[nodiscard]] tensor<B> uniform(const std::string& name, idx rows, idx cols, idx fan_in) const {
    random_engine random{seed_};
    for (const char letter : prefix_ + name)
      random = random_engine{random(), static_cast<unsigned char>(letter)};
    std::vector<double> values(rows * cols);
    const double bound = 1 / std::sqrt(static_cast<double>(fan_in));
    for (double& value : values) value = bound * (2 * random.uniform() - 1);
    return make(name, rows, values);
  }

 private:
  [[nodiscard]] tensor<B> make(const std::string& name, idx rows,
                               const std::vector<double>& values) const {
    const auto taken = [&](const parameter<B>& p) { return p.name == prefix_ + name; };
    require_shape(!values.empty() && std::none_of(list_->begin(), list_->end(), taken), "scope",
                  "a parameter needs a size and a name of its own");
    tensor<B> made(rows, std::ssize(values) / rows, uploaded<B>(values));
    made.want_gradient();
    list_->push_back({prefix_ + name, made});
    return made;
  }

  parameter_list<B>* list_;
  std::uint64_t seed_;
  std::string prefix_;
};

}  // namespace prefrank::nn
