#pragma once

#include <stoker/kernels/gpu/launch.cuh>

namespace stoker::kernels::dsp {

/// The greatest of the block's values, for all of its threads.
template <int kThreads>
__device__ double block_max(double value) {
  __shared__ double warps[kThreads / kWarpSize];
  for (int distance = 1; distance < kWarpSize; distance *= 2) {
    value = fmax(value, __shfl_xor_sync(kWholeWarp, value, distance));
  }
  if (threadIdx.x % kWarpSize == 0) {
    warps[threadIdx.x / kWarpSize] = value;
  }
  __syncthreads();
  for (const double other : warps) {
    value = fmax(value, other);
  }
  __syncthreads();
  return value;
}

}  // namespace stoker::kernels::dsp
