#include "emulator/runtime/streams.h"

#include "emulator/runtime/byte_set.h"
#include "emulator/runtime/device.h"
#include "emulator/runtime/errors.h"

namespace stoker::emulator {
namespace {

// Clear of the default streams' special handles. The legacy streams are made first.
constexpr uint64_t kFirstHandle = 0x1000;

StreamId legacy_id(int device) { return kFirstHandle + device; }

}  // namespace

Streams::Streams() : next_handle_(kFirstHandle) {
  for (int device = 0; device < kDeviceCount; ++device) {
    create_stream(device, StreamKind::Legacy);
  }
}

Stream& Streams::create_stream(int device, StreamKind kind) {
  const StreamId id = next_handle_++;
  return streams_[id] = {{.device = device}, id, kind};
}

void Streams::destroy_stream(cudaStream_t handle) {
  require(address_of(handle) >= kFirstHandle, cudaErrorInvalidResourceHandle);
  stream(handle).is_destroyed = true;
}

void Streams::forget_destroyed(OperationId oldest_queued) {
  const auto is_done = [&](const auto& entry) { return entry.second < oldest_queued; };
  std::erase_if(streams_, [&](const auto& entry) {
    return entry.second.is_destroyed && std::ranges::all_of(entry.second.clock, is_done);
  });
}

Stream& Streams::per_thread_stream(int device) {
  thread_local std::array<Stream*, kDeviceCount> streams{};
  if (!streams[device]) {
    streams[device] = &create_stream(device, StreamKind::Blocking);
  }
  return *streams[device];
}

Stream& Streams::stream(cudaStream_t handle) {
  if (!handle || handle == cudaStreamLegacy) {
    return streams_.at(legacy_id(current_device()));
  }
  if (handle == cudaStreamPerThread) {
    return per_thread_stream(current_device());
  }
  const auto entry = streams_.find(address_of(handle));
  require(entry != streams_.end() && !entry->second.is_destroyed, cudaErrorInvalidResourceHandle);
  return entry->second;
}

Stream& Streams::stream_for_work(cudaStream_t handle) {
  Stream& result = stream(handle);
  if (result.kind == StreamKind::Blocking) {
    join(result.clock, streams_.at(legacy_id(result.device)).clock);
  } else if (result.kind == StreamKind::Legacy) {
    for (const auto& [id, other] : streams_) {
      if (other.device == result.device && other.kind == StreamKind::Blocking) {
        join(result.clock, other.clock);
      }
    }
  }
  return result;
}

Clock Streams::device_clock(int device) const {
  Clock clock;
  for (const auto& [id, other] : streams_) {
    if (other.device == device) {
      join(clock, other.clock);
    }
  }
  return clock;
}

cudaEvent_t Streams::create_event(int device) {
  cudaEvent_t handle = to_pointer<CUevent_st>(next_handle_++);
  events_[handle] = {.device = device};
  return handle;
}

void Streams::destroy_event(cudaEvent_t handle) {
  require(events_.erase(handle) == 1, cudaErrorInvalidResourceHandle);
}

Marker& Streams::event(cudaEvent_t handle) {
  const auto entry = events_.find(handle);
  require(entry != events_.end(), cudaErrorInvalidResourceHandle);
  return entry->second;
}

void Streams::record_event(cudaEvent_t handle, int device, const Clock& clock) {
  Marker& marker = event(handle);
  require(marker.device == device, cudaErrorInvalidResourceHandle);
  marker = {device, clock};
}

}  // namespace stoker::emulator
