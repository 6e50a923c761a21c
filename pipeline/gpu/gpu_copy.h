#pragma once

#include <stoker/kernels/gpu/context.h>
#include <stoker/pipeline/tensor_list.h>

// Whole batches in a context's stream. The context must be in a turn, and nothing here waits.

namespace stoker {

/// A contiguous copy of a batch on the context's device, made by one launch or copy.
TensorList clone_on_gpu(GpuContext& gpu, const TensorList& batch);

/// Queues one transfer of a batch on the context's device to new host memory from `pool`.
TensorList download(GpuContext& gpu, const TensorList& batch, std::optional<BufferPool> pool);

/// Makes the context's next work start after the batch is complete.
void order_after(const GpuContext& gpu, const TensorList& batch);

/// `BufferPool::publish`, for every sample.
void publish(std::span<const Tensor> samples, const GpuEventPtr& ready);

}  // namespace stoker
