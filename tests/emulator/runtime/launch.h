#pragma once

#include "emulator/runtime/registry.h"
#include "emulator/runtime/runtime.h"

namespace stoker::emulator {

/// Queues a kernel, with a copy of its arguments. Refuses what real CUDA would.
void launch(Runtime& runtime, Function& function, const LaunchShape& shape, void** arguments,
            cudaStream_t handle);

}  // namespace stoker::emulator
