/* Stoker for C99, and for languages that call C. It runs pipelines that were serialized in Python
 * or C++.
 *
 * - No function throws or ends the process. One that fails returns a negative status, and
 *   stoker_last_error says why.
 * - Any thread may call any function. A forked child cannot use its parent's handles.
 * - Set a struct's `struct_size` to its sizeof, and the rest to zero, before any call. Later
 *   releases add functions, constants and members at the ends of structs, and change nothing else.
 */

#ifndef STOKER_C_API_H
#define STOKER_C_API_H

#include <stddef.h>
#include <stdint.h>

/* NOLINTBEGIN(modernize-use-using, readability-identifier-naming): this is C. */

#ifdef __cplusplus
extern "C" {
#endif

/* Raised by every release that adds to this header. */
#define STOKER_C_API_VERSION 1

/* The STOKER_C_API_VERSION of the library that is loaded. */
int32_t stoker_c_api_version(void);

/* Its release, such as "0.1.0". */
const char* stoker_version(void);

typedef int32_t stoker_status;
enum {
  STOKER_OK = 0,
  /* Not errors: stoker_pipeline_run has no batch to give. */
  STOKER_END_OF_EPOCH = 1,
  STOKER_TIMED_OUT = 2,
  /* A wrong argument, handle, pipeline, checkpoint or order of calls. */
  STOKER_ERROR_ARGUMENT = -1,
  /* A sample's bytes are bad. The next run goes on with the next batch. */
  STOKER_ERROR_DATA = -2,
  STOKER_ERROR_OUT_OF_MEMORY = -3,
  STOKER_ERROR_GPU = -4,
  /* A fault in Stoker or in a plugin. */
  STOKER_ERROR_INTERNAL = -5,
  /* The system or a server failed: a download, say, or starting a thread. */
  STOKER_ERROR_SYSTEM = -6
};

/* The message of this thread's last error, valid until its next one. Empty if there was none. */
const char* stoker_last_error(void);

/* Loads a shared library of operators, and so runs its code. Do it before creating a pipeline
 * that uses them. */
stoker_status stoker_load_plugin(const char* path);

/* Handles. An id is never 0 and never reused, so a stale handle gives an error. */
typedef struct stoker_pipeline {
  uint64_t id;
} stoker_pipeline;

typedef struct stoker_batch {
  uint64_t id;
} stoker_batch;

/* Tensors */

enum {
  STOKER_UINT8 = 0,
  STOKER_UINT16 = 1,
  STOKER_UINT32 = 2,
  STOKER_UINT64 = 3,
  STOKER_INT8 = 4,
  STOKER_INT16 = 5,
  STOKER_INT32 = 6,
  STOKER_INT64 = 7,
  STOKER_FLOAT16 = 8,
  STOKER_FLOAT32 = 9,
  STOKER_FLOAT64 = 10,
  STOKER_BOOL = 11,
  STOKER_BFLOAT16 = 32
};

enum { STOKER_CPU = 0, STOKER_GPU = 1 };

/* Describes row-major elements without gaps. It owns nothing. */
typedef struct stoker_tensor {
  size_t struct_size;
  const void* data;
  size_t size_bytes;
  /* `rank` extents, outermost first. */
  const int64_t* shape;
  int32_t rank;
  int32_t dtype;
  int32_t device_type;
  int32_t device_id;
  /* One letter per axis, such as "HWC". Empty if there is none; an input may have NULL. */
  const char* layout;
  /* Where a sample came from, such as a file's path, if that is known. Empty or NULL if not. */
  const char* source;
} stoker_tensor;

/* Pipelines */

/* Replaces a stored option: "batch_size", "num_threads", "seed", "prefetch_queue_depth",
 * "device_id", "on_error" or "max_bad_samples". */
typedef struct stoker_option {
  const char* name;
  int64_t value;
} stoker_option;

/* The values of "on_error". */
enum { STOKER_ON_ERROR_RAISE = 0, STOKER_ON_ERROR_SKIP = 1, STOKER_ON_ERROR_SUBSTITUTE = 2 };

/* Builds a serialized pipeline and opens its datasets. It keeps no pointer to an argument. */
stoker_status stoker_pipeline_create(const void* serialized, size_t size,
                                     const stoker_option* options, size_t option_count,
                                     stoker_pipeline* pipeline);

/* Stops its threads, and fails any run that is waiting. Its batches stay valid. A handle whose id
 * is 0 is ignored. */
stoker_status stoker_pipeline_destroy(stoker_pipeline pipeline);

/* What becomes of the samples that do not fill an epoch's last batch. */
enum { STOKER_LAST_BATCH_PARTIAL = 0, STOKER_LAST_BATCH_DROP = 1, STOKER_LAST_BATCH_PAD = 2 };

/* Makes the pipeline run by the epochs of its first reader instead of as an endless stream. Call it
 * once, before restoring. */
stoker_status stoker_pipeline_use_epochs(stoker_pipeline pipeline, int32_t last_batch);

/* Goes to the start of `epoch`, unless a checkpoint within that epoch has just been restored. */
stoker_status stoker_pipeline_set_epoch(stoker_pipeline pipeline, int64_t epoch);

typedef struct stoker_pipeline_info {
  size_t struct_size;
  int64_t output_count;
  int64_t batch_size;
  int64_t seed;
  /* Those that "on_error" has skipped or substituted. */
  int64_t bad_sample_count;
  /* These are -1 unless it runs by epochs. */
  int64_t epoch;
  int64_t steps_in_epoch;
  int64_t steps_left;
} stoker_pipeline_info;

stoker_status stoker_pipeline_get_info(stoker_pipeline pipeline, stoker_pipeline_info* info);

/* Queues a copy of a batch for the external_source called `name`. The first axis of `batch` counts
 * its samples, and has a letter in any layout. Data on a GPU is read after what is queued on the
 * default stream. */
stoker_status stoker_pipeline_feed(stoker_pipeline pipeline, const char* name,
                                   const stoker_tensor* batch);

/* The same for samples whose shapes may differ. */
stoker_status stoker_pipeline_feed_samples(stoker_pipeline pipeline, const char* name,
                                           const stoker_tensor* samples, size_t count);

#define STOKER_NO_TIMEOUT (-1)

/* Waits for the next batch. Unless it returns STOKER_OK, the id of `batch` is 0. By epochs, it
 * returns STOKER_END_OF_EPOCH once after each. A timeout loses no batch. */
stoker_status stoker_pipeline_run(stoker_pipeline pipeline, int64_t timeout_milliseconds,
                                  stoker_batch* batch);

/* Where the batches that were returned end, as JSON text, which the caller gives to free(). It does
 * not cover what is fed. */
stoker_status stoker_pipeline_checkpoint(stoker_pipeline pipeline, char** checkpoint);

/* Goes on from there. If that would lose or repeat samples, it fails and changes nothing. */
stoker_status stoker_pipeline_restore(stoker_pipeline pipeline, const char* checkpoint,
                                      size_t size);

/* Batches. What they describe stays valid and unchanged until they are destroyed. Outputs on a GPU
 * are complete, and a batch may be destroyed as soon as the work that reads it is queued. */

typedef struct stoker_batch_info {
  size_t struct_size;
  int64_t output_count;
  int64_t sample_count;
  /* The samples from this one on are padding. */
  int64_t valid_count;
  /* By epochs, each sample's index in the first reader's dataset. Otherwise NULL. */
  const int64_t* indices;
} stoker_batch_info;

stoker_status stoker_batch_get_info(stoker_batch batch, stoker_batch_info* info);

/* One sample of an output, with no copy. */
stoker_status stoker_batch_get_sample(stoker_batch batch, int64_t output, int64_t sample,
                                      stoker_tensor* tensor);

/* All samples of an output, which must have one shape, along a new first axis. There is no copy if
 * the graph fixes that shape; otherwise they are gathered, once. */
stoker_status stoker_batch_get_output(stoker_batch batch, int64_t output, stoker_tensor* tensor);

/* From <dlpack/dlpack.h>. */
struct DLManagedTensor;

/* The same memory for another library. It outlives the batch, until its deleter is called. */
stoker_status stoker_batch_export_output(stoker_batch batch, int64_t output,
                                         struct DLManagedTensor** tensor);

/* A handle whose id is 0 is ignored. */
stoker_status stoker_batch_destroy(stoker_batch batch);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-use-using, readability-identifier-naming) */

#endif
