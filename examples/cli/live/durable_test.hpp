// A proctor that many threads share, and whose replies wait for the disk.
//
// The changes of all who are waiting go in one transaction, so a slow disk adds to each wait but
// does not limit the rate. If it fails, the proctor goes back to what the disk holds.
#pragma once

#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>
#include <thread>

#include "proctor.hpp"

namespace cli::live {

class durable_test {
 public:
  /// store(position of the first, entries) returns once they are safe.
  using store_function = std::function<void(std::size_t, std::span<const entry>)>;

  durable_test(proctor rules, store_function store);

  /// Returns, or throws what the work threw, once all that it did and saw is stored. Throws the
  /// store's error if that fails.
  void change(const std::function<void(proctor&)>& work);

  /// For work that adds no entry, and promises nothing.
  template <class Work>
  auto look(const Work& work) {
    const std::scoped_lock lock(mutex_);
    return work(rules_);
  }

  [[nodiscard]] std::vector<entry> stored_entries();

 private:
  struct batch {
    std::promise<void> promise;
    std::shared_future<void> stored = promise.get_future();
  };

  void write_batches(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any more_;
  proctor rules_;
  store_function store_;
  std::size_t stored_;  // Entries up to here are safe,
  std::size_t taken_;   // and those up to here are being written, for `writing_`.
  batch writing_;
  batch gathering_;
  std::jthread writer_;
};

}  // namespace cli::live
