// Independent jobs on OpenMP's threads, which the kernels use too. Kernels inside a job stay on its
// thread.
#pragma once

#include <omp.h>

#include <exception>
#include <functional>

#include "prefrank/nn/backend.hpp"

namespace prefrank::nn {

/// Calls job(0), ..., job(count - 1) on OpenMP's threads. The first exception is rethrown.
inline void on_all_threads(idx count, const std::function<void(idx)>& job) {
  if (count == 1 || omp_in_parallel() != 0) {
    for (idx i = 0; i < count; ++i) job(i);
    return;
  }
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic)
  for (idx i = 0; i < count; ++i) {
    try {
      job(i);
    } catch (...) {
#pragma omp critical(prefrank_failure)
      if (!failure) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace prefrank::nn
