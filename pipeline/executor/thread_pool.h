#pragma once

#include <stoker/kernels/context.h>

#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <thread>
#include <vector>

namespace stoker {

class ThreadPool;

/// One thread of a pool, as the code running on it sees it. Another thread may make one too, to
/// have the pool help with its parallel loops.
class Worker final : public CpuContext {
 public:
  Worker(ThreadPool& pool, const BufferPool& buffers)
      : CpuContext(buffers), pool_(pool), storage_(buffers) {}

  /// For a sample's intermediate values. `scratchpad()` is for kernels' temporaries.
  Scratchpad& storage() { return storage_; }

  void parallel_for(int64_t count, Part part) override;

 private:
  friend ThreadPool;

  ThreadPool& pool_;
  Scratchpad storage_;
  int64_t priority_ = 0;
  bool is_in_pool_ = false;
};

/// Runs jobs, lowest priority number first, each split among the threads that are free.
class ThreadPool {
 public:
  /// Neither function may throw.
  struct Job {
    int64_t priority = 0;
    /// `run` is called for ranges of at most `grain` that cover [0, `count`). Both are positive.
    int64_t count = 1;
    int64_t grain = 1;
    std::function<void(Worker&, int64_t first, int64_t last)> run;
    /// Called by the thread that finishes the last range.
    std::function<void(Worker&)> then;
  };

  /// `name` is that of each thread, and has at most 15 characters.
  ThreadPool(int threads, const BufferPool& buffers, const char* name = "stoker-worker");
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool() { stop(); }

  void submit(Job job);

  /// Waits for the ranges that are running, and abandons the rest.
  void stop();

 private:
  friend Worker;

  struct Entry {
    Job job;
    int64_t claimed = 0;
    int64_t finished = 0;
  };

  std::shared_ptr<Entry> enqueue(Job job, bool goes_first);
  /// Runs a job with the caller's help, and returns when it is done.
  void run_together(Worker& caller, Job job);
  void work(Worker& worker);
  void run_next_range(Worker& worker, std::shared_ptr<Entry> entry,
                      std::unique_lock<std::mutex>& lock);

  int size_;
  std::mutex mutex_;
  std::condition_variable work_available_;
  std::condition_variable job_finished_;
  std::list<std::shared_ptr<Entry>> queue_;  // Jobs with unclaimed ranges, by priority.
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace stoker
