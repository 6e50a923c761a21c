#include <stoker/pipeline/executor/executor.h>
#include <stoker/pipeline/order/checkpoint.h>
#include <stoker/pipeline/pipeline.h>
#include <stoker/pipeline/serialization.h>

#include <random>

namespace stoker {
namespace {

constexpr int kMaxBatchSize = 1 << 20;
constexpr int kMaxThreads = 1024;
constexpr int kMaxPrefetchDepth = 1024;

PipelineOptions checked(PipelineOptions options) {
  const auto check = [](const char* name, int value, int least, int most) {
    require(value >= least && value <= most, "'", name, "' must be from ", std::max(least, 1),
            " to ", most, ", but is ", value);
  };
  check("batch_size", options.batch_size, 1, kMaxBatchSize);
  check("num_threads", options.num_threads, 0, kMaxThreads);
  check("prefetch_queue_depth", options.prefetch_queue_depth, 1, kMaxPrefetchDepth);
  require(options.device_id.value_or(0) >= 0, "'device_id' must not be negative, but is ",
          options.device_id.value_or(0));
  require(options.max_bad_samples >= 0, "'max_bad_samples' must not be negative, but is ",
          options.max_bad_samples);
  if (!options.seed) {
    std::random_device entropy;
    options.seed = (int64_t{entropy()} << 31) ^ entropy();
  }
  return options;
}

}  // namespace

Pipeline::Pipeline(std::vector<DataNode> outputs, const PipelineOptions& options)
    : Pipeline(Graph::collect(std::move(outputs)), options) {}

Pipeline::Pipeline(Graph graph, const PipelineOptions& options)
    : graph_(std::move(graph)),
      options_(checked(options)),
      executor_(new Executor(graph_, options_)) {
  if (!options.seed) {
    executor_->allow_other_seed();
  }
}

std::vector<TensorList> Pipeline::run() {
  std::vector<TensorList> outputs = next_batch();
  for (const TensorList& output : outputs) {
    if (output.device().is_gpu()) {
      output.wait();
    }
  }
  return outputs;
}

std::vector<TensorList> Pipeline::run(GpuStream stream) {
  std::vector<TensorList> outputs = next_batch();
  for (const TensorList& output : outputs) {
    output.order_before(stream);
  }
  return outputs;
}

std::vector<TensorList> Pipeline::next_batch() {
  while (true) {
    if (auto delivery = executor().next(std::chrono::hours(1))) {
      return std::move(delivery->outputs);
    }
  }
}

void Pipeline::feed_input(std::string_view name, const TensorList& batch, GpuStream stream) {
  const bool may_borrow = executor().feed_arguments(name).no_copy;
  executor().feed({{std::string(name), executor().prepare_feed(name, batch, may_borrow, stream)}});
}

ReaderMeta Pipeline::reader_meta(std::string_view name) const {
  const SchedulePtr schedule = executor().schedule();
  const SampleOrder& order = schedule->order(executor().find_reader(name));
  const ReaderArguments& arguments = order.arguments();
  const int64_t padded = order.largest_shard_size() * arguments.num_shards;
  return {order.size(),
          arguments.pad_last_batch ? padded : order.size(),
          arguments.num_shards,
          arguments.shard_id,
          arguments.pad_last_batch,
          arguments.stick_to_shard || arguments.shuffle_after_epoch};
}

std::vector<std::string> Pipeline::class_names(std::string_view name) const {
  const SchedulePtr schedule = executor().schedule();
  for (int reader = 0; reader < schedule->reader_count(); ++reader) {
    const std::vector<std::string>& names = schedule->order(reader).arguments().class_names;
    if (!names.empty() && (name.empty() || reader == executor().find_reader(name))) {
      return names;
    }
  }
  throw ArgumentError(name.empty() ? "no reader has" : concat("the reader '", name, "' has no"),
                      " class names; they come from class folders, text labels or a dataset's "
                      "list of categories");
}

PipelineOptions Pipeline::options() const {
  PipelineOptions in_use = options_;
  in_use.seed = executor().schedule()->seed();
  return in_use;
}

BadSamples Pipeline::bad_samples() const { return executor().bad_samples(); }

std::string Pipeline::checkpoint() const {
  const BatchPosition position = executor().position();
  require(!position.is_for_loader(), "a Loader runs this pipeline; make the checkpoint with it");
  return write_checkpoint(*executor().schedule(), position);
}

void Pipeline::restore(std::string_view checkpoint) { executor().restore(checkpoint); }

std::string Pipeline::serialize() const { return stoker::serialize({graph_, options()}); }

Executor& Pipeline::executor() const {
  require(executor_ != nullptr, "the pipeline was moved from");
  return *executor_;
}

void Pipeline::CloseExecutor::operator()(Executor* executor) const {
  if (!executor->is_inherited()) {
    delete executor;
  }
}

}  // namespace stoker
