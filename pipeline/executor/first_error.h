#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <limits>
#include <mutex>
#include <utility>

namespace stoker {

/// Of the errors that parallel work throws, keeps that of the lowest index, so that which one is
/// reported does not depend on timing.
class FirstError {
 public:
  /// Runs `work`, unless a lower index has failed, and catches what it throws.
  template <class Work>
  void guard(int64_t index, const Work& work) noexcept {
    if (index > index_.load(std::memory_order_relaxed)) {
      return;
    }
    try {
      work();
    } catch (...) {
      const std::lock_guard lock(mutex_);
      if (index < index_) {
        index_ = index;
        error_ = std::current_exception();
      }
    }
  }

  /// Runs `work` whatever has failed, once all other work has finished. Its error ranks last.
  template <class Work>
  void guard_last(const Work& work) noexcept {
    try {
      work();
    } catch (...) {
      guard(kNone - 1, [] { throw; });
    }
  }

  /// Makes `guard` skip everything from now on.
  void cancel() { index_ = -1; }

  /// Whether work failed or was cancelled.
  bool stopped() const { return index_ != kNone; }

  /// Call once all work has finished. Hands the error over, if there is one.
  void rethrow() {
    if (error_) {
      std::rethrow_exception(std::exchange(error_, nullptr));
    }
  }

 private:
  static constexpr int64_t kNone = std::numeric_limits<int64_t>::max();

  std::mutex mutex_;
  std::atomic<int64_t> index_{kNone};
  std::exception_ptr error_;
};

}  // namespace stoker
