#pragma once

#include <gtest/gtest.h>

#include "gpu/support/gpu_tensors.h"

namespace stoker::testing {

/// For tests of kernels, on a GPU or under the stand-in. Nothing is pooled, so that an access
/// outside a scratchpad's allocation or a staged array is seen.
class GpuTest : public ::testing::Test {
 protected:
  GpuContext gpu{0, Pooling::PassThrough};
  GpuContext::Turn turn{gpu};
  GpuTensors tensors{gpu};
};

}  // namespace stoker::testing
