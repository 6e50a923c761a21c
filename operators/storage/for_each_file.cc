#include <stoker/operators/storage/for_each_file.h>

#include <stoker/core/interrupt.h>
#include <stoker/core/process.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>
#include <system_error>
#include <vector>

namespace stoker::operators {
namespace {

constexpr int kMostVisitors = 32;
// A cold disk leaves even local scans waiting for most of their time.
constexpr int kThreadsPerCpu = 2;
constexpr std::chrono::milliseconds kVisitPatience{50};

struct Abandoned : std::exception {};

class Visits {
 public:
  Visits(int64_t count, FunctionRef<void(int64_t)> visit) : end_(count), visit_(visit) {}

  void work() {
    int64_t index = 0;
    const auto stop_if_unwanted = [&] {
      if (index >= end_) {
        throw Abandoned();
      }
    };
    const InterruptScope scope(stop_if_unwanted);
    while ((index = next_++) < end_) {
      try {
        visit_(index);
      } catch (...) {
        fail(index);
      }
    }
  }

  /// Keeps the exception being handled, unless an earlier index has one, and drops later indices.
  void fail(int64_t index) {
    const std::lock_guard lock(mutex_);
    if (index < end_) {
      end_ = index;
      error_ = std::current_exception();
    }
  }

  void rethrow() const {
    if (error_) {
      std::rethrow_exception(error_);
    }
  }

 private:
  std::atomic<int64_t> next_ = 0;
  std::atomic<int64_t> end_;
  FunctionRef<void(int64_t)> visit_;
  std::mutex mutex_;
  std::exception_ptr error_;
};

}  // namespace

void for_each_file(int64_t count, bool is_slow, FunctionRef<void(int64_t index)> visit) {
  const int most =
      is_slow ? kMostVisitors : std::min(kThreadsPerCpu * available_cpus(), kMostVisitors);
  Visits visits(count, visit);
  std::vector<std::future<void>> threads;
  try {
    while (std::ssize(threads) < std::min<int64_t>(count, most)) {
      threads.push_back(std::async(std::launch::async, [&] { visits.work(); }));
    }
    for (const std::future<void>& thread : threads) {
      while (thread.wait_for(kVisitPatience) == std::future_status::timeout) {
        poll_interrupt();
      }
    }
  } catch (const std::system_error&) {
    visits.work();  // No more threads can be had.
  } catch (...) {
    visits.fail(-1);
  }
  threads.clear();
  visits.rethrow();
}

}  // namespace stoker::operators
