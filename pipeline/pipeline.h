#pragma once

#include <stoker/pipeline/graph.h>
#include <stoker/pipeline/options.h>
#include <stoker/pipeline/tensor_list.h>

#include <string>
#include <string_view>

namespace stoker {

class Executor;

/// A reader's size and sharding.
struct ReaderMeta {
  int64_t epoch_size = 0;
  /// With `pad_last_batch`, the size that makes all shards equal.
  int64_t epoch_size_padded = 0;
  int number_of_shards = 1;
  int shard_id = 0;
  bool pad_last_batch = false;
  bool stick_to_shard = false;
};

/// A graph that runs ahead of its consumer. Its output depends on the graph, the data and the seed,
/// and not on threads or prefetching. Any thread may call it, but not one in a forked child.
class Pipeline {
 public:
  /// Validates the graph, and opens its datasets and any GPU that it uses. No thread starts before
  /// the first `run`.
  Pipeline(std::vector<DataNode> outputs, const PipelineOptions& options);
  Pipeline(Graph graph, const PipelineOptions& options);

  /// The next batch of an endless stream, one list per output. If a sample is bad it throws
  /// `DataError`, and the next call goes on with the next batch. Outputs on a GPU are complete.
  std::vector<TensorList> run();

  /// The same, but instead of waiting for the GPU it makes `stream` wait. What is queued there from
  /// now on may use the outputs, which may be dropped as soon as that is queued.
  std::vector<TensorList> run(GpuStream stream);

  /// Queues a batch for the `external_source` called `name`. Copies it, unless that has `no_copy`.
  /// A batch on a GPU is read after what is queued on `stream`.
  void feed_input(std::string_view name, const TensorList& batch, GpuStream stream = {});

  /// Of the reader called `name`.
  ReaderMeta reader_meta(std::string_view name) const;
  int64_t epoch_size(std::string_view name) const { return reader_meta(name).epoch_size_padded; }

  /// By label, of the reader called `name`, or else of the first whose classes have names.
  std::vector<std::string> class_names(std::string_view name = {}) const;

  /// With the seed in use, even if none was given.
  PipelineOptions options() const;

  /// Those that `on_error` skipped or substituted.
  BadSamples bad_samples() const;

  /// Where the batches that `run` has returned end, as JSON. It does not cover what is fed.
  std::string checkpoint() const;
  /// Makes `run` go on from there, in constant time. Throws `ArgumentError` that says what differs
  /// if its output would. A pipeline that was given no seed takes the checkpoint's.
  void restore(std::string_view checkpoint);

  /// The graph and the options, as `deserialize` reads them.
  std::string serialize() const;

  /// For Stoker's own bindings. Its interface may change.
  Executor& executor() const;

 private:
  struct CloseExecutor {
    void operator()(Executor* executor) const;
  };

  std::vector<TensorList> next_batch();

  Graph graph_;
  PipelineOptions options_;
  std::unique_ptr<Executor, CloseExecutor> executor_;
};

}  // namespace stoker
