// Uploads that do not wait for the device. A copy from ordinary memory may, so the bytes first go
// to a ring of pinned pages. The host waits only when it is a whole ring ahead.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "prefrank/cuda/runtime.cuh"

namespace prefrank::gpu {

class staging_ring {
 public:
  static staging_ring& of_this_thread() {
    thread_local staging_ring instance;
    return instance;
  }

  void upload(std::byte* to, const std::byte* from, std::size_t bytes) {
    while (bytes > 0) {
      if (used_ >= page_bytes) turn_page();
      const std::size_t part = std::min(bytes, page_bytes - used_);
      std::byte* const pinned = memory_.get() + page_ * page_bytes + used_;
      std::memcpy(pinned, from, part);
      check(cudaMemcpyAsync(to, pinned, part, cudaMemcpyHostToDevice, cudaStreamPerThread), job);
      used_ += (part + 255) / 256 * 256;
      to += part;
      from += part;
      bytes -= part;
    }
  }

 private:
  static constexpr std::size_t pages = 8;
  static constexpr std::size_t page_bytes = std::size_t{4} << 20U;
  static constexpr const char* job = "copying to the GPU";

  struct release {
    void operator()(cudaEvent_t event) const { static_cast<void>(cudaEventDestroy(event)); }
    void operator()(std::byte* memory) const { static_cast<void>(cudaFreeHost(memory)); }
  };

  staging_ring() {
    void* memory = nullptr;
    check(cudaMallocHost(&memory, pages * page_bytes), job);
    memory_.reset(static_cast<std::byte*>(memory));
    for (auto& copied : copied_) {
      cudaEvent_t event = nullptr;
      check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), job);
      copied.reset(event);
    }
  }

  void turn_page() {
    check(cudaEventRecord(copied_[page_].get(), cudaStreamPerThread), job);
    page_ = (page_ + 1) % pages;
    used_ = 0;
    check(cudaEventSynchronize(copied_[page_].get()), job);
  }

  std::unique_ptr<std::byte, release> memory_;
  std::array<std::unique_ptr<CUevent_st, release>, pages> copied_;
  std::size_t page_ = 0;
  std::size_t used_ = 0;
};

}  // namespace prefrank::gpu
