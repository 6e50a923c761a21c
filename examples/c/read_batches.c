/* Reads a serialized pipeline to the end of an epoch, in C99.
 *
 * Usage: read_batches PIPELINE [CHECKPOINT_TEXT]
 *
 * For each batch it prints the shape of the first output, the sum of its bytes, and a checkpoint.
 */

#include <stoker/c_api.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static stoker_status check(stoker_status status) {
  if (status < 0) {
    fprintf(stderr, "error %" PRId32 ": %s\n", status, stoker_last_error());
    exit(EXIT_FAILURE);
  }
  return status;
}

static char* read_file(const char* path, size_t* size) {
  FILE* file = fopen(path, "rb");
  char* bytes = NULL;
  size_t room = 0;
  *size = 0;
  while (file != NULL && *size == room) {
    room = 2 * room + 4096;
    bytes = realloc(bytes, room);
    if (bytes == NULL) {
      break;
    }
    *size += fread(bytes + *size, 1, room - *size, file);
  }
  if (bytes == NULL || ferror(file)) {
    perror(path);
    exit(EXIT_FAILURE);
  }
  fclose(file);
  return bytes;
}

static void print_tensor(const stoker_tensor* tensor) {
  uint64_t sum = 0;
  if (tensor->device_type != STOKER_CPU) {
    fputs("error: this program reads only outputs on the CPU\n", stderr);
    exit(EXIT_FAILURE);
  }
  for (int32_t axis = 0; axis < tensor->rank; ++axis) {
    printf("%s%" PRId64, axis > 0 ? "x" : "", tensor->shape[axis]);
  }
  for (size_t index = 0; index < tensor->size_bytes; ++index) {
    sum += ((const uint8_t*)tensor->data)[index];
  }
  printf(" %" PRIu64 " ", sum);
}

static void print_checkpoint(stoker_pipeline pipeline) {
  char* checkpoint;
  check(stoker_pipeline_checkpoint(pipeline, &checkpoint));
  puts(checkpoint);
  free(checkpoint);
}

static void read_epoch(const char* bytes, size_t size, const char* checkpoint) {
  const stoker_option options[] = {{"num_threads", 2}};
  stoker_pipeline pipeline;
  check(stoker_pipeline_create(bytes, size, options, 1, &pipeline));
  check(stoker_pipeline_use_epochs(pipeline, STOKER_LAST_BATCH_PARTIAL));
  if (checkpoint != NULL) {
    check(stoker_pipeline_restore(pipeline, checkpoint, strlen(checkpoint)));
  }

  stoker_batch batch;
  while (check(stoker_pipeline_run(pipeline, STOKER_NO_TIMEOUT, &batch)) != STOKER_END_OF_EPOCH) {
    stoker_tensor images = {.struct_size = sizeof(images)};
    check(stoker_batch_get_output(batch, 0, &images));
    print_tensor(&images);
    print_checkpoint(pipeline);
    check(stoker_batch_destroy(batch));
  }
  check(stoker_pipeline_destroy(pipeline));
}

int main(int argc, char** argv) {
  if (argc < 2 || argc > 3) {
    fputs("Usage: read_batches PIPELINE [CHECKPOINT_TEXT]\n", stderr);
    return 2;
  }
  if (stoker_c_api_version() < STOKER_C_API_VERSION) {
    fprintf(stderr, "error: Stoker %s is older than this program\n", stoker_version());
    return EXIT_FAILURE;
  }
  size_t size;
  char* bytes = read_file(argv[1], &size);
  read_epoch(bytes, size, argv[2]);
  free(bytes);
  return EXIT_SUCCESS;
}
