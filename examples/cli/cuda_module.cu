// What `--device cuda` loads.
#include <prefrank/cuda/backend.cuh>
#include <prefrank/cuda/gpu_pairs.cuh>
#include <prefrank/speech/standard_network.hpp>

#include "devices.hpp"

extern "C" const cli::device* prefrank_cuda_device() {
  using namespace prefrank;
  gpu::require_device();
  static const cli::device found = cli::device_with<gpu_pairs>(standard_network<gpu::backend>);
  return &found;
}
