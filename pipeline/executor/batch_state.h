#pragma once

#include <stoker/pipeline/executor/feed_queue.h>
#include <stoker/pipeline/executor/first_error.h>
#include <stoker/pipeline/gpu/upload.h>
#include <stoker/pipeline/order/schedule.h>
#include <stoker/pipeline/tensor_list.h>

namespace stoker {

/// A random step's numbers for the sample that has `identity`.
Rng draw_for(const Plan::Step& step, const Pick& identity);

/// One batch on its way through a plan's stages. The vectors are indexed by value number.
struct BatchState {
  BatchState(const Plan& its_plan, const Schedule& its_schedule, BufferPool pool)
      : plan(its_plan), schedule(its_schedule), buffers(std::move(pool)) {}

  /// Takes in the fed batches. Call before the first stage.
  void begin();

  /// Works out the stage's specs from its actual inputs. On the CPU, it also allocates the outputs
  /// of known shape.
  void begin_stage(const Plan::Stage& stage);

  /// Turns the stage's samples into lists, and lets go of what is no longer needed.
  void end_stage(const Plan::Stage& stage);

  /// Lays a kept value's samples out back to back.
  void reserve(int value, std::span<const Shape> shapes);
  /// One sample of a kept value. Any thread may call it.
  Tensor allocate(int value, const Shape& shape) const;

  const Plan& plan;
  const Schedule& schedule;
  BufferPool buffers;

  BatchPosition position;
  int size = 0;
  /// One per feed of the plan.
  std::vector<Fed> fed;

  std::vector<TensorSpec> specs;
  /// The kept values of the running stage. A sample with no memory has yet to be allocated.
  std::vector<std::vector<Tensor>> samples;
  /// The kept values of earlier stages.
  std::vector<TensorList> lists;

  /// By stage number. Null for one that uploads nothing.
  std::vector<std::unique_ptr<Upload>> uploads;
  /// The end of its work on the GPU so far.
  GpuEventPtr ready;

  FirstError error;
  /// Guarded by the executor's mutex.
  bool is_done = false;

 private:
  /// Pinned memory if the value is to be uploaded and there is room.
  Buffer acquire(int value, int64_t bytes) const;
};

}  // namespace stoker
