// Launches, and the undocumented hooks that the code from nvcc calls.

#include <cuda_runtime_api.h>

#include "emulator/runtime/launch.h"
#include "emulator/runtime/symbols.h"

using namespace stoker::emulator;

namespace {

/// What stands between `<<<` and `>>>`.
struct Configuration {
  dim3 grid;
  dim3 block;
  size_t shared_bytes = 0;
  cudaStream_t stream = nullptr;
};

// A stack, because evaluating the arguments of one launch may make another.
thread_local std::array<Configuration, 8> configurations;
thread_local size_t configuration_count = 0;

}  // namespace

extern "C" {

/// The handle is null for code that is never to run.
void** __cudaRegisterFatBinary(void* wrapper) {
  if (Runtime::is_inherited()) {
    return nullptr;
  }
  std::string file = file_at(wrapper);
  if (is_pytorch(file)) {
    return nullptr;
  }
  return reinterpret_cast<void**>(&register_binary(wrapper, std::move(file)));
}

void __cudaRegisterFunction(void** handle, const char* host_function, char*, const char* name, int,
                            uint3*, uint3*, dim3*, dim3*, int*) {
  if (handle) {
    register_function(*reinterpret_cast<Binary*>(handle), host_function, name);
  }
}

// Variables are made from the PTX, when a kernel needs them.
void __cudaRegisterVar(void**, char*, char*, const char*, int, size_t, int, int) {}

void __cudaRegisterFatBinaryEnd(void**) {}

void __cudaUnregisterFatBinary(void** handle) {
  if (handle) {
    Runtime::finish_queued_work();
  }
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
  if (configuration_count == configurations.size()) {
    fail("Launches are nested too deeply.");
  }
  configurations[configuration_count++] = {grid, block, shared_bytes, stream};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                       void* stream) {
  if (configuration_count == 0) {
    return last_error() = cudaErrorMissingConfiguration;
  }
  const Configuration& configuration = configurations[--configuration_count];
  *grid = configuration.grid;
  *block = configuration.block;
  *shared_bytes = configuration.shared_bytes;
  *static_cast<cudaStream_t*>(stream) = configuration.stream;
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* host_function) {
  *kernel = static_cast<cudaKernel_t>(const_cast<void*>(host_function));
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                               size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

}  // extern "C"

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes, cudaStream_t stream) {
  return call([&](Runtime& runtime) {
    const LaunchShape shape{{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes};
    launch(runtime, find_function(function), shape, arguments, stream);
  });
}

cudaError_t cudaFuncSetAttribute(const void* host_function, cudaFuncAttribute attribute,
                                 int value) {
  return call([&](Runtime&) {
    Function& function = find_function(host_function);
    if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
      return;
    }
    require(attribute == cudaFuncAttributeMaxDynamicSharedMemorySize);
    require(value >= 0 && value + function.kernel().static_shared_bytes() <= kMaxSharedBytes);
    function.dynamic_shared_limits[current_device()] = value;
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* result, const void* host_function) {
  return call([&](Runtime&) {
    const Function& function = find_function(host_function);
    cudaFuncAttributes attributes{};
    attributes.sharedSizeBytes = function.kernel().static_shared_bytes();
    attributes.maxThreadsPerBlock = function.kernel().max_threads();
    attributes.maxDynamicSharedSizeBytes = function.dynamic_shared_limit(current_device());
    attributes.ptxVersion = 75;
    attributes.binaryVersion = kComputeMajor * 10;
    give(result, attributes);
  });
}
