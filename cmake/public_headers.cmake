# The headers that are installed, and so promised: what embedding Stoker and writing an operator
# need. They include only each other and the standard library.

# Users include these, without their folders: <stoker/stoker.h>.
set(STOKER_ENTRY_HEADERS
  operators/stoker.h)

set(STOKER_PUBLIC_HEADERS
  core/convert.h
  core/device.h
  core/dtype.h
  core/enum_names.h
  core/error.h
  core/float16.h
  core/function_ref.h
  core/image_types.h
  core/layout.h
  core/random.h
  core/shape.h
  core/tensor_view.h
  core/text.h
  core/warning.h
  scratchpad/buffer.h
  scratchpad/buffer_pool.h
  scratchpad/gpu/gpu_device.h
  scratchpad/gpu/gpu_pools.h
  scratchpad/scratchpad.h
  kernels/context.h
  kernels/copy/copy_task.h
  kernels/gpu/context.h
  pipeline/argument.h
  pipeline/batch.h
  pipeline/constant.h
  pipeline/data_node.h
  pipeline/feed_arguments.h
  pipeline/fetch.h
  pipeline/field.h
  pipeline/frame.h
  pipeline/graph.h
  pipeline/loader.h
  pipeline/operator.h
  pipeline/operator_adapter.h
  pipeline/options.h
  pipeline/per_sample.h
  pipeline/pipeline.h
  pipeline/reader_arguments.h
  pipeline/registry.h
  pipeline/sample.h
  pipeline/sample_batch.h
  pipeline/schema.h
  pipeline/serialization.h
  pipeline/strided_tensor.h
  pipeline/task_runner.h
  pipeline/tensor.h
  pipeline/tensor_list.h
  pipeline/tensor_spec.h
  operators/builtin.h
  operators/eager.h
  operators/fn.h
  operators/jpeg_index.h)

file(GLOB present CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} c_api/c_api.h)
list(APPEND STOKER_ENTRY_HEADERS ${present})
file(GLOB present CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} pipeline/trace.h)
list(APPEND STOKER_PUBLIC_HEADERS ${present})
