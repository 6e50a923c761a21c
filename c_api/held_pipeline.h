#pragma once

#include <stoker/c_api.h>
#include <stoker/pipeline/loader.h>
#include <stoker/pipeline/serialization.h>

#include <mutex>

namespace stoker::c_api {

/// A pipeline, and the loader that runs it if it goes by epochs. Any thread may call it, and none
/// is held up by another's wait for a batch.
class HeldPipeline {
 public:
  static constexpr std::string_view kName = "pipeline";

  explicit HeldPipeline(const PipelineDefinition& definition);

  int batch_size() const { return batch_size_; }
  stoker_pipeline_info info();

  void use_epochs(LastBatch last_batch);
  void set_epoch(int64_t epoch);

  /// Copies it even for an input with `no_copy`, since C could not say how long its memory lives.
  void feed(const char* name, const TensorList& batch);
  stoker_status run(std::chrono::milliseconds patience, stoker_batch& handle);

  std::string checkpoint();
  void restore(std::string_view checkpoint);

  void close();

 private:
  /// Returns `STOKER_TIMED_OUT` rather than wait.
  stoker_status take_if_ready(Batch& batch);

  Pipeline pipeline_;
  const int batch_size_;
  const int64_t output_count_;
  /// Guards the loader, which only one thread at a time may use.
  std::mutex mutex_;
  std::optional<Loader> loader_;
};

}  // namespace stoker::c_api
