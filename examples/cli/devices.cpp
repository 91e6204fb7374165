#include "devices.hpp"

#include <dlfcn.h>

#include <prefrank/nn/cpu.hpp>
#include <prefrank/speech/standard_network.hpp>

namespace cli {
namespace {

/// The CUDA code is a module of its own, so the command starts quickly, and without cuBLAS.
prefrank::network_maker cuda_maker() {
#ifdef PREFRANK_CUDA_MODULE
  void* const module = dlopen(PREFRANK_CUDA_MODULE, RTLD_NOW);
  void* const entry = module != nullptr ? dlsym(module, "prefrank_cuda_maker") : nullptr;
  if (entry == nullptr)
    throw prefrank::device_error(std::string("the CUDA code cannot be loaded: ") + dlerror());
  return reinterpret_cast<prefrank::network_maker (*)()>(entry)();
#else
  throw prefrank::device_error("no GPU can be used: this prefrank was built without CUDA");
#endif
}

}  // namespace

prefrank::network_maker use_device(const device_options& options) {
  if (options.threads > 0) omp_set_num_threads(static_cast<int>(options.threads));
  if (options.device == "cuda") return cuda_maker();
  return prefrank::standard_network<prefrank::nn::cpu<float>>;
}

}  // namespace cli
