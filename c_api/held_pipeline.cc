#include <stoker/c_api/batches.h>
#include <stoker/c_api/held_pipeline.h>
#include <stoker/pipeline/executor/executor.h>

namespace stoker::c_api {

HeldPipeline::HeldPipeline(const PipelineDefinition& definition)
    : pipeline_(definition.graph, definition.options),
      batch_size_(definition.options.batch_size),
      output_count_(std::ssize(definition.graph.outputs)) {}

stoker_pipeline_info HeldPipeline::info() {
  const std::lock_guard lock(mutex_);
  return {.output_count = output_count_,
          .batch_size = batch_size_,
          .seed = pipeline_.options().seed.value_or(0),
          .bad_sample_count = pipeline_.bad_samples().count,
          .epoch = loader_ ? loader_->epoch() : -1,
          .steps_in_epoch = loader_ ? loader_->size() : -1,
          .steps_left = loader_ ? loader_->remaining() : -1};
}

void HeldPipeline::use_epochs(LastBatch last_batch) {
  const std::lock_guard lock(mutex_);
  require(!loader_, "the pipeline runs by epochs already");
  loader_.emplace(pipeline_, last_batch);
}

void HeldPipeline::set_epoch(int64_t epoch) {
  const std::lock_guard lock(mutex_);
  require(loader_.has_value(),
          "the pipeline is an endless stream; call stoker_pipeline_use_epochs");
  loader_->set_epoch(epoch);
}

void HeldPipeline::feed(const char* name, const TensorList& batch) {
  Executor& executor = pipeline_.executor();
  executor.feed({{name, executor.prepare_feed(name, batch, /*may_borrow=*/false)}});
}

stoker_status HeldPipeline::run(std::chrono::milliseconds patience, stoker_batch& handle) {
  using Clock = std::chrono::steady_clock;
  // Another thread may end the epoch meanwhile, which the executor would not notice.
  constexpr Clock::duration kLongestSleep = std::chrono::milliseconds(50);
  const Clock::time_point deadline = Clock::now() + patience;
  while (true) {
    Batch batch;
    const stoker_status status = take_if_ready(batch);
    if (status == STOKER_OK) {
      handle = hand_over(std::move(batch));
    }
    const Clock::duration left = deadline - Clock::now();
    if (status != STOKER_TIMED_OUT || left.count() <= 0) {
      return status;
    }
    pipeline_.executor().wait(
        std::chrono::ceil<std::chrono::milliseconds>(std::min(left, kLongestSleep)));
  }
}

stoker_status HeldPipeline::take_if_ready(Batch& batch) {
  const std::lock_guard lock(mutex_);
  if (!loader_) {
    std::optional<Delivery> delivery = pipeline_.executor().next({});
    if (!delivery) {
      return STOKER_TIMED_OUT;
    }
    batch.valid_count = delivery->outputs.front().size();
    std::ranges::move(delivery->outputs, std::back_inserter(batch.fields));
    return STOKER_OK;
  }
  if (!loader_->wait({})) {
    return STOKER_TIMED_OUT;
  }
  std::optional<Batch> next = loader_->next();
  if (!next) {
    return STOKER_END_OF_EPOCH;
  }
  batch = std::move(*next);
  return STOKER_OK;
}

std::string HeldPipeline::checkpoint() {
  const std::lock_guard lock(mutex_);
  return loader_ ? loader_->checkpoint() : pipeline_.checkpoint();
}

void HeldPipeline::restore(std::string_view checkpoint) {
  const std::lock_guard lock(mutex_);
  loader_ ? loader_->restore(checkpoint) : pipeline_.restore(checkpoint);
}

void HeldPipeline::close() { pipeline_.executor().close(); }

}  // namespace stoker::c_api
