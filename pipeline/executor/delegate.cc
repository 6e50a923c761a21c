#include <stoker/pipeline/executor/delegate.h>
#include <stoker/pipeline/executor/handover.h>

namespace stoker {
namespace {

Plan plan_without_pinned_memory(const Graph& graph) {
  Plan plan(graph);
  for (Plan::Value& value : plan.values) {
    value.upload_stage = -1;
  }
  return plan;
}

}  // namespace

Delegate::Delegate(const Graph& graph, const PipelineOptions& options)
    : plan_(plan_without_pinned_memory(graph)),
      schedule_(std::make_shared<const Schedule>(plan_, options.seed.value(), options.batch_size)),
      driver_(
          plan_, options,
          [this](BatchState& batch) {
            const std::lock_guard lock(mutex_);
            batch.is_done = true;
            changed_.notify_all();
          },
          BatchDriver::Role::Delegate) {
  driver_.start_threads();
}

ExternalAnswer Delegate::make(TensorList request) {
  std::unique_lock lock(mutex_);
  require(!is_closed_, "the pipeline is closed");
  const BatchPtr batch =
      read_request(std::move(request), batches_launched_++, schedule_, driver_.buffers());
  driver_.launch(batch);
  changed_.wait(lock, [&] { return batch->is_done || is_closed_; });
  if (!batch->is_done) {
    batch->error.cancel();
    throw ArgumentError("the pipeline was closed while waiting for a batch");
  }
  lock.unlock();
  try {
    batch->error.rethrow();
  } catch (...) {
    return {.outputs = {write_result(*batch)}, .error = std::current_exception()};
  }
  return {std::move(batch->delivery.outputs)};
}

void Delegate::close() {
  std::call_once(closing_, [&] {
    std::unique_lock lock(mutex_);
    is_closed_ = true;
    lock.unlock();
    changed_.notify_all();
    driver_.stop();
  });
}

}  // namespace stoker
