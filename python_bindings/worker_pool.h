#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <mutex>

#include "shared_batch.h"

namespace stoker::python {

/// Samples for one of the jobs that every worker has a copy of.
struct WorkerTask {
  int64_t job = 0;
  int64_t epoch = 0;
  std::vector<int64_t> indices;
  std::vector<uint64_t> seeds;

  /// The task of the samples in [first, last), for `read`.
  std::string write(size_t first, size_t last) const;
  static WorkerTask read(std::string_view bytes);
};

struct WorkOrder {
  int64_t ticket = 0;
  WorkerTask task;
  int output_count = 1;
  /// The one worker that must do all of it. Without one it may be split among them.
  std::optional<int> worker;
  /// If set, an order that has not been started is dropped when this is false.
  std::function<bool()> is_wanted;
  /// If set, it takes the outputs when there is nothing else to report.
  std::function<void(std::vector<TensorList>)> deliver;
};

struct WorkResult {
  int64_t job = 0;
  int64_t ticket = 0;
  std::vector<TensorList> outputs;
  /// What the workers had to say, each with the place of its part's first sample.
  std::vector<std::pair<size_t, std::string>> messages;
  /// Why the samples make no batch.
  std::exception_ptr error;
};

/// Deals work to processes and gathers their samples, without the GIL. A worker has a few slots of
/// shared memory, and a socket on which a slot's number passes the turn. The pool neither starts
/// nor stops processes. One thread collects, and any may call the rest.
class WorkerPool {
 public:
  struct Activity {
    /// Changes whenever the worker finishes a sample.
    std::pair<int64_t, int64_t> progress;
    int64_t job;
    int64_t index;
  };

  /// Borrows the sockets, and duplicates the memfds, of which each worker has a list. `labels` are
  /// what a trace calls the jobs.
  WorkerPool(const std::vector<int>& sockets, const std::vector<std::vector<int>>& memory,
             std::vector<std::string> labels);

  /// False after `stop`.
  bool submit(WorkOrder order);

  /// Delivers what is finished. Returns once there are results that were not delivered, a worker
  /// has hung up, or `patience` has run out.
  std::vector<WorkResult> collect(std::chrono::milliseconds patience);

  /// The first worker that hung up.
  std::optional<int> lost_worker();
  /// What each worker is busy with.
  std::vector<std::optional<Activity>> activities();

  /// Refuses further orders, and returns the job and ticket of those that are unfinished.
  std::vector<std::pair<int64_t, int64_t>> stop();
  /// Frees the memory, once the workers and the collecting thread have ended.
  void discard();

 private:
  struct Pending;

  struct Slot {
    std::unique_ptr<SharedBatch> batch;
    /// Null when the slot is free.
    Pending* order = nullptr;
    size_t first = 0;
    size_t last = 0;
  };

  struct Pending {
    WorkOrder order;
    size_t part_count = 1;
    size_t finished_parts = 0;
    std::vector<Slot*> parts;
  };

  struct Worker {
    int socket;
    std::vector<Slot> slots;
    std::deque<Slot*> running;
    int64_t finished_parts = 0;
    std::chrono::steady_clock::time_point started;
  };

  // These need the lock.
  /// Infinite until its job has finished a part.
  double expected_seconds(const WorkOrder& order) const;
  size_t part_count(const WorkOrder& order) const;
  Worker* free_worker(const Pending& pending);
  void start_part(Pending& pending, Worker& worker);
  void dispatch();
  void trace_part(int number, const Slot& slot) const;
  void receive(int number, std::list<Pending>& finished);

  WorkResult gather(const Pending& pending) const;

  const std::vector<std::string> labels_;
  const BufferPool buffers_;
  std::mutex mutex_;
  std::vector<Worker> workers_;
  std::list<Pending> orders_;
  /// For each job, a recent average.
  std::map<int64_t, double> seconds_per_sample_;
  std::optional<int> lost_worker_;
  bool is_stopped_ = false;
};

}  // namespace stoker::python
