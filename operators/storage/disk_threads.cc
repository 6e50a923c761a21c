#include <stoker/operators/storage/disk_threads.h>

#include <stoker/core/process.h>

#include <pthread.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>
#include <thread>

namespace stoker::operators {
namespace {

constexpr int kMostDiskThreads = 32;
constexpr std::chrono::seconds kDiskThreadIdleLife{1};

class DiskThreads {
 public:
  void add(std::function<void()> task) {
    std::unique_lock lock(mutex_);
    if (std::ssize(tasks_) >= idle_ && count_ < kMostDiskThreads) {
      try {
        std::thread([this] { work(); }).detach();
        ++count_;
      } catch (const std::system_error&) {
        if (count_ == 0) {
          lock.unlock();
          task();
          return;
        }
      }
    }
    tasks_.push_back(std::move(task));
    changed_.notify_one();
  }

 private:
  void work() {
    pthread_setname_np(pthread_self(), "stoker-disk");
    while (const std::function<void()> task = next()) {
      task();
    }
  }

  /// Null when the thread is to leave.
  std::function<void()> next() {
    std::unique_lock lock(mutex_);
    ++idle_;
    changed_.wait_for(lock, kDiskThreadIdleLife, [&] { return !tasks_.empty(); });
    --idle_;
    if (tasks_.empty()) {
      --count_;
      return nullptr;
    }
    std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    return task;
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  int count_ = 0;
  int idle_ = 0;
};

}  // namespace

void run_on_disk_thread(std::function<void()> task) {
  per_process<DiskThreads>().add(std::move(task));
}

}  // namespace stoker::operators
