// Streams and events.

#include <cuda_runtime_api.h>

#include "emulator/runtime/runtime.h"

using namespace stoker::emulator;

namespace {

/// The legacy stream is idle only when the streams that it follows are.
Marker& end_of(Runtime& runtime, cudaStream_t handle) {
  Stream& stream = runtime.streams.stream(handle);
  return stream.kind == StreamKind::Legacy ? runtime.streams.stream_for_work(handle) : stream;
}

Marker& end_of(Runtime& runtime, cudaEvent_t handle) { return runtime.streams.event(handle); }

template <typename Handle>
cudaError_t synchronize(Handle handle) {
  return call([&](Runtime& runtime) {
    ++runtime.counts.host_waits;
    runtime.scheduler.wait(end_of(runtime, handle).clock);
  });
}

template <typename Handle>
cudaError_t query(Handle handle) {
  bool is_reached = false;
  const cudaError_t code = call(
      [&](Runtime& runtime) { is_reached = runtime.scheduler.query(end_of(runtime, handle)); });
  // This answer does not become the last error.
  return code == cudaSuccess && !is_reached ? cudaErrorNotReady : code;
}

}  // namespace

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return call([&](Runtime& runtime) {
    require(stream && flags <= cudaStreamNonBlocking);
    const auto kind = flags == cudaStreamDefault ? StreamKind::Blocking : StreamKind::NonBlocking;
    *stream = to_pointer<CUstream_st>(runtime.streams.create_stream(current_device(), kind).id);
  });
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int /*priority*/) {
  return cudaStreamCreateWithFlags(stream, flags);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return call([&](Runtime&) {
    if (least) {
      *least = 0;
    }
    if (greatest) {
      *greatest = -5;
    }
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return call([&](Runtime& runtime) {
    runtime.streams.destroy_stream(stream);
    runtime.streams.forget_destroyed(runtime.scheduler.oldest_queued());
  });
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  return call([&](Runtime& runtime) { give(device, runtime.streams.stream(stream).device); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return synchronize(stream); }

cudaError_t cudaStreamQuery(cudaStream_t stream) { return query(stream); }

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return call([&](Runtime& runtime) {
    join(runtime.streams.stream_for_work(stream).clock, runtime.streams.event(event).clock);
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return call([&](Runtime& runtime) {
    require(function != nullptr);
    runtime.scheduler.enqueue_host_function(runtime.streams.stream_for_work(stream),
                                            [=] { function(data); });
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return call([&](Runtime&) { require(mode != nullptr); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  return call(
      [&](Runtime& runtime) { give(event, runtime.streams.create_event(current_device())); });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return call([&](Runtime& runtime) { runtime.streams.destroy_event(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t handle) {
  return call([&](Runtime& runtime) {
    const Stream& stream = runtime.streams.stream_for_work(handle);
    runtime.streams.record_event(event, stream.device, stream.clock);
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) { return synchronize(event); }

cudaError_t cudaEventQuery(cudaEvent_t event) { return query(event); }

// An interpreter's time says nothing about a GPU's, so there is none to report by mistake.
cudaError_t cudaEventElapsedTime(float* /*milliseconds*/, cudaEvent_t, cudaEvent_t) {
  return call([](Runtime&) { throw Refusal{cudaErrorNotSupported}; });
}
