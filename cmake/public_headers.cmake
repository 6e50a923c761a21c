# The headers that are installed. They include only each other, the standard library and, for
# testing.h, GoogleTest. tests/python/test_package.py checks that, and that none is here needlessly.

# Users include these, without their folders, and <stoker/version.h>. No other path is promised.
set(STOKER_ENTRY_HEADERS
  c_api/c_api.h
  operators/plugin.h
  operators/stoker.h
  testing/testing.h)

# What these declare is promised, unless a comment there says otherwise.
set(STOKER_PROMISED_HEADERS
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
  scratchpad/scratchpad.h
  kernels/context.h
  kernels/copy/copy_task.h
  kernels/gpu/context.h
  kernels/gpu/launch.cuh
  kernels/gpu/tile_map.h
  pipeline/argument.h
  pipeline/batch.h
  pipeline/data_node.h
  pipeline/dlpack.h
  pipeline/frame.h
  pipeline/loader.h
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
  pipeline/trace.h
  operators/builtin.h
  operators/eager.h
  operators/fn.h
  operators/jpeg_index.h
  testing/example.h)

# These are installed only because those above include them, and each then says so in its first
# line. Of what they declare only `Buffer`, `LaunchShape` and, as a value to pass on, `Graph` are
# promised. A function above that takes or gives another of their types is not.
set(STOKER_SUPPORTING_HEADERS
  scratchpad/buffer.h
  scratchpad/buffer_pool.h
  scratchpad/gpu/gpu_device.h
  scratchpad/gpu/gpu_pools.h
  kernels/gpu/fast_divisor.h
  pipeline/constant.h
  pipeline/feed_arguments.h
  pipeline/fetch.h
  pipeline/field.h
  pipeline/graph.h
  pipeline/operator.h
  pipeline/operator_adapter.h
  operators/plugins/stamp.h
  testing/faults.h)
