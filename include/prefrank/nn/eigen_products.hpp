// One matrix product by Eigen.
#pragma once

#include <Eigen/Core>

#include "prefrank/nn/backend.hpp"

namespace prefrank::nn {

template <class T>
struct eigen_products {
  static void multiply(const product<T>& p) {
    using matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    using step = Eigen::OuterStride<>;
    const auto with = [](const operand<T>& x, idx rows, idx cols, auto use) {
      using view = Eigen::Map<const matrix, 0, step>;
      if (x.transposed) {
        use(view(x.data, cols, rows, step(x.row_step)).transpose());  // NOLINT(*-call-argument)
      } else {
        use(view(x.data, rows, cols, step(x.row_step)));
      }
    };
    Eigen::Map<matrix, 0, step> out(p.out.data, p.rows, p.cols, step(p.out_row_step));
    if (!p.out.adds) out.setZero();
    with(p.a, p.rows, p.inner, [&](const auto& a) {
      with(p.b, p.inner, p.cols, [&](const auto& b) { out.noalias() += a * b; });
    });
  }
};

}  // namespace prefrank::nn
