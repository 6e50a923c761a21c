#pragma once

#include <stoker/operators/storage/extent.h>
#include <stoker/pipeline/fetch.h>

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <mutex>
#include <span>

namespace stoker::operators {

/// One extent on its way into memory. Whatever transfers it holds only a `weak_ptr`, and gives up
/// when that expires.
class Download final : public Fetch {
 public:
  explicit Download(Extent extent) : extent_(std::move(extent)), size_(extent_.size) {}

  const Extent& extent() const { return extent_; }

  // Exactly one of these two is called, once.

  /// Hands over all of the extent's bytes.
  void succeed(std::string bytes);
  void fail(std::exception_ptr error);

  /// Waits, polling for interrupts. Throws a copy of what it failed with.
  std::span<const std::byte> bytes();

  int64_t size() const override { return size_; }
  void when_done(std::function<void()> then) override;

 private:
  void finish(std::string bytes, std::exception_ptr error);

  const Extent extent_;
  std::atomic<int64_t> size_;
  std::mutex mutex_;
  std::condition_variable finished_;
  bool is_done_ = false;
  std::string bytes_;
  std::exception_ptr error_;
  std::vector<std::function<void()>> waiting_;
};

}  // namespace stoker::operators
