// Matrix products on the CPU. Floats go to oneDNN where PREFRANK_HAS_ONEDNN is defined, and
// everything else to Eigen. Both use all of OpenMP's threads, unless called from one of them.
#pragma once

#ifdef PREFRANK_HAS_ONEDNN
#include <oneapi/dnnl/dnnl.h>

#include <stdexcept>
#else
#include "prefrank/nn/eigen_products.hpp"
#endif

#include "prefrank/nn/backend.hpp"

namespace prefrank::nn {

/// With oneDNN, a program that computes in doubles also includes eigen_products.hpp.
template <class T>
struct eigen_products;

template <class T>
struct cpu_products : eigen_products<T> {};

#ifdef PREFRANK_HAS_ONEDNN
template <>
struct cpu_products<float> {
  static void multiply(const product<float>& p) {
    if (dnnl_sgemm(p.a.transposed ? 'T' : 'N', p.b.transposed ? 'T' : 'N', p.rows, p.cols, p.inner,
                   1, p.a.data, p.a.row_step, p.b.data, p.b.row_step, p.out.adds ? 1 : 0,
                   p.out.data, p.out_row_step) != dnnl_success)
      throw std::runtime_error("oneDNN could not multiply two matrices");
  }
};
#endif

}  // namespace prefrank::nn
