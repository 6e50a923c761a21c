#pragma once

// Everything that writing an operator needs, in C++ and in CUDA.

#include <stoker/core/image_types.h>
#include <stoker/kernels/copy/copy_task.h>
#include <stoker/kernels/gpu/context.h>
#include <stoker/operators/builtin.h>
#include <stoker/operators/plugins/stamp.h>
#include <stoker/pipeline/reader_arguments.h>
#include <stoker/pipeline/sample_batch.h>
#include <stoker/pipeline/schema.h>

#ifdef __CUDACC__
#include <stoker/kernels/gpu/launch.cuh>
#endif

/// Makes a shared library a plugin. Write it once, outside any namespace, with a body:
///
///   STOKER_PLUGIN(registry) { registry.add<Solarize>("example.solarize"); }
#define STOKER_PLUGIN(registry)                                                               \
  extern "C" [[gnu::visibility("default"),                                                    \
               gnu::section(STOKER_PLUGIN_SECTION)]] const char stoker_plugin_stamp[] =       \
      STOKER_PLUGIN_STAMP;                                                                    \
  extern "C" [[gnu::visibility("default")]] void stoker_plugin_register(::stoker::Registry&); \
  void stoker_plugin_register(::stoker::Registry& registry)  // NOLINT(bugprone-macro-parentheses)
