#pragma once

#include <stoker/pipeline/executor/batch_state.h>
#include <stoker/pipeline/fetch.h>

#include <map>
#include <mutex>

namespace stoker {

/// Keeps slow storage busy with the samples of coming batches. The order is a function of the
/// position, so it can look further ahead than the batches in flight. Any thread may call it.
class ReadAhead : public std::enable_shared_from_this<ReadAhead> {
 public:
  using Continuation = std::function<void(const Fetches&)>;

  /// Null if none of the plan's readers fetches.
  static std::shared_ptr<ReadAhead> make_for(const Plan& plan);

  /// Starts fetching for `batch` and for those that will follow it.
  void look_past(const BatchState& batch);

  /// Calls `then` when the stage's readers can read the pending samples without waiting. It may run
  /// on a thread of the storage, so it should only hand the work on.
  void when_fetched(const BatchState& batch, const Plan::Stage& stage, Continuation then);

  void end_batch(int64_t number);
  /// Abandons everything. Nothing is called after it returns.
  void close();

 private:
  struct Entry {
    BatchPosition position;
    BatchPosition following;
    int size = 0;
    Fetches fetches;
    bool is_used = false;
    size_t awaited = 0;
    Continuation then;

    bool is_for(const BatchOrder& order) const;
  };

  void add(int64_t number, const BatchOrder& order);
  /// What was fetched ahead for the batch, the first time that it is asked for.
  std::optional<Fetches> claim(const BatchState& batch);
  bool wants_more(int64_t number) const;
  void count_down(int64_t number);

  std::mutex mutex_;
  /// By batch number. Those after `latest_` are forecasts.
  std::map<int64_t, Entry> entries_;
  int64_t latest_ = -1;
  bool is_closed_ = false;
};

}  // namespace stoker
