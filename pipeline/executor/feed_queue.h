#pragma once

#include <stoker/pipeline/executor/plan.h>
#include <stoker/pipeline/feed_arguments.h>
#include <stoker/pipeline/tensor_list.h>

#include <deque>
#include <exception>
#include <functional>

namespace stoker {

/// What one input is fed for one batch.
struct Fed {
  TensorList batch;
  /// Stands in for a batch that its source failed to make. It uses up the batch of every other
  /// source too, so that they stay aligned.
  std::exception_ptr error;
  /// Stands in for no batch: the source's epoch is over.
  bool is_end = false;
  /// For a batch on a GPU: the work that makes it.
  std::shared_ptr<const GpuEvent> ready;
};

/// Thrown in place of a batch from when an end is reached until the pipeline is resumed.
class EndOfData : public Error {
 public:
  using Error::Error;
};

/// What was fed to one input and no pipeline batch has taken yet. Not thread-safe.
class FeedQueue {
 public:
  explicit FeedQueue(const Plan::Step& step)
      : node_(*step.node), arguments_(*step.op->feed_arguments()) {}

  const Node& node() const { return node_; }
  const FeedArguments& arguments() const { return arguments_; }

  bool is_blocking() const { return is_blocking_ || arguments_.blocking; }
  void set_blocking() { is_blocking_ = true; }

  /// Throws unless the batch fits the input's declaration and the batches before it.
  void check(const Fed& fed, int max_batch_size) const;
  void push(Fed fed);

  bool is_at_end() const { return !queue_.empty() && queue_.front().is_end; }
  void remove_ends() { std::erase_if(queue_, std::mem_fn(&Fed::is_end)); }

  /// A repeat is made only `on_demand`. Made ahead, it would pass over data fed in the meantime.
  bool can_take(bool on_demand) const { return queue_.empty() ? on_demand && last_ : !is_at_end(); }
  Fed take();

  /// Undoes `take`.
  void put_back(Fed fed) { queue_.push_front(std::move(fed)); }

  void clear();

 private:
  void check_batch(const TensorList& batch, int max_batch_size) const;

  const Node& node_;
  const FeedArguments& arguments_;
  bool is_blocking_ = false;
  std::deque<Fed> queue_;
  std::optional<Fed> last_;
  std::optional<TensorSpec> first_spec_;
};

}  // namespace stoker
