// cpp-httplib gives each connection a thread until it ends, so a fixed pool is soon held by
// connections that send nothing. This pool starts another thread whenever all are busy.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "prefrank/live/bounded_server.hpp"

namespace prefrank::live {

class growing_pool : public httplib::TaskQueue {
  using job = std::function<void()>;
  /// void before cpp-httplib 0.15, and then bool.
  using accepted = decltype(std::declval<httplib::TaskQueue&>().enqueue(job()));

 public:
  static constexpr std::size_t most_threads = 4096;

  accepted enqueue(job work) override {
    const std::scoped_lock lock(mutex_);
    jobs_.push_back(std::move(work));
    try {
      if (jobs_.size() > idle_ && threads_.size() < most_threads)
        threads_.emplace_back([this] { serve(); });
    } catch (const std::system_error&) {
      if (threads_.empty()) throw;  // Otherwise the job waits for a thread that there is.
    }
    more_.notify_one();
    // NOLINTNEXTLINE(readability-avoid-return-with-void-value): newer versions return a bool.
    return static_cast<accepted>(true);
  }

  void shutdown() override {
    {
      const std::scoped_lock lock(mutex_);
      closing_ = true;
    }
    more_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

 private:
  void serve() {
    std::unique_lock lock(mutex_);
    while (true) {
      ++idle_;
      more_.wait(lock, [&] { return closing_ || !jobs_.empty(); });
      --idle_;
      if (jobs_.empty()) return;
      const job work = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      work();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable more_;
  std::deque<job> jobs_;
  std::vector<std::thread> threads_;
  std::size_t idle_ = 0;
  bool closing_ = false;
};

}  // namespace prefrank::live
