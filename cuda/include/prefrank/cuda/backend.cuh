// The CUDA back end of nn/. Use gpu::backend wherever nn::cpu<float> would stand, in a file that
// nvcc compiles. Its tensors belong to the thread that made them.
#pragma once

#include "prefrank/cuda/cublas.cuh"
#include "prefrank/cuda/staging.cuh"

namespace prefrank::gpu {

/// Kernels are compiled for the host too, where these are never called.
struct device_thread {
#ifdef __CUDA_ARCH__
  __device__ static unsigned block() { return blockIdx.x; }
  __device__ static int index() { return static_cast<int>(threadIdx.x); }
  __device__ static void sync() { __syncthreads(); }
  __device__ static float exchange(float value, int mask) {
    return __shfl_xor_sync(~0U, value, mask);
  }
  __device__ static float* shared() {
    __shared__ float values[block_size];
    return values;
  }
#else
  PREFRANK_KERNEL static unsigned block() { return 0; }
  PREFRANK_KERNEL static int index() { return 0; }
  PREFRANK_KERNEL static void sync() {}
  PREFRANK_KERNEL static float exchange(float value, int /*mask*/) { return value; }
  PREFRANK_KERNEL static float* shared() { return nullptr; }
#endif
};

template <class Kernel>
__global__ __launch_bounds__(block_size) void run_grid(const Kernel kernel) {
  kernel(device_thread{});
}

struct device_machine {
  using scalar = float;
  using thread = device_thread;

  static std::shared_ptr<std::byte> allocate(std::size_t bytes) { return gpu::allocate(bytes); }

  static void upload(void* to, const void* from, std::size_t bytes) {
    staging_ring::of_this_thread().upload(static_cast<std::byte*>(to),
                                          static_cast<const std::byte*>(from), bytes);
  }

  static void download(void* to, const void* from, std::size_t bytes) {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, cudaStreamPerThread),
          "copying from the GPU");
    synchronize("running on the GPU");
  }

  static void gemm(const column_major_product<float>& p) { blas::of_this_thread().gemm(p); }
  static void allow_rounding(bool allowed) { blas::of_this_thread().may_round = allowed; }

  template <class Kernel>
  static void launch(unsigned blocks, const Kernel& kernel) {
    run_grid<<<blocks, block_size, 0, cudaStreamPerThread>>>(kernel);
    check(cudaGetLastError(), "launching a kernel");
  }
};

using backend = grid_backend<device_machine>;

}  // namespace prefrank::gpu
