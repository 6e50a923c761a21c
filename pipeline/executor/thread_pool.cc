#include <stoker/core/rounding.h>
#include <stoker/pipeline/executor/first_error.h>
#include <stoker/pipeline/executor/thread_pool.h>
#include <stoker/pipeline/tracing/span.h>

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <system_error>

namespace stoker {
namespace {

thread_local const ThreadPool* pool_of_this_thread = nullptr;

/// Taking a batch wakes a worker, which Linux would often run at once on the trainer's core, in
/// its place. A batch thread has the same share of the CPU, but does not preempt when it wakes.
void stop_preempting() {
  if (sched_getscheduler(0) == SCHED_OTHER) {
    const sched_param parameters{};
    sched_setscheduler(0, SCHED_BATCH, &parameters);  // A refusal costs only speed.
  }
}

}  // namespace

void Worker::parallel_for(int64_t count, Part part) {
  const int threads = pool_.size_ + (is_in_pool_ ? 0 : 1);
  if (count <= 1 || threads == 1) {
    CpuContext::parallel_for(count, part);
    return;
  }
  FirstError error;
  const Subject* const helped = is_traced() ? Span::innermost() : nullptr;
  const auto run = [&](Worker& worker, int64_t first, int64_t last) {
    std::optional<Span> span;
    if (helped != nullptr && &worker != this) {
      Subject share = *helped;
      share.activity = Activity::Help;
      span.emplace(share);
    }
    for (int64_t index = first; index < last; ++index) {
      error.guard(index, [&] {
        const Scratchpad::Scope scope(worker.scratchpad());
        part(worker, index);
      });
    }
  };
  // Several ranges per thread even out parts of unequal cost.
  const int64_t grain = std::max<int64_t>(1, count / (8 * threads));
  pool_.run_together(*this, {priority_, count, grain, run});
  error.rethrow();
}

ThreadPool::ThreadPool(int threads, const BufferPool& buffers, const char* name) : size_(threads) {
  threads_.reserve(threads);
  try {
    for (int i = 0; i < threads; ++i) {
      threads_.emplace_back([this, buffers, name] {
        pthread_setname_np(pthread_self(), name);
        stop_preempting();
        pool_of_this_thread = this;
        Worker worker(*this, buffers);
        worker.is_in_pool_ = true;
        work(worker);
      });
    }
  } catch (const std::system_error& error) {
    stop();
    throw Error("cannot start ", threads, " threads: ", error.what(), "; lower 'num_threads'");
  }
}

void ThreadPool::submit(Job job) { enqueue(std::move(job), /*goes_first=*/false); }

void ThreadPool::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  work_available_.notify_all();
  for (std::thread& thread : threads_) {
    thread.join();
  }
  threads_.clear();
  // Another pool's threads may still be adding jobs. These are destroyed outside the lock.
  decltype(queue_) dropped;
  const std::lock_guard lock(mutex_);
  dropped.swap(queue_);
}

std::shared_ptr<ThreadPool::Entry> ThreadPool::enqueue(Job job, bool goes_first) {
  // One of the pool's own threads is about to look for work itself.
  const int64_t wanted = divide_up(job.count, job.grain) - (pool_of_this_thread == this ? 1 : 0);
  const int64_t bound = job.priority + (goes_first ? 0 : 1);
  auto entry = std::make_shared<Entry>(Entry{std::move(job)});
  {
    const std::lock_guard lock(mutex_);
    const auto is_later = [&](const auto& other) { return other->job.priority >= bound; };
    queue_.insert(std::ranges::find_if(queue_, is_later), entry);
  }
  // A thread that wakes to find nothing takes the lock all the same.
  if (wanted >= size_) {
    work_available_.notify_all();
  }
  for (int64_t woken = 0; wanted < size_ && woken < wanted; ++woken) {
    work_available_.notify_one();
  }
  return entry;
}

void ThreadPool::run_together(Worker& caller, Job job) {
  const std::shared_ptr<Entry> entry = enqueue(std::move(job), /*goes_first=*/true);
  std::unique_lock lock(mutex_);
  while (entry->claimed < entry->job.count) {
    run_next_range(caller, entry, lock);
  }
  const auto is_finished = [&] { return entry->finished == entry->job.count; };
  if (!is_finished()) {
    const Span span({.activity = Activity::HelpWait, .name = "wait for other threads"});
    job_finished_.wait(lock, is_finished);
    lock.unlock();  // Before the span is recorded.
  }
}

void ThreadPool::work(Worker& worker) {
  std::unique_lock lock(mutex_);
  while (true) {
    work_available_.wait(lock, [&] { return stopping_ || !queue_.empty(); });
    if (stopping_) {
      return;
    }
    run_next_range(worker, queue_.front(), lock);
  }
}

void ThreadPool::run_next_range(Worker& worker, std::shared_ptr<Entry> entry,
                                std::unique_lock<std::mutex>& lock) {
  const Job& job = entry->job;
  const int64_t first = entry->claimed;
  const int64_t last = entry->claimed = std::min(first + job.grain, job.count);
  if (last == job.count) {
    queue_.erase(std::ranges::find(queue_, entry));
  }
  lock.unlock();
  worker.priority_ = job.priority;
  job.run(worker, first, last);
  lock.lock();

  entry->finished += last - first;
  if (entry->finished < job.count) {
    return;
  }
  lock.unlock();
  if (job.then) {
    job.then(worker);
  } else {
    job_finished_.notify_all();
  }
  entry.reset();  // What the job captured is freed outside the lock.
  lock.lock();
}

}  // namespace stoker
