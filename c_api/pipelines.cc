#include <stoker/c_api/boundary.h>
#include <stoker/c_api/handles.h>
#include <stoker/c_api/held_pipeline.h>
#include <stoker/c_api/overrides.h>
#include <stoker/c_api/tensors.h>
#include <stoker/operators/builtin.h>

#include <cstring>

namespace stoker::c_api {
namespace {

using std::chrono::milliseconds;

static_assert(STOKER_LAST_BATCH_DROP == static_cast<int>(LastBatch::Drop) &&
              STOKER_LAST_BATCH_PAD == static_cast<int>(LastBatch::Pad));

/// As good as forever, and far from overflowing a clock.
constexpr milliseconds kLongestWait = std::chrono::years(100);
constexpr size_t kMaxOptions = 64;

using Pipelines = Handles<HeldPipeline>;

}  // namespace

extern "C" {

stoker_status stoker_pipeline_create(const void* serialized, size_t size,
                                     const stoker_option* options, size_t option_count,
                                     stoker_pipeline* pipeline) {
  return guarded(__func__, [&] {
    *not_null(pipeline, "pipeline") = {};
    require(option_count <= kMaxOptions, "'option_count' is ", option_count, ", but the limit is ",
            kMaxOptions);
    PipelineDefinition definition =
        deserialize(bytes_at(serialized, size, "serialized"), default_registry());
    for (size_t index = 0; index < option_count; ++index) {
      override_option(definition.options, not_null(options, "options")[index]);
    }
    pipeline->id = Pipelines::add(std::make_shared<HeldPipeline>(definition));
    return STOKER_OK;
  });
}

stoker_status stoker_pipeline_destroy(stoker_pipeline pipeline) {
  return guarded(__func__, [&] {
    if (pipeline.id != 0) {
      Pipelines::remove(pipeline.id)->close();
    }
    return STOKER_OK;
  });
}

stoker_status stoker_pipeline_use_epochs(stoker_pipeline pipeline, int32_t last_batch) {
  return guarded(__func__, [&] {
    require(last_batch >= STOKER_LAST_BATCH_PARTIAL && last_batch <= STOKER_LAST_BATCH_PAD,
            "'last_batch' is ", last_batch, "; give a constant such as STOKER_LAST_BATCH_DROP");
    Pipelines::find(pipeline.id)->use_epochs(static_cast<LastBatch>(last_batch));
    return STOKER_OK;
  });
}

stoker_status stoker_pipeline_set_epoch(stoker_pipeline pipeline, int64_t epoch) {
  return guarded(__func__, [&] {
    Pipelines::find(pipeline.id)->set_epoch(epoch);
    return STOKER_OK;
  });
}

stoker_status stoker_pipeline_get_info(stoker_pipeline pipeline, stoker_pipeline_info* info) {
  return guarded(__func__, [&] {
    write_struct(Pipelines::find(pipeline.id)->info(), info, "info");
    return STOKER_OK;
  });
}

stoker_status stoker_pipeline_feed(stoker_pipeline pipeline, const char* name,
                                   const stoker_tensor* batch) {
  return guarded(__func__, [&] {
    const auto held = Pipelines::find(pipeline.id);
    held->feed(not_null(name, "name"), borrow_batch(batch, held->batch_size()));
    return STOKER_OK;
  });
}

stoker_status stoker_pipeline_feed_samples(stoker_pipeline pipeline, const char* name,
                                           const stoker_tensor* samples, size_t count) {
  return guarded(__func__, [&] {
    const auto held = Pipelines::find(pipeline.id);
    held->feed(not_null(name, "name"), borrow_samples(samples, count, held->batch_size()));
    return STOKER_OK;
  });
}

stoker_status stoker_pipeline_run(stoker_pipeline pipeline, int64_t timeout_milliseconds,
                                  stoker_batch* batch) {
  return guarded(__func__, [&] {
    *not_null(batch, "batch") = {};
    require(timeout_milliseconds >= STOKER_NO_TIMEOUT, "the timeout is ", timeout_milliseconds,
            "; give milliseconds, or STOKER_NO_TIMEOUT");
    const milliseconds patience = timeout_milliseconds == STOKER_NO_TIMEOUT
                                      ? kLongestWait
                                      : std::min(milliseconds(timeout_milliseconds), kLongestWait);
    return Pipelines::find(pipeline.id)->run(patience, *batch);
  });
}

stoker_status stoker_pipeline_checkpoint(stoker_pipeline pipeline, char** checkpoint) {
  return guarded(__func__, [&] {
    *not_null(checkpoint, "checkpoint") = nullptr;
    *checkpoint = strdup(Pipelines::find(pipeline.id)->checkpoint().c_str());
    if (*checkpoint == nullptr) {
      throw std::bad_alloc();
    }
    return STOKER_OK;
  });
}

stoker_status stoker_pipeline_restore(stoker_pipeline pipeline, const char* checkpoint,
                                      size_t size) {
  return guarded(__func__, [&] {
    Pipelines::find(pipeline.id)->restore(bytes_at(checkpoint, size, "checkpoint"));
    return STOKER_OK;
  });
}

}  // extern "C"
}  // namespace stoker::c_api
