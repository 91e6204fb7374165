#include "durable_test.hpp"

namespace cli::live {

durable_test::durable_test(proctor rules, store_function store)
    : rules_(std::move(rules)),
      store_(std::move(store)),
      stored_(rules_.entries().size()),
      taken_(stored_),
      writer_([this](const std::stop_token& stop) { write_batches(stop); }) {}

void durable_test::change(const std::function<void(proctor&)>& work) {
  std::exception_ptr failure;
  std::shared_future<void> stored;
  {
    const std::scoped_lock lock(mutex_);
    try {
      work(rules_);
    } catch (...) {
      failure = std::current_exception();
    }
    if (const std::size_t seen = rules_.entries().size(); seen > stored_)
      stored = (seen > taken_ ? gathering_ : writing_).stored;
  }
  more_.notify_one();
  if (stored.valid()) stored.get();
  if (failure) std::rethrow_exception(failure);
}

std::vector<entry> durable_test::stored_entries() {
  const std::scoped_lock lock(mutex_);
  const auto safe = std::span(rules_.entries()).first(stored_);
  return {safe.begin(), safe.end()};
}

void durable_test::write_batches(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (more_.wait(lock, stop, [&] { return rules_.entries().size() > stored_; })) {
    const auto rest = std::span(rules_.entries()).subspan(stored_);
    const std::vector<entry> fresh(rest.begin(), rest.end());
    taken_ = rules_.entries().size();
    writing_ = std::exchange(gathering_, {});
    lock.unlock();
    std::exception_ptr failure;
    try {
      store_(stored_, fresh);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    if (failure) {
      rules_.roll_back(taken_ = stored_);
      writing_.promise.set_exception(failure);
      std::exchange(gathering_, {}).promise.set_exception(failure);
    } else {
      stored_ = taken_;
      writing_.promise.set_value();
    }
  }
}

}  // namespace cli::live
