#pragma once

#include <stoker/pipeline/executor/feed_queue.h>
#include <stoker/pipeline/executor/first_error.h>
#include <stoker/pipeline/executor/schedule.h>
#include <stoker/pipeline/tensor_list.h>

namespace stoker {

/// One batch on its way through a plan's stages. The vectors are indexed by value number.
struct BatchState {
  BatchState(const Plan& its_plan, const Schedule& its_schedule, BufferPool pool)
      : plan(its_plan), schedule(its_schedule), buffers(std::move(pool)) {}

  /// Takes in the fed batches. Call before the first stage.
  void begin();

  /// Works out the stage's specs from its actual inputs, and allocates the outputs of known shape.
  void begin_stage(const Plan::Stage& stage);

  /// Turns the stage's samples into lists, and lets go of what is no longer needed.
  void end_stage(const Plan::Stage& stage);

  /// Lays a kept value's samples out back to back.
  void reserve(int value, std::span<const Shape> shapes);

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

  FirstError error;
  /// Guarded by the executor's mutex.
  bool is_done = false;
};

}  // namespace stoker
