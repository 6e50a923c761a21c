// The few functions of the driver that can be had through the runtime.

#include <cuda.h>
#include <cuda_runtime_api.h>

#include "emulator/runtime/runtime.h"

using namespace stoker::emulator;

namespace {

// The two APIs give the same numbers to the errors that can occur here.
CUresult driver_result(const std::function<void(Runtime&)>& body) {
  return static_cast<CUresult>(call_driver(body));
}

// A context's handle is its device plus one, so that no device is the null handle.
CUcontext context_of(int device) { return to_pointer<CUctx_st>(device + 1); }

int device_of(CUcontext context) {
  require(context && address_of(context) <= kDeviceCount, cudaErrorDeviceUninitialized);
  return static_cast<int>(address_of(context)) - 1;
}

CUresult get_device(CUdevice* device, int ordinal) {
  return driver_result([&](Runtime&) {
    require_device(ordinal);
    give(device, ordinal);
  });
}

CUresult retain_primary_context(CUcontext* context, CUdevice device) {
  return driver_result([&](Runtime&) {
    require_device(device);
    give(context, context_of(device));
  });
}

CUresult push_context(CUcontext context) {
  return driver_result([&](Runtime&) { ContextStack::of_this_thread().push(device_of(context)); });
}

CUresult pop_context(CUcontext* context) {
  return driver_result([&](Runtime&) {
    const int device = ContextStack::of_this_thread().pop();
    if (context) {
      *context = context_of(device);
    }
  });
}

CUresult get_context(CUcontext* context) {
  return driver_result(
      [&](Runtime&) { give(context, context_of(ContextStack::of_this_thread().top())); });
}

CUresult record_context_event(CUcontext context, CUevent event) {
  return driver_result([&](Runtime& runtime) {
    const int device = device_of(context);
    runtime.streams.record_event(event, device, runtime.streams.device_clock(device));
  });
}

void* find_entry_point(std::string_view name) {
  if (name == "cuDeviceGet") {
    return reinterpret_cast<void*>(get_device);
  }
  if (name == "cuDevicePrimaryCtxRetain") {
    return reinterpret_cast<void*>(retain_primary_context);
  }
  if (name == "cuCtxPushCurrent") {
    return reinterpret_cast<void*>(push_context);
  }
  if (name == "cuCtxPopCurrent") {
    return reinterpret_cast<void*>(pop_context);
  }
  if (name == "cuCtxGetCurrent") {
    return reinterpret_cast<void*>(get_context);
  }
  if (name == "cuCtxRecordEvent") {
    return reinterpret_cast<void*>(record_context_event);
  }
  return nullptr;
}

}  // namespace

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned version,
                                             unsigned long long /*flags*/,
                                             cudaDriverEntryPointQueryResult* status) {
  return call([&](Runtime&) {
    require(name && version <= CUDART_VERSION);
    give(function, find_entry_point(name));
    if (status) {
      *status = *function ? cudaDriverEntryPointSuccess : cudaDriverEntryPointSymbolNotFound;
    }
  });
}
