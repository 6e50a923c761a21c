#pragma once

#include <stoker/pipeline/tensor_list.h>

#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <map>
#include <mutex>

// An external operator's work is done outside the executor, such as by Python or its workers, so
// that no thread of the pool waits for it.

namespace stoker {

struct ExternalRequest {
  /// Each request must be answered once, in any order. Late answers are ignored.
  int64_t ticket = 0;
  /// The node's `name`.
  std::string name;
  /// For a reader, the samples to read.
  std::vector<int64_t> indices;
  /// One for each sample, which depends on the same things as an operator's random numbers.
  std::vector<uint64_t> seeds;
  std::vector<TensorList> inputs;
};

struct ExternalAnswer {
  /// One list for each output, without the bad samples. None if all are bad.
  std::vector<TensorList> outputs;
  /// Which samples count as a `DataError`, in ascending order, and why.
  std::vector<std::pair<int, std::string>> bad_samples;
  /// Fails the batch instead.
  std::exception_ptr error;
};

/// Requests on their way out of the executor, and answers on their way in. Each operator is asked
/// for its batches in their order, so one that has a state does not depend on timing. Thread-safe.
class ExternalQueue {
 public:
  using Continuation = std::function<void(ExternalAnswer)>;

  /// The next request, or nothing if none comes within `patience`. Throws once it is closed.
  std::optional<ExternalRequest> next(std::chrono::milliseconds patience);
  /// False if the request's batch has been given up, or it was answered.
  bool is_wanted(int64_t ticket);
  void answer(int64_t ticket, ExternalAnswer answer);

  // For the executor. Batches begin in the order of their numbers.

  void begin_batch(int64_t batch);
  /// `then` runs on the answering thread, and must not call the queue.
  void post(int64_t batch, int stage, ExternalRequest request, Continuation then);
  void end_batch(int64_t batch);
  /// Gives up every batch that has begun.
  void cancel();
  void close();

 private:
  struct Progress {
    /// The furthest that it has posted from.
    int stage = -1;
    int64_t ticket = 0;
    /// Set until `next` hands it out.
    std::optional<ExternalRequest> request;
    /// Set until it is answered.
    Continuation then;
  };

  // These need the lock, and return null if there is none.
  Progress* find_ready();
  Progress* find_unanswered(int64_t ticket);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<int64_t, Progress> batches_;
  int64_t last_ticket_ = 0;
  bool is_closed_ = false;
};

}  // namespace stoker
