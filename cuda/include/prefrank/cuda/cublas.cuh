// Matrix products by cuBLAS, on the calling thread's stream.
#pragma once

#include <cublas_v2.h>

#include <memory>
#include <string>

#include "prefrank/cuda/grid_backend.hpp"
#include "prefrank/cuda/runtime.cuh"

namespace prefrank::gpu {

inline void check(cublasStatus_t status, std::string_view what) {
  if (status == CUBLAS_STATUS_ALLOC_FAILED) check(cudaErrorMemoryAllocation, what);
  if (status != CUBLAS_STATUS_SUCCESS)
    throw device_error(std::string(what) + ": " + cublasGetStatusString(status));
}

class blas {
 public:
  static blas& of_this_thread() {
    thread_local blas instance;
    return instance;
  }

  bool may_round = false;

  void gemm(const column_major_product<float>& p) const {
    const float one = 1;
    const float kept = p.c.adds ? 1 : 0;
    const auto side = [](const nn::operand<float>& x) {
      return x.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    };
    check(cublasGemmStridedBatchedEx_64(
              handle_.get(), side(p.a), side(p.b), p.m, p.n, p.k, &one, p.a.data, CUDA_R_32F,
              p.a.row_step, p.a.batch_step, p.b.data, CUDA_R_32F, p.b.row_step, p.b.batch_step,
              &kept, p.c.data, CUDA_R_32F, p.c_step, p.c_batch_step, p.batch,
              may_round && !p.exact ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F,
              CUBLAS_GEMM_DEFAULT),
          "multiplying matrices");
  }

 private:
  blas() {
    require_device();
    cublasHandle_t made = nullptr;
    check(cublasCreate(&made), "starting cuBLAS");
    handle_.reset(made);
    check(cublasSetStream(made, cudaStreamPerThread), "starting cuBLAS");
  }

  std::unique_ptr<cublasContext, decltype(&cublasDestroy)> handle_{nullptr, cublasDestroy};
};

}  // namespace prefrank::gpu
