// Each operation records its backward pass here, and layers remember nothing. So one layer can
// serve many inputs in a step.
#pragma once

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "prefrank/core/random.hpp"
#include "prefrank/nn/tensor.hpp"

namespace prefrank::nn {

struct tape_options {
  bool records = false;
  bool training = false;  ///< Whether dropout acts.
  std::uint64_t key = 0;  ///< Of the seed and the step. The same key drops the same elements.
};

class tape {
 public:
  explicit tape(tape_options options = {}) : options_(options) {}

  [[nodiscard]] bool training() const { return options_.training; }

  /// A stream of its own for each random operation, in the order of the calls.
  random_engine next_stream() { return random_engine{options_.key, streams_++}; }

  /// Whether an operation on these inputs needs a backward pass.
  template <class... Tensors>
  [[nodiscard]] bool follows(const Tensors&... inputs) const {
    return options_.records && (inputs.wants_gradient() || ...);
  }

  /// backward() will be called if a gradient reaches `out`.
  template <backend B>
  void record(const tensor<B>& out, std::function<void()> backward) {
    out.want_gradient();
    steps_.emplace_back([out, step = std::move(backward)] {
      if (out.gradient().data() != nullptr) step();
    });
  }

  /// Passes back the gradients that outputs have been given, and frees each step once it has run.
  void backward() {
    for (; !steps_.empty(); steps_.pop_back()) steps_.back()();
  }

  /// Adds the gradient of weight * sum(loss) to every parameter's.
  template <backend B>
  void backward(const tensor<B>& loss, scalar_of<B> weight = 1) {
    loss.give_gradient(filled<B>(loss.size(), weight));
    backward();
  }

 private:
  tape_options options_;
  std::uint64_t streams_ = 0;
  std::vector<std::function<void()>> steps_;
};

}  // namespace prefrank::nn
