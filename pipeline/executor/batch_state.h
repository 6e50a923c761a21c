#pragma once

#include <stoker/kernels/context.h>
#include <stoker/kernels/jpeg/lookups.h>
#include <stoker/pipeline/batch.h>
#include <stoker/pipeline/executor/branch_lists.h>
#include <stoker/pipeline/executor/feed_queue.h>
#include <stoker/pipeline/executor/first_error.h>
#include <stoker/pipeline/gpu/upload.h>
#include <stoker/pipeline/options.h>
#include <stoker/pipeline/order/batch_order.h>
#include <stoker/pipeline/tracing/span.h>

namespace stoker {

/// What a finished batch gives its consumer. Values on a GPU may still be queued.
struct Delivery {
  /// Empty for a `Loader`, which gets the rest instead.
  std::vector<TensorList> outputs;
  /// Its `valid_count` is always set. Without a reader, so are its `indices` and the `stats`.
  Batch batch;
  LoaderStats stats;
};

/// One batch on its way through a plan's stages.
struct BatchState {
  /// One sample.
  struct Member {
    /// Its number in `order`, which stays when samples before it are skipped.
    int place = 0;
    /// Which substitute it is, or 0.
    int attempt = 0;
    /// A substitute has its own index, but the random numbers of the sample that it replaces.
    Pick identity;
    /// Why it was bad in the running stage.
    std::optional<std::string> failure;
    /// The step that `tokens` come from, or null.
    const Plan::Step* counted_by = nullptr;
    TokenCount tokens;
    kernels::jpeg::Lookups jpeg_lookups;
    /// Which of the plan's branches it takes, as far as they are decided.
    std::vector<bool> branches;
  };

  /// Why a value has no spec in this batch, which is an error only for a sample that needs it.
  using Absence = std::shared_ptr<const std::string>;

  BatchState(int64_t its_number, BatchOrder its_order, BufferPool pool)
      : number(its_number),
        order(std::move(its_order)),
        plan(order.schedule().plan()),
        buffers(std::move(pool)) {}

  /// Picks the samples. Call it once, first.
  void choose_members();
  /// Takes in the fed batches, and forgets all else. Call before the first stage.
  void begin();

  /// Works out the stage's specs from its actual inputs. On the CPU, it also allocates the outputs
  /// of known shape. Its `samples_for` become pending.
  void begin_stage(const Plan::Stage& stage);
  /// All samples, or for a stage of one whole-batch step, those that take its branch.
  std::vector<int> samples_for(const Plan::Stage& stage) const;
  /// Turns the stage's samples into lists, and lets go of what is no longer needed.
  void end_stage(const Plan::Stage& stage);

  /// Fills in `delivery`, so that the consumer's thread has next to nothing to do.
  void finish(CpuContext& cpu);
  /// Lets go of all but `delivery`, `bad_samples` and `fed`.
  void release();

  int size() const { return static_cast<int>(members.size()); }
  /// What a reader reads for a sample.
  int64_t index(int reader, int sample) const;
  Rng draw(const Plan::Step& step, int sample) const {
    return order.schedule().draw(step, members[sample].identity);
  }
  void count_tokens(const Plan::Step& step, int sample, const TokenCount& count);

  bool takes(int branch, int sample) const {
    return branch == Plan::kNoBranch || members[sample].branches[branch];
  }
  /// The samples that take a branch, and whether there are any.
  std::vector<int> takers(int branch) const;
  bool is_taken(int branch) const;

  /// Takes samples, given in ascending order, out of every value. Some must be left.
  void remove(const std::vector<int>& unwanted);
  /// Undoes what the running stage has made of the pending samples.
  void forget_pending(const Plan::Stage& stage);

  /// Lays a kept value's samples out back to back.
  void reserve(int value, std::span<const Shape> shapes);
  /// One sample of a kept value. Any thread may call it.
  Tensor allocate(int value, const Shape& shape) const;

  /// Counts the executor's batches, and is the priority of its jobs.
  const int64_t number;
  const BatchOrder order;
  const Plan& plan;
  BufferPool buffers;
  /// One per feed of the plan.
  std::vector<Fed> fed;

  std::vector<Member> members;
  /// The members from this one on are padding.
  int valid_count = 0;
  /// The samples that the running stage has yet to make.
  std::vector<int> pending;

  // These are indexed by value number.
  std::vector<TensorSpec> specs;
  std::vector<Absence> absences;
  /// The kept values of the running stage. A sample with no memory has yet to be allocated.
  std::vector<std::vector<Tensor>> samples;
  /// The kept values of earlier stages.
  std::vector<TensorList> lists;

  /// By stage number. Null for one that uploads nothing.
  std::vector<std::unique_ptr<Upload>> uploads;
  /// The end of its work on the GPU so far.
  GpuEventPtr ready;

  /// For a trace: from its launch until it is done, and while it waits for storage or Python.
  Interval life;
  Interval wait;

  Delivery delivery;
  std::vector<BadSample> bad_samples;
  FirstError error;
  /// Guarded by the executor's mutex.
  bool is_done = false;

 private:
  /// Pinned memory if the value is to be uploaded and there is room.
  Buffer acquire(int value, int64_t bytes) const;
};

using BatchPtr = std::shared_ptr<BatchState>;

}  // namespace stoker
