// What `--device cuda` loads.
#include <prefrank/cuda/backend.cuh>
#include <prefrank/speech/standard_network.hpp>

extern "C" [[gnu::visibility("default")]] prefrank::network_maker prefrank_cuda_maker() {
  prefrank::gpu::require_device();
  return prefrank::standard_network<prefrank::gpu::backend>;
}
