#pragma once

#include <stoker/pipeline/executor/external.h>

#include <limits>

namespace stoker {

/// An executor's batches that are away with delegates, as `handover.h` describes. Thread-safe.
class Delegation {
 public:
  /// Something must serve this. Each request's only input is the parcel to send, and each answer's
  /// only output is the one that came back.
  ExternalQueue& requests() { return requests_; }

  /// Calls `then` once the batch has been answered and admitted. It should only hand the work on.
  void post(int64_t batch, TensorList request, ExternalQueue::Continuation then);
  /// Call it after `then`, and not from within it.
  void end(int64_t batch) { requests_.end_batch(batch); }

  /// From now on, the answers for `batch` and later ones wait until this is called with another.
  void admit_before(int64_t batch);

  /// Gives up every batch that is away.
  void cancel();
  /// The same, for good. Nothing is called after it returns.
  void close();

 private:
  void drop_answers();

  ExternalQueue requests_;
  std::mutex mutex_;
  int64_t first_held_ = std::numeric_limits<int64_t>::max();
  /// By batch number.
  std::map<int64_t, std::function<void()>> held_;
};

}  // namespace stoker
